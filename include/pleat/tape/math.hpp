// The functions of <cmath>, for vars, their expressions and duals.
#pragma once

#include <cmath>

#include "integer.hpp"
#include "rule.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Hands on the operand that the table gives a slope of 1. Multiplying the other's weight by 0 would not do: in
// sqrt(max(x, 0)) that weight is infinite. The operand not chosen is not recorded either.
template <opcode Op, class A, class B> PLEAT_INLINE constexpr auto chosen(const A& a, const B& b) {
  using result = holder_of<A, B>;
  using plain_type = primal_type<result>;
  const auto u = static_cast<plain_type>(primal(a)), v = static_cast<plain_type>(primal(b));
  return slope_of<Op, 0>(u, v, value_of<Op>(u, v)) == 1 ? result(a) : result(b);
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// The same value, as a constant.
template <detail::operand X> constexpr auto detach(const X& x) { return detail::holder_of<X>(detail::primal(x)); }

// Straight from the table.

template <detail::floating A> PLEAT_INLINE auto abs(const A& a) {
  return detail::apply_operation<detail::opcode::abs>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto fabs(const A& a) {
  return detail::apply_operation<detail::opcode::abs>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto sqrt(const A& a) {
  return detail::apply_operation<detail::opcode::sqrt>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto cbrt(const A& a) {
  return detail::apply_operation<detail::opcode::cbrt>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto exp(const A& a) {
  return detail::apply_operation<detail::opcode::exp>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto exp2(const A& a) {
  return detail::apply_operation<detail::opcode::exp2>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto expm1(const A& a) {
  return detail::apply_operation<detail::opcode::expm1>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto log(const A& a) {
  return detail::apply_operation<detail::opcode::log>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto log2(const A& a) {
  return detail::apply_operation<detail::opcode::log2>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto log10(const A& a) {
  return detail::apply_operation<detail::opcode::log10>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto log1p(const A& a) {
  return detail::apply_operation<detail::opcode::log1p>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto sin(const A& a) {
  return detail::apply_operation<detail::opcode::sin>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto cos(const A& a) {
  return detail::apply_operation<detail::opcode::cos>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto tan(const A& a) {
  return detail::apply_operation<detail::opcode::tan>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto asin(const A& a) {
  return detail::apply_operation<detail::opcode::asin>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto acos(const A& a) {
  return detail::apply_operation<detail::opcode::acos>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto atan(const A& a) {
  return detail::apply_operation<detail::opcode::atan>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto sinh(const A& a) {
  return detail::apply_operation<detail::opcode::sinh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto cosh(const A& a) {
  return detail::apply_operation<detail::opcode::cosh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto tanh(const A& a) {
  return detail::apply_operation<detail::opcode::tanh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto asinh(const A& a) {
  return detail::apply_operation<detail::opcode::asinh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto acosh(const A& a) {
  return detail::apply_operation<detail::opcode::acosh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto atanh(const A& a) {
  return detail::apply_operation<detail::opcode::atanh>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto erf(const A& a) {
  return detail::apply_operation<detail::opcode::erf>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto erfc(const A& a) {
  return detail::apply_operation<detail::opcode::erfc>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto tgamma(const A& a) {
  return detail::apply_operation<detail::opcode::tgamma>(a);
}
template <detail::differentiable A> PLEAT_INLINE auto lgamma(const A& a) {
  return detail::apply_operation<detail::opcode::lgamma>(a);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto pow(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::pow>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto hypot(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::hypot>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto atan2(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::atan2>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto fmod(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::fmod>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto remainder(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::remainder>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto copysign(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::copysign>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto nextafter(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::nextafter>(a, b);
}

// Choices. At a tie the first operand wins.

template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr auto min(const A& a, const B& b) {
  return detail::chosen<detail::opcode::min>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr auto max(const A& a, const B& b) {
  return detail::chosen<detail::opcode::max>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto fmin(const A& a, const B& b) {
  return detail::chosen<detail::opcode::fmin>(a, b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE auto fmax(const A& a, const B& b) {
  return detail::chosen<detail::opcode::fmax>(a, b);
}
template <detail::operand A, detail::operand B, detail::operand_with<A, B> C>
PLEAT_INLINE constexpr auto clamp(const A& v, const B& lo, const C& hi) {
  using result = detail::holder_of<A, B, C>;
  return v < lo ? result(lo) : hi < v ? result(hi) : result(v);
}

// Steps, whose results are constants.

template <detail::differentiable A> detail::number_of<A> floor(const A& a) { return std::floor(detail::primal(a)); }
template <detail::differentiable A> detail::number_of<A> ceil(const A& a) { return std::ceil(detail::primal(a)); }
template <detail::differentiable A> detail::number_of<A> trunc(const A& a) { return std::trunc(detail::primal(a)); }
template <detail::differentiable A> detail::number_of<A> round(const A& a) { return std::round(detail::primal(a)); }
template <detail::differentiable A> detail::number_of<A> nearbyint(const A& a) {
  return std::nearbyint(detail::primal(a));
}
template <detail::differentiable A> detail::number_of<A> rint(const A& a) { return std::rint(detail::primal(a)); }
template <detail::differentiable A> detail::number_of<A> logb(const A& a) { return std::logb(detail::primal(a)); }

// Built from the above.

template <detail::operand A, detail::operand B, detail::operand_with<A, B> C>
PLEAT_INLINE auto fma(const A& a, const B& b, const C& c) {
  using number = detail::common_number<A, B, C>;
  using detail::value_in, std::fma;
  const typename number::value_type y = fma(value_in<number>(a), value_in<number>(b), value_in<number>(c));
  return detail::with_value<detail::opcode::add>(y, a * b, c);
}

// With std::lerp's value, which is exact at both ends.
template <detail::operand A, detail::operand B, detail::operand_with<A, B> C>
PLEAT_INLINE auto lerp(const A& a, const B& b, const C& t) {
  using entry = pleat::detail::operation<detail::opcode::lerp>;
  using real = typename detail::common_number<A, B, C>::value_type;
  using plain_type = detail::primal_type<real>;
  const auto value = [](plain_type from, plain_type to, plain_type part) { return std::lerp(from, to, part); };
  return rule(
      value, [](auto... x) { return entry::slope_a(x...); }, [](auto... x) { return entry::slope_b(x...); },
      [](auto... x) { return entry::slope_c(x...); })(a, b, t);
}

template <detail::operand A, detail::operand B, detail::operand_with<A, B> C>
auto hypot(const A& a, const B& b, const C& c) {
  using number = detail::common_number<A, B, C>;
  // The inner one has no derivative at its origin, where the whole still has.
  if (a == 0 && b == 0) return number(hypot(a, hypot(number(b), c)));
  return number(hypot(hypot(number(a), b), c));
}

template <detail::operand A, detail::operand_with<A> B> detail::common_number<A, B> fdim(const A& a, const B& b) {
  if (a <= b) return 0;
  return a - b;
}

template <detail::differentiable A> PLEAT_INLINE auto ldexp(const A& a, int exponent) {
  return detail::apply_operation<detail::opcode::ldexp>(a, exponent);
}
template <detail::differentiable A> auto scalbn(const A& a, int exponent) { return ldexp(a, exponent); }
template <detail::differentiable A> auto scalbln(const A& a, long exponent) {
  return detail::apply_operation<detail::opcode::ldexp>(a, exponent);
}

template <detail::floating A> auto frexp(const A& a, int* exponent) {
  std::frexp(detail::primal(a), exponent);
  return ldexp(a, -*exponent);
}

template <detail::floating A> auto modf(const A& a, detail::number_of<A>* whole) {
  detail::primal_type<A> integer = 0;
  std::modf(detail::primal(a), &integer);
  const detail::number_of<A> fraction = pleat::detail::is_an_infinity(integer) ? detail::number_of<A>(0) : a - integer;
  *whole = integer;
  return fraction;
}

template <detail::operand A, detail::floating_with<A> B> auto remquo(const A& a, const B& b, int* quotient) {
  std::remquo(detail::primal(a), detail::primal(b), quotient);
  return remainder(a, b);
}

template <detail::floating A> auto nexttoward(const A& a, long double target) {
  return nextafter(a, std::nexttoward(detail::primal(a), target));
}

// Questions about the value alone.

template <detail::differentiable A> long lround(const A& a) { return std::lround(detail::primal(a)); }
template <detail::differentiable A> long long llround(const A& a) { return std::llround(detail::primal(a)); }
template <detail::differentiable A> long lrint(const A& a) { return std::lrint(detail::primal(a)); }
template <detail::differentiable A> long long llrint(const A& a) { return std::llrint(detail::primal(a)); }
template <detail::differentiable A> int ilogb(const A& a) { return std::ilogb(detail::primal(a)); }
template <detail::differentiable A> int fpclassify(const A& a) {
  if (pleat::detail::is_a_nan(detail::primal(a))) return FP_NAN;
  return pleat::detail::is_an_infinity(detail::primal(a)) ? FP_INFINITE : std::fpclassify(detail::primal(a));
}
template <detail::differentiable A> bool isfinite(const A& a) {
  return pleat::detail::is_a_finite_number(detail::primal(a));
}
template <detail::differentiable A> bool isinf(const A& a) { return pleat::detail::is_an_infinity(detail::primal(a)); }
template <detail::differentiable A> bool isnan(const A& a) { return pleat::detail::is_a_nan(detail::primal(a)); }
template <detail::differentiable A> bool isnormal(const A& a) { return fpclassify(a) == FP_NORMAL; }
template <detail::differentiable A> bool signbit(const A& a) { return std::signbit(detail::primal(a)); }

template <detail::operand A, detail::operand_with<A> B> bool isgreater(const A& a, const B& b) {
  return std::isgreater(detail::primal(a), detail::primal(b));
}
template <detail::operand A, detail::operand_with<A> B> bool isgreaterequal(const A& a, const B& b) {
  return std::isgreaterequal(detail::primal(a), detail::primal(b));
}
template <detail::operand A, detail::operand_with<A> B> bool isless(const A& a, const B& b) {
  return std::isless(detail::primal(a), detail::primal(b));
}
template <detail::operand A, detail::operand_with<A> B> bool islessequal(const A& a, const B& b) {
  return std::islessequal(detail::primal(a), detail::primal(b));
}
template <detail::operand A, detail::operand_with<A> B> bool islessgreater(const A& a, const B& b) {
  return std::islessgreater(detail::primal(a), detail::primal(b));
}
template <detail::operand A, detail::operand_with<A> B> bool isunordered(const A& a, const B& b) {
  return std::isunordered(detail::primal(a), detail::primal(b));
}

}  // namespace pleat::ad

#include "../core/end.hpp"
