#include "arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace model {
namespace {

// Wide enough for the true result of any integer operation but a product, of which only the low bits matter.
using wide = __int128;
using wide_bits = unsigned __int128;

wide widened(type t, scalar x) { return t == type::u64 ? wide{static_cast<std::uint64_t>(x.whole)} : wide{x.whole}; }
wide least(type t) { return is_signed(t) ? -(wide{1} << (bits_of(t) - 1)) : 0; }
wide most(type t) { return least(t) + (wide{1} << bits_of(t)) - 1; }

scalar wrapped(type t, wide x) {
  const wide low_bits = x & ((wide{1} << bits_of(t)) - 1);
  return {static_cast<std::int64_t>(low_bits > most(t) ? low_bits - (wide{1} << bits_of(t)) : low_bits)};
}

scalar truncated(type to, long double x) {
  if (std::isnan(x)) return {};
  const auto inside = std::clamp(x, static_cast<long double>(least(to)), static_cast<long double>(most(to)));
  return wrapped(to, static_cast<wide>(inside));
}

[[noreturn]] void refuse(function f) {
  throw std::logic_error(std::string("the oracle has no meaning for ") + signature_of(f).spelling);
}

// The functions that integers and floats share, and that give one of their operands or a bool.
template <class T> std::optional<T> compared(function f, T a, T b, T c) {
  switch (f) {
    case function::less: return a < b;
    case function::less_equal: return a <= b;
    case function::greater: return a > b;
    case function::greater_equal: return a >= b;
    case function::equal: return a == b;
    case function::not_equal: return a != b;
    case function::min: return std::min(a, b);
    case function::max: return std::max(a, b);
    case function::clamp: return std::min(std::max(b, a), c);
    default: return {};
  }
}

wide on_integers(function f, int bits, wide a, wide b, wide c) {
  if (const std::optional<wide> found = compared(f, a, b, c)) return *found;
  const auto rest = [&] { return a % b >= 0 ? a % b : a % b + (b < 0 ? -b : b); };
  const bool shifts_all_out = b < 0 || b >= bits;
  switch (f) {
    case function::add: return a + b;
    case function::subtract: return a - b;
    case function::multiply: return static_cast<wide>(static_cast<wide_bits>(a) * static_cast<wide_bits>(b));
    case function::divide: return b == 0 ? 0 : (a - rest()) / b;
    case function::modulo: return b == 0 ? 0 : rest();
    case function::negate: return -a;
    case function::both:
    case function::bit_and: return a & b;
    case function::either:
    case function::bit_or: return a | b;
    case function::bit_xor: return a ^ b;
    case function::is_not:
    case function::bit_not: return ~a;
    case function::shift_left: return shifts_all_out ? 0 : a * (wide{1} << b);
    case function::shift_right: return a >> (shifts_all_out ? bits : b);
    case function::abs: return a < 0 ? -a : a;
    case function::abs_diff: return a < b ? b - a : a - b;
    default: refuse(f);
  }
}

// A result that is a bool or an integer is given as a float.
template <class T> T on_floats(function f, T a, T b, T c) {
  if (const std::optional<T> found = compared(f, a, b, c)) return *found;
  int exponent = 0;
  T whole = 0;
  switch (f) {
    case function::add: return a + b;
    case function::subtract: return a - b;
    case function::multiply: return a * b;
    case function::divide: return a / b;
    case function::negate: return -a;
    case function::fabs:
    case function::abs: return std::fabs(a);
    case function::abs_diff: return std::fabs(a - b);
    case function::detach: return a;
    case function::sqrt: return std::sqrt(a);
    case function::cbrt: return std::cbrt(a);
    case function::pow: return std::pow(a, b);
    case function::hypot: return std::hypot(a, b);
    case function::hypot3: return std::hypot(a, std::hypot(b, c));
    case function::exp: return std::exp(a);
    case function::exp2: return std::exp2(a);
    case function::expm1: return std::expm1(a);
    case function::log: return std::log(a);
    case function::log2: return std::log2(a);
    case function::log10: return std::log10(a);
    case function::log1p: return std::log1p(a);
    case function::sin: return std::sin(a);
    case function::cos: return std::cos(a);
    case function::tan: return std::tan(a);
    case function::asin: return std::asin(a);
    case function::acos: return std::acos(a);
    case function::atan: return std::atan(a);
    case function::atan2: return std::atan2(a, b);
    case function::sinh: return std::sinh(a);
    case function::cosh: return std::cosh(a);
    case function::tanh: return std::tanh(a);
    case function::asinh: return std::asinh(a);
    case function::acosh: return std::acosh(a);
    case function::atanh: return std::atanh(a);
    case function::erf: return std::erf(a);
    case function::erfc: return std::erfc(a);
    case function::tgamma: return std::tgamma(a);
    case function::lgamma: return std::lgamma(a);
    case function::sigmoid: return static_cast<T>(1 / (1 + std::exp(-static_cast<long double>(a))));
    case function::softplus: return a > 100 ? a : static_cast<T>(std::log1p(std::exp(static_cast<long double>(a))));
    case function::floor: return std::floor(a);
    case function::ceil: return std::ceil(a);
    case function::trunc: return std::trunc(a);
    case function::round:
    case function::rint:
    case function::lround:
    case function::llround:
    case function::nearbyint: return std::nearbyint(a);
    case function::fmin: return std::fmin(a, b);
    case function::fmax: return std::fmax(a, b);
    case function::fdim: return std::fdim(a, b);
    case function::fma: return std::fma(a, b, c);
    case function::fmod: return std::fmod(a, b);
    case function::remainder: return std::remainder(a, b);
    case function::copysign: return std::copysign(a, b);
    case function::signbit: return std::signbit(a);
    case function::frexp_fraction: return std::frexp(a, &exponent);
    case function::frexp_exponent: std::frexp(a, &exponent); return std::isfinite(a) ? T(exponent) : 0;
    case function::modf_fraction: return std::modf(a, &whole);
    case function::scalbn:
    case function::ldexp: return std::ldexp(a, static_cast<int>(std::clamp<T>(b, -20000, 20000)));
    case function::logb: return std::logb(a);
    case function::ilogb: return T(std::ilogb(a));
    case function::nextafter: return std::nextafter(a, b);
    case function::fpclassify: return T(std::fpclassify(a));
    case function::isfinite: return std::isfinite(a);
    case function::isinf: return std::isinf(a);
    case function::isnan: return std::isnan(a);
    case function::isnormal: return std::isnormal(a);
    case function::isless: return std::isless(a, b);
    case function::islessequal: return std::islessequal(a, b);
    case function::isgreater: return std::isgreater(a, b);
    case function::isgreaterequal: return std::isgreaterequal(a, b);
    case function::islessgreater: return std::islessgreater(a, b);
    case function::isunordered: return std::isunordered(a, b);
    default: refuse(f);
  }
}

}  // namespace

