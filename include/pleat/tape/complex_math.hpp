// The functions of <complex>, for vars and duals. The standard library's general code has special cases on the axes
// that drop derivatives. So each takes its value from the plain function, and its derivatives from its complex slope.
#pragma once

#include <numbers>

#include "complex.hpp"
#include "math.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Each slope is given the operand and the value, one level down. Its calls are unqualified, so that they find the
// overloads below.
namespace complex_slopes {

// These keep the sign of a zero, which says on which side of a branch cut the operand lies.
template <class Z> Z one_plus(const Z& z) { return {1 + z.real(), z.imag()}; }
template <class Z> Z one_minus(const Z& z) { return {1 - z.real(), -z.imag()}; }
template <class Z> Z times_i(const Z& z) { return {-z.imag(), z.real()}; }

template <class Z> Z squared(const Z& z) { return z * z; }

template <class Z> Z of_exp(const Z&, const Z& w) { return w; }
template <class Z> Z of_log(const Z& z, const Z&) { return reciprocal(z); }
template <class Z> Z of_log10(const Z& z, const Z&) { return Z(std::numbers::log10e_v<primal_type<part_of<Z>>>) / z; }
template <class Z> Z of_sqrt(const Z&, const Z& w) { return reciprocal(w + w); }
template <class Z> Z of_sin(const Z& z, const Z&) { return cos(z); }
template <class Z> Z of_cos(const Z& z, const Z&) { return -sin(z); }
template <class Z> Z of_tan(const Z& z, const Z&) { return squared(reciprocal(cos(z))); }
template <class Z> Z of_sinh(const Z& z, const Z&) { return cosh(z); }
template <class Z> Z of_cosh(const Z& z, const Z&) { return sinh(z); }
template <class Z> Z of_tanh(const Z& z, const Z&) { return squared(reciprocal(cosh(z))); }
template <class Z> Z of_asin(const Z& z, const Z&) { return reciprocal(sqrt(one_minus(z)) * sqrt(one_plus(z))); }
template <class Z> Z of_acos(const Z& z, const Z& w) { return -of_asin(z, w); }
template <class Z> Z of_asinh(const Z& z, const Z& w) { return of_asin(times_i(z), w); }
template <class Z> Z of_acosh(const Z& z, const Z&) {
  return reciprocal(sqrt(Z(z.real() - 1, z.imag())) * sqrt(one_plus(z)));
}
template <class Z> Z of_atanh(const Z& z, const Z&) { return reciprocal(one_minus(z)) / one_plus(z); }
template <class Z> Z of_atan(const Z& z, const Z& w) { return of_atanh(times_i(z), w); }

}  // namespace complex_slopes

// The standard leaves powers of 0 open. These are the limits, as for real numbers.
template <std::floating_point T> std::complex<T> complex_power(const std::complex<T>& z, const std::complex<T>& w) {
  if (w == T(0)) return 1;
  if (z == T(0) && w.real() > 0) return 0;
  return w.imag() == 0 ? std::pow(z, w.real()) : std::pow(z, w);
}

template <stored_number N> std::complex<N> complex_power(const std::complex<N>& z, const std::complex<N>& w) {
  using inner = inner_complex<N>;
  const inner zero;
  const inner base = inner_value(z);
  const inner exponent = inner_value(w);
  const inner value = complex_power(base, exponent);
  const inner by_base = base == zero && exponent == zero ? zero : exponent * complex_power(base, exponent - inner(1));
  const inner by_exponent = base == zero ? zero : value * log(base);
  return complex_result<N>(value, complex_operand<N>{z, by_base}, complex_operand<N>{w, by_exponent});
}

template <class N> std::complex<N> projection(const std::complex<N>& z) {
  if (!isinf(z.real()) && !isinf(z.imag())) return z;
  return std::proj(std::complex(primal(z.real()), primal(z.imag())));
}

}  // namespace pleat::detail::taping

// Only overloads in std are found by a qualified call. Being constrained, they are preferred to the general templates.
// They return auto because g++ 12 leaves constraints out of a symbol's name, and the two would share one.
namespace std {  // NOLINT(cert-dcl58-cpp)

template <pleat::ad::detail::stored_number N> auto abs(const complex<N>& z) { return N(hypot(z.real(), z.imag())); }
template <pleat::ad::detail::stored_number N> auto arg(const complex<N>& z) { return N(atan2(z.imag(), z.real())); }
template <pleat::ad::detail::stored_number N> auto proj(const complex<N>& z) {
  return pleat::ad::detail::projection(z);
}

template <pleat::ad::detail::operand A, pleat::ad::detail::operand_with<A> B>
auto polar(const A& size, const B& angle) {
  using number = pleat::ad::detail::common_number<A, B>;
  return complex<number>(size * cos(number(angle)), size * sin(number(angle)));
}
template <pleat::ad::detail::differentiable A> auto polar(const A& size, const A& angle) {
  return polar<A, A>(size, angle);
}

template <class A, pleat::ad::detail::complex_with<A> B> auto pow(const A& z, const B& w) {
  using result = pleat::ad::detail::common_complex<A, B>;
  return pleat::ad::detail::complex_power(result(z), result(w));
}
template <pleat::ad::detail::stored_number N> auto pow(const complex<N>& z, const complex<N>& w) {
  return pleat::ad::detail::complex_power(z, w);
}
template <pleat::ad::detail::stored_number N> auto pow(const complex<N>& z, const N& w) {
  return pleat::ad::detail::complex_power(z, complex<N>(w));
}
template <pleat::ad::detail::stored_number N> auto pow(const N& z, const complex<N>& w) {
  return pleat::ad::detail::complex_power(complex<N>(z), w);
}

#define PLEAT_DEFINE(name)                                                                                         \
  template <pleat::ad::detail::stored_number N> auto name(const complex<N>& z) {                                   \
    namespace taping = pleat::ad::detail;                                                                          \
    const taping::inner_complex<N> at = taping::inner_value(z);                                                    \
    const taping::inner_complex<N> value = name(at);                                                               \
    return taping::complex_result<N>(value,                                                                        \
                                     taping::complex_operand<N>{z, taping::complex_slopes::of_##name(at, value)}); \
  }
// clang-format off
PLEAT_DEFINE(exp) PLEAT_DEFINE(log) PLEAT_DEFINE(log10) PLEAT_DEFINE(sqrt)
PLEAT_DEFINE(sin) PLEAT_DEFINE(cos) PLEAT_DEFINE(tan) PLEAT_DEFINE(asin) PLEAT_DEFINE(acos) PLEAT_DEFINE(atan)
PLEAT_DEFINE(sinh) PLEAT_DEFINE(cosh) PLEAT_DEFINE(tanh) PLEAT_DEFINE(asinh) PLEAT_DEFINE(acosh) PLEAT_DEFINE(atanh)
#undef PLEAT_DEFINE

}  // namespace std

#include "../core/end.hpp"
