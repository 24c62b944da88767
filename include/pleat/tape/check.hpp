// Checks the tape's gradient of a callable against finite differences.
#pragma once

#include <cmath>
#include <limits>

#include "derivatives.hpp"

#include "../core/begin.hpp"

namespace pleat::ad {

// The entry of the gradient that agrees least. True if that one agrees well enough.
template <class T> struct gradient_check {
  bool passed = true;
  std::size_t index = 0;
  T recorded = 0, estimated = 0;
  T error = 0;  // Their difference, over the greatest of their sizes and 1; infinite if either is not finite.

  explicit operator bool() const { return passed; }
};

// `f` is only ever given vars, so it need not be generic.
template <std::floating_point T = double, class F>
gradient_check<T> check_gradient(F&& f, const std::vector<T>& x,
                                 std::type_identity_t<T> tolerance = std::cbrt(std::numeric_limits<T>::epsilon())) {
  const std::vector<T> recorded = ad::gradient(f, x);
  tape<T> own;  // Takes the records that would otherwise go to the tape of a var that f captures.
  std::vector<T> point = x;

  const auto central_difference = [&](std::size_t i, T step) {
    const T above = x[i] + step, below = x[i] - step;
    const auto value_at = [&](T coordinate) {
      point[i] = coordinate;
      own.clear();
      const std::vector inputs = own.inputs(point);
      return var<T>(f(inputs)).value();
    };
    const T rise = value_at(above) - value_at(below);
    point[i] = x[i];
    return rise / (above - below);
  };

  gradient_check<T> worst;
  for (std::size_t i = 0; i < x.size(); ++i) {
    // No one step suits every scale: a long one meets curvature or a kink, a short one rounding. The best counts.
    const T usual = std::cbrt(std::numeric_limits<T>::epsilon()), size = std::abs(x[i]);
    const T wide = usual * std::max(size, T(1)), narrow = usual * (size > 0 ? size : usual);
    gradient_check<T> best;
    for (const T step : {wide, narrow, 32 * wide, 32 * narrow}) {
      const T estimated = central_difference(i, step);
      const T error = std::abs(estimated - recorded[i]) / std::max({std::abs(estimated), std::abs(recorded[i]), T(1)});
      const bool is_unknown = pleat::detail::is_a_nan(error);
      const gradient_check<T> entry{!is_unknown && error <= tolerance, i, recorded[i], estimated,
                                    is_unknown ? std::numeric_limits<T>::infinity() : error};
      if (best.passed || entry.error < best.error) best = entry;
      if (best.passed) break;
    }
    if (i == 0 || best.error > worst.error) worst = best;
  }
  return worst;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