scalar value_of(function f, type t, const operands& in) {
  const type result = result_of(f, t);
  if (!is_float(t))
    return wrapped(result, on_integers(f, bits_of(t), widened(t, in[0]), widened(t, in[1]), widened(t, in[2])));
  const double a = in[0].real;
  const double b = is_float(second_operand_of(f, t)) ? in[1].real : static_cast<double>(in[1].whole);
  const double c = in[2].real;
  // A float cannot hold what some platforms give for 0.
  if (f == function::ilogb) return {std::ilogb(a)};
  const double y = t == type::f64 ? on_floats(f, a, b, c) : on_floats(f, float(a), float(b), float(c));
  return is_float(result) ? scalar{0, y} : truncated(result, y);
}

long double precise_value_of(function f, const std::array<long double, 3>& in) {
  return on_floats(f, in[0], in[1], in[2]);
}

scalar cast(type to, type from, scalar x) {
  const long double exact = is_float(from) ? x.real : static_cast<long double>(widened(from, x));
  if (to == type::boolean) return {exact != 0 ? 1 : 0};
  if (to == type::f32) return {0, static_cast<float>(exact)};
  if (to == type::f64) return {0, static_cast<double>(exact)};
  return is_float(from) ? truncated(to, exact) : wrapped(to, widened(from, x));
}

scalar saturate(type to, type from, scalar x) {
  if (is_float(to) || is_float(from)) return cast(to, from, x);
  return wrapped(to, std::clamp(widened(from, x), least(to), most(to)));
}

scalar lowest_of(type t) { return is_float(t) ? scalar{0, -HUGE_VAL} : wrapped(t, least(t)); }
scalar highest_of(type t) { return is_float(t) ? scalar{0, HUGE_VAL} : wrapped(t, most(t)); }

}  // namespace model
