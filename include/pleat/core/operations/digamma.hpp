// The digamma function, which is the slope of lgamma, on any type that behaves like a float.
#pragma once

#include <initializer_list>
#include <numbers>

#include "shares.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// digamma(to) - digamma(from), for positive numbers that differ by `step`. By recurrence up to where the asymptotic
// series holds. Each term is a multiple of the step, so nothing cancels.
template <class V> constexpr V digamma_difference(V to, V from, V step) {
  constexpr int recurrences = 12;
  const V far_from = from + V(recurrences);
  const V u = V(1) / (to + V(recurrences));
  const V v = V(1) / far_from;

  // Horner's rule for the series in v^2, and for its divided difference between u^2 and v^2.
  V series(0);
  V divided(0);
  for (const double coefficient : {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12}) {
    series = series * v * v + V(coefficient);
    divided = divided * u * u + series;
  }
  V total = log1p(step / far_from) + step * u * v * (V(0.5) + (u + v) * divided);
  for (int k = recurrences - 1; k >= 0; --k) total = total + step / (to + V(k)) / (from + V(k));
  return total;
}

// As a difference from its one positive root. That is held in parts of 24 bits, so the distance to it is exact.
template <class V> constexpr V digamma_of_positive(V a) {
  V root(0);
  V distance = a;
  for (const double part : {0x1.762d86p+0, 0x1.ab5f2p-27, -0x1.23cac6p-53, -0x1.de687ep-78}) {
    root = root + V(part);
    distance = distance - V(part);
  }
  return digamma_difference(a, root, distance);
}

// Below zero the two terms cancel near each root, so callers use a wider type where there is one.
template <class V> constexpr V digamma_by_reflection(V a) {
  constexpr double rest_of_pi = 1.2246467991473532e-16;  // Beyond a double's digits.
  const V pi = V(std::numbers::pi) + V(rest_of_pi);
  const auto is_negative = a < V(0);
  const V positive = digamma_of_positive(select(is_negative, V(V(1) - a), a));
  return select(is_negative, V(positive - pi / tan(pi * (a - nearbyint(a)))), positive);
}

template <class V> constexpr V digamma(V a) {
  if (!(a < V(0))) return digamma_of_positive(a);
  if constexpr (std::is_floating_point_v<V>)
    return static_cast<V>(digamma_by_reflection<long double>(a));
  else
    return digamma_by_reflection(a);
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
