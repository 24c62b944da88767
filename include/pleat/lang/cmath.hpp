// The functions of <cmath>, on expressions.
#pragma once

#include <cmath>
#include <limits>

#include "functions.hpp"

namespace pleat {

#define PLEAT_DEFINE_AS(name, op)                                      \
  template <detail::is_expression A> constexpr auto name(const A& a) { \
    return detail::elementwise<detail::opcode::op>(a);                 \
  }
#define PLEAT_DEFINE(name) PLEAT_DEFINE_AS(name, name)
// clang-format off
PLEAT_DEFINE(floor) PLEAT_DEFINE(ceil) PLEAT_DEFINE(trunc) PLEAT_DEFINE(round)
PLEAT_DEFINE_AS(rint, round) PLEAT_DEFINE_AS(nearbyint, round)
PLEAT_DEFINE(sqrt) PLEAT_DEFINE(cbrt)
PLEAT_DEFINE(exp) PLEAT_DEFINE(exp2) PLEAT_DEFINE(expm1)
PLEAT_DEFINE(log) PLEAT_DEFINE(log2) PLEAT_DEFINE(log10) PLEAT_DEFINE(log1p) PLEAT_DEFINE(logb)
PLEAT_DEFINE(sin) PLEAT_DEFINE(cos) PLEAT_DEFINE(tan) PLEAT_DEFINE(asin) PLEAT_DEFINE(acos) PLEAT_DEFINE(atan)
PLEAT_DEFINE(sinh) PLEAT_DEFINE(cosh) PLEAT_DEFINE(tanh) PLEAT_DEFINE(asinh) PLEAT_DEFINE(acosh) PLEAT_DEFINE(atanh)
PLEAT_DEFINE(erf) PLEAT_DEFINE(erfc) PLEAT_DEFINE(tgamma) PLEAT_DEFINE(lgamma)
#undef PLEAT_DEFINE
#undef PLEAT_DEFINE_AS

#define PLEAT_DEFINE(name)                                  \
  template <class A, class B>                               \
    requires detail::operands<A, B>                         \
  constexpr auto name(const A& a, const B& b) {             \
    return detail::elementwise<detail::opcode::name>(a, b); \
  }
PLEAT_DEFINE(pow) PLEAT_DEFINE(hypot) PLEAT_DEFINE(atan2) PLEAT_DEFINE(copysign) PLEAT_DEFINE(nextafter)
PLEAT_DEFINE(fmin) PLEAT_DEFINE(fmax) PLEAT_DEFINE(fmod) PLEAT_DEFINE(remainder)
#undef PLEAT_DEFINE

template <class A, class B, class C>
  requires detail::operands<A, B, C>
constexpr auto fma(const A& a, const B& b, const C& c) {
  // clang-format on
  return detail::elementwise<detail::opcode::fma>(a, b, c);
}

template <class A, class B, class C>
  requires detail::operands<A, B, C>
constexpr auto hypot(const A& a, const B& b, const C& c) {
  using T = detail::type_of<detail::common_element<A, B, C>()>;
  // A zero goes last, since the hypotenuse of two zeros has no second derivative, though the whole may have one.
  const expr<T> second = cast<T>(b);
  const expr<T> third = cast<T>(c);
  const auto is_zero = second == 0;
  return hypot(hypot(detail::as<T>(a), select(is_zero, third, second)), select(is_zero, second, third));
}

template <detail::is_expression A> constexpr auto fabs(const A& a) { return copysign(a, 1); }

template <class A, class B>
  requires detail::operands<A, B>
constexpr auto fdim(const A& a, const B& b) {
  static_assert(detail::is_float(detail::common_element<A, B>()),
                "pleat: this function takes floats; cast<float>() the integer first");
  return select(a <= b, 0, a - b);
}

template <class A, class N>
  requires detail::operands<A, N>
constexpr auto ldexp(const A& a, const N& exponent) {
  static_assert(detail::is_integer(detail::kind_of<N>().type), "pleat: the exponent is an integer; cast<int>() it");
  return detail::apply_in<detail::opcode::ldexp, detail::kind_of<A>().type>(a, exponent);
}

template <class A, class N>
  requires detail::operands<A, N>
constexpr auto scalbn(const A& a, const N& exponent) {
  return ldexp(a, exponent);
}

template <class A, class N>
  requires detail::operands<A, N>
constexpr auto scalbln(const A& a, const N& exponent) {
  return ldexp(a, exponent);
}

// Like round, these take ties to even.
template <detail::is_expression A> constexpr auto lrint(const A& a) { return cast<long>(round(a)); }
template <detail::is_expression A> constexpr auto llrint(const A& a) { return cast<long long>(round(a)); }
template <detail::is_expression A> constexpr auto lround(const A& a) { return lrint(a); }
template <detail::is_expression A> constexpr auto llround(const A& a) { return llrint(a); }

template <detail::is_expression A> constexpr auto ilogb(const A& a) {
  return select(a == 0, FP_ILOGB0, select(a != a, FP_ILOGBNAN, cast<int>(logb(a))));
}
template <detail::is_expression A> constexpr auto signbit(const A& a) { return copysign(1, a) < 0; }
template <detail::is_expression A> constexpr auto isinf(const A& a) { return fabs(a) == detail::infinity; }
template <detail::is_expression A> constexpr auto isfinite(const A& a) { return fabs(a) < detail::infinity; }
template <detail::is_expression A> constexpr auto isnan(const A& a) { return !(fabs(a) <= detail::infinity); }
template <detail::is_expression A> constexpr auto isnormal(const A& a) {
  return isfinite(a) && fabs(a) >= std::numeric_limits<typename A::value_type>::min();
}

template <detail::is_expression A> constexpr auto fpclassify(const A& a) {
  const auto finite_class = select(isnormal(a), FP_NORMAL, select(a == 0, FP_ZERO, FP_SUBNORMAL));
  return select(isfinite(a), finite_class, select(isnan(a), FP_NAN, FP_INFINITE));
}

#define PLEAT_DEFINE(name, condition)           \
  template <class A, class B>                   \
    requires detail::operands<A, B>             \
  constexpr auto name(const A& a, const B& b) { \
    return condition;                           \
  }
PLEAT_DEFINE(isless, a < b)
PLEAT_DEFINE(islessequal, a <= b)
PLEAT_DEFINE(isgreater, a > b)
PLEAT_DEFINE(isgreaterequal, a >= b)
PLEAT_DEFINE(islessgreater, a < b || b < a)
PLEAT_DEFINE(isunordered, !(a <= b || b <= a))
#undef PLEAT_DEFINE

template <detail::is_expression A> constexpr auto modf(const A& a, expr<typename A::value_type>* whole) {
  using T = typename A::value_type;
  const expr<T> finite = select(isinf(a), 0, a);
  // copysign would give a zero its sign too, but has no slope there.
  expr<T> fraction = select(signbit(a), -(trunc(finite) - finite), finite - trunc(finite));
  *whole = trunc(a);  // Last, since it may be `a`.
  return fraction;
}

template <detail::is_expression A> constexpr auto frexp(const A& a, expr<int>* exponent) {
  *exponent = select(isfinite(a) && a != 0, ilogb(a) + 1, 0);
  return ldexp(a, -*exponent);
}

}  // namespace pleat
