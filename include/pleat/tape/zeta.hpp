// Riemann's zeta function on duals, for its slope, which has no closed form.
#pragma once

#include <array>
#include <numbers>

#include "math.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// By Euler and Maclaurin's formula, which reaches double precision from s = -1/2 upwards.
template <class V> V zeta_by_sum(const V& s) {
  constexpr int terms = 12;
  constexpr std::array bernoulli = {1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6};
  const auto power = [&](int n) -> V { return exp(-s * std::log(n)); };

  V total = power(terms) * (terms / (s - 1) + 0.5) + 1, correction = s * power(terms) / (2 * terms);
  for (int n = 2; n < terms; ++n) total += power(n);
  int order = 2;
  for (const double number : bernoulli) {
    total += number * correction;
    correction *= (s + (order - 1)) * (s + order) / ((order + 1) * (order + 2) * terms * terms);
    order += 2;
  }
  return total;
}

template <class V> V zeta(const V& s) {
  if (s >= -0.5) return zeta_by_sum(s);
  constexpr double pi = std::numbers::pi;
  return exp(s * std::log(2 * pi) + lgamma(1 - s)) / pi * sin(pi / 2 * s) * zeta_by_sum<V>(1 - s);
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
