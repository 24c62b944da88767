// What the slopes of the elliptic integrals need, by Carlson's symmetric integrals and his duplication theorem. Their
// closed forms cancel near k = 0, nu = 0, nu = k^2 and nu = 1.
#pragma once

#include <numbers>

#include "math.hpp"

#include "../core/begin.hpp"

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
  primal_type<V> weight = 1;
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

// sqrt(1 - (k * sine)^2), in a form that does not cancel, and whose slope in k does not.
template <class V> V delta_amplitude(const V& k, const V& sine, const V& cosine) {
  const V product = k * sine;
  if (fabs(product) < 0.5) return sqrt(1 - product * product);
  return sqrt(cosine * cosine + (1 - k) * (1 + k) * sine * sine);
}

// An integral up to any angle, from `by_sine(sine, cosine)`, which reaches a quarter turn either way.
template <class V, class F> V up_to_angle(const V& angle, const F& by_sine) {
  const double half_turns = std::round(static_cast<double>(primal(angle)) / std::numbers::pi);
  const primal_type<V> sign = std::fmod(half_turns, 2) == 0 ? 1 : -1;
  const V part = by_sine(V(sign * sin(angle)), V(sign * cos(angle)));
  return half_turns == 0 ? part : V(part + V(2 * half_turns) * by_sine(V(1), V(0)));
}

template <class V> V first_kind_by_modulus(const V& k, const V& angle) {
  return up_to_angle(angle, [&](const V& sine, const V& cosine) -> V {
    const V delta = delta_amplitude(k, sine, cosine);
    return k * sine * sine * sine / 3 * carlson_rj<V>({cosine, delta, 1}, delta * delta);
  });
}

template <class V> V second_kind_by_modulus(const V& k, const V& angle) {
  return up_to_angle(angle, [&](const V& sine, const V& cosine) -> V {
    return -k * sine * sine * sine / 3 * carlson_rj<V>({cosine, delta_amplitude(k, sine, cosine), 1}, 1);
  });
}

template <class V> V third_kind_by_sine(const V& k, const V& nu, const V& sine, const V& cosine) {
  const carlson_roots<V> roots{cosine, delta_amplitude(k, sine, cosine), 1};
  return sine * (carlson_rf(roots) + nu * sine * sine / 3 * carlson_rj<V>(roots, 1 - nu * sine * sine));
}

template <class V> V complete_third_kind(const V& k, const V& nu) { return third_kind_by_sine<V>(k, nu, 1, 0); }

template <class V> V third_kind(const V& k, const V& nu, const V& angle) {
  return up_to_angle(angle, [&](const V& sine, const V& cosine) { return third_kind_by_sine(k, nu, sine, cosine); });
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
