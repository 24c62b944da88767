// The elliptic integral of the third kind on duals, for its slopes, whose closed forms are 0 / 0 at k = 0, nu = 0,
// nu = k^2 and nu = 1. By Carlson's symmetric integrals and his duplication theorem.
#pragma once

#include <numbers>

#include "math.hpp"

namespace pleat::detail::taping {

// Each step divides the error by 16. The count is fixed, since values may converge before their derivatives do.
inline constexpr int duplications = 16;

// The arguments of a symmetric integral, by their square roots: these stay smooth where an argument passes through 0.
template <class V> struct carlson_roots {
  V x, y, z;

  V shift() const { return x * y + y * z + z * x; }
  V sum_of_squares() const { return x * x + y * y + z * z; }
  carlson_roots duplicated() const {
    return {sqrt((x + y) * (x + z)) / 2, sqrt((y + x) * (y + z)) / 2, sqrt((z + x) * (z + y)) / 2};
  }
};

template <class V> V carlson_rf(carlson_roots<V> roots) {
  for (int step = 0; step < duplications; ++step) roots = roots.duplicated();
  return sqrt(3 / roots.sum_of_squares());
}

template <class V> V carlson_rj(carlson_roots<V> roots, V p) {
  V total = 0;
  double weight = 1;
  for (int step = 0; step < duplications; ++step) {
    const auto [x, y, z] = roots;
    const V shifted = p + roots.shift(), twice = sqrt(p) * shifted;
    total += 3 * weight * carlson_rf<V>({p * (x + y + z) + x * y * z, twice, twice});
    weight /= 4;
    p = shifted / 4;
    roots = roots.duplicated();
  }
  const V mean = (roots.sum_of_squares() + 2 * p) / 5;
  return total + weight / (mean * sqrt(mean));
}

// Up to a quarter turn either way.
template <class V> V third_kind_by_sine(const V& k, const V& nu, const V& sine, const V& cosine) {
  const carlson_roots<V> roots{cosine, sqrt((1 - k * sine) * (1 + k * sine)), 1};
  return sine * (carlson_rf(roots) + nu * sine * sine / 3 * carlson_rj<V>(roots, 1 - nu * sine * sine));
}

template <class V> V complete_third_kind(const V& k, const V& nu) { return third_kind_by_sine<V>(k, nu, 1, 0); }

template <class V> V third_kind(const V& k, const V& nu, const V& angle) {
  const double half_turns = std::round(primal(angle) / std::numbers::pi);
  const V rest = angle - half_turns * std::numbers::pi, part = third_kind_by_sine<V>(k, nu, sin(rest), cos(rest));
  return half_turns == 0 ? part : part + 2 * half_turns * complete_third_kind(k, nu);
}

}  // namespace pleat::detail::taping
