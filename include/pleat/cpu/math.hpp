// <cmath> on a whole native vector. Scalars and short vectors come here too, so that every schedule gets the same bits;
// for that, no lane's result may depend on another lane.
#pragma once

#include "batch.hpp"
#include "convert.hpp"
#include "double_functions.hpp"
#include "ordinary_operands.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Under -ffinite-math-only alone xsimd keeps its infinities, which clang takes for proof that the code never runs.
#if defined(__clang__) && __FINITE_MATH_ONLY__ && !defined(__FAST_MATH__)
inline constexpr bool can_use_xsimd_functions = false;
#else
inline constexpr bool can_use_xsimd_functions = can_inline_xsimd;
#endif

constexpr bool has_vector_form(opcode op) {
  return (op >= opcode::cbrt && op <= opcode::erfc) || (op >= opcode::pow && op <= opcode::atan2);
}

// Applies `f` to floats made doubles, and rounds what it gives.
template <class Function, class... Batch> PLEAT_INLINE auto in_double(Function f, Batch... floats) {
  constexpr int n = native_lanes<float>;
  const auto wide = [](auto b) { return plainly_converted<double, float, n>(from_batch<float, n>(b)); };
  const lanes<double, n> result{from_batch<double, n / 2>(f(to_batch<double, n / 2>(wide(floats).low)...)),
                                from_batch<double, n / 2>(f(to_batch<double, n / 2>(wide(floats).high)...))};
  return to_batch<float, n>(plainly_converted<float, double, n>(result));
}

// The rare operands for which the vector form is wrong or inexact.
template <opcode Op, class B> auto is_untrusted(B x) {
  using T = typename B::value_type;
  const B size = xsimd::abs(x);
  if constexpr (Op == opcode::sin || Op == opcode::cos || Op == opcode::tan)
    return size > T(1e6);
  else if constexpr (Op == opcode::cbrt || (Op >= opcode::log && Op <= opcode::log10))
    return (size < std::numeric_limits<T>::min()) & (x != T(0));
  else if constexpr (Op == opcode::expm1)
    return x > T(80);
  else if constexpr (Op == opcode::acosh)
    return x < T(1);
  else if constexpr ((Op == opcode::erf || Op == opcode::erfc) && std::same_as<T, float>)
    return size > T(1e6);
  else
    return typename B::batch_bool_type(false);
}

// xsimd picks its reduction of the angle by the largest lane, so the angle is reduced here, by pi/2 in 33-bit pieces.
template <opcode Op, class T> native_batch<T> trigonometric(native_batch<T> x) {
  using B = native_batch<T>;
  const B near = xsimd::select(is_untrusted<Op>(x), B(0), x);
  const B turns = xsimd::nearbyint(near * T(2 / std::numbers::pi));
  const auto reduced = [](auto angle, auto quarters) {
    return angle - quarters * 0x1.921fb544p0 - quarters * 0x1.0b4611a6p-34 - quarters * 0x1.3198a2e037073p-69;
  };
  B rest;
  if constexpr (std::same_as<T, float>)
    rest = in_double(reduced, near, turns);
  else
    rest = reduced(near, turns);
  rest = xsimd::select(turns == B(0), near, rest);

  const B shifted = Op == opcode::cos ? turns + 1 : turns;
  const B quadrant = shifted - 4 * xsimd::floor(shifted * T(0.25));
  const auto is_odd = (quadrant == B(1)) | (quadrant == B(3));
  const auto [sine, cosine] = xsimd::sincos(xsimd::select(rest == rest, rest, B(0)));
  B result = xsimd::select(is_odd, cosine, sine);
  if constexpr (Op == opcode::tan)
    result = result / xsimd::select(is_odd, -sine, cosine);
  else
    result = xsimd::select(quadrant >= B(2), -result, result);
  return xsimd::select(x == x, result, x);
}

// xsimd's exponentials give up early at both ends, so there the result is made from its square root.
template <class B, class Function> B exponential(B x, typename B::value_type safe, Function f) {
  if constexpr (PLEAT_FAST_MATH) x = xsimd::clip(x, B(-2 * safe), B(2 * safe));
  const auto is_far = xsimd::abs(x) > safe;
  const B y = f(xsimd::select(is_far, x * typename B::value_type(0.5), x));
  return xsimd::select(x == x, xsimd::select(is_far, y * y, y), x);
}

// Scaled by a power of two where the squares would leave the range.
template <class T> native_batch<T> hypotenuse(native_batch<T> a, native_batch<T> b) {
  using B = native_batch<T>;
  constexpr T far = sizeof(T) == 4 ? 0x1p40 : 0x1p400;
  constexpr T jump = sizeof(T) == 4 ? 0x1p90 : 0x1p650;
  if constexpr (PLEAT_FAST_MATH) return xsimd::sqrt(a * a + b * b);
  const B larger = xsimd::max(xsimd::abs(a), xsimd::abs(b));
  const B endless(std::numeric_limits<T>::infinity());
  const B scale = xsimd::select(larger > far, B(1 / jump), xsimd::select(larger < 1 / far, B(jump), B(1)));
  const B p = a * scale;
  const B q = b * scale;
  return xsimd::select((xsimd::abs(a) == endless) | (xsimd::abs(b) == endless), endless,
                       xsimd::sqrt(p * p + q * q) / scale);
}

template <class T> native_batch<T> angle_of(native_batch<T> y, native_batch<T> x) {
  using B = native_batch<T>;
  const B rise = xsimd::abs(y);
  const B run = xsimd::abs(x);
  const B acute = xsimd::atan(xsimd::select(rise == run, xsimd::select(rise == B(0), B(0), B(1)), rise / run));
  const B angle = xsimd::select(xsimd::copysign(B(1), x) < B(0), std::numbers::pi_v<T> - acute, acute);
  return xsimd::select((x == x) & (y == y), xsimd::copysign(angle, y), x + y);
}

// In float, exp(y * log(x)) would lose a bit for each doubling of the exponent.
template <class T> native_batch<T> power_of_size(native_batch<T> size, native_batch<T> y) {
  constexpr int n = native_lanes<T>;
  const auto by_logarithm = []<class B>(B base, B exponent) {
    const B product = exponent * xsimd::log(base);
    return xsimd::exp(PLEAT_FAST_MATH ? xsimd::clip(product, B(-700), B(700)) : product);
  };
  if constexpr (std::same_as<T, float>)
    return in_double(by_logarithm, size, y);
  else
    return to_batch<T, n>(double_functions<n>::power(from_batch<T, n>(size), from_batch<T, n>(y)));
}

template <class T> native_batch<T> power(native_batch<T> x, native_batch<T> y) {
  using B = native_batch<T>;
  const B size = power_of_size<T>(xsimd::abs(x), y);
  if constexpr (PLEAT_FAST_MATH) return size;
  const B endless(std::numeric_limits<T>::infinity());
  const B nan(std::numeric_limits<T>::quiet_NaN());
  const auto is_whole = xsimd::floor(y) == y;
  const auto is_odd = is_whole & (xsimd::floor(y * T(0.5)) != y * T(0.5));
  B result = xsimd::select(is_odd, xsimd::copysign(size, x), size);
  result = xsimd::select(((x < B(0)) & (x != -endless) & ~is_whole) | (x != x) | (y != y), nan, result);
  return xsimd::select((y == B(0)) | (x == B(1)) | ((x == B(-1)) & (xsimd::abs(y) == endless)), B(1), result);
}

template <opcode Op, class T> native_batch<T> error_function(native_batch<T> x) {
  constexpr int n = native_lanes<T>;
  if constexpr (std::same_as<T, double> && Op == opcode::erf)
    return to_batch<T, n>(double_functions<n>::erf(from_batch<T, n>(x)));
  else if constexpr (std::same_as<T, double>)
    return to_batch<T, n>(double_functions<n>::erfc(from_batch<T, n>(x)));
  else if constexpr (Op == opcode::erf)
    return xsimd::erf(x);
  else
    return in_double([](auto wide) { return xsimd::erfc(wide); }, x);
}

template <opcode Op, class T>
PLEAT_INLINE native_batch<T> on_batch(native_batch<T> a, [[maybe_unused]] native_batch<T> b) {
  constexpr T range = sizeof(T) == 4 ? 80 : 700;
  if constexpr (Op == opcode::sin || Op == opcode::cos || Op == opcode::tan) return trigonometric<Op, T>(a);
  if constexpr (Op == opcode::exp) return exponential(a, range, [](auto x) { return xsimd::exp(x); });
  if constexpr (Op == opcode::exp2) return exponential(a, T(1.44) * range, [](auto x) { return xsimd::exp2(x); });
  if constexpr (Op == opcode::cbrt) return xsimd::cbrt(a);
  // Here and in log1p, xsimd loses the sign of -0.
  if constexpr (Op == opcode::expm1) return xsimd::copysign(xsimd::expm1(a), a);
  if constexpr (Op == opcode::log) return xsimd::log(a);
  if constexpr (Op == opcode::log2) return xsimd::log2(a);
  if constexpr (Op == opcode::log10) return xsimd::log10(a);
  if constexpr (Op == opcode::log1p) return xsimd::copysign(xsimd::log1p(a), a);
  if constexpr (Op == opcode::asin) return xsimd::asin(a);
  if constexpr (Op == opcode::acos) return xsimd::acos(a);
  if constexpr (Op == opcode::atan) return xsimd::atan(a);
  if constexpr (Op == opcode::sinh) return xsimd::sinh(a);
  if constexpr (Op == opcode::cosh) return xsimd::cosh(a);
  if constexpr (Op == opcode::tanh) return xsimd::tanh(a);
  if constexpr (Op == opcode::asinh) return xsimd::asinh(a);
  if constexpr (Op == opcode::acosh) return xsimd::acosh(a);
  if constexpr (Op == opcode::atanh) return xsimd::atanh(a);
  if constexpr (Op == opcode::erf || Op == opcode::erfc) return error_function<Op, T>(a);
  if constexpr (Op == opcode::hypot) return hypotenuse<T>(a, b);
  if constexpr (Op == opcode::atan2) return angle_of<T>(a, b);
  if constexpr (Op == opcode::pow) return power<T>(a, b);
}

// An operation of one operand ignores b.
template <opcode Op, class T> PLEAT_INLINE T by_c_library(const T& a, [[maybe_unused]] const T& b) {
  if constexpr (operation<Op>::about.arity == 1)
    return operation<Op>::value(a);
  else
    return operation<Op>::value(a, b);
}

// One compiled copy, never specialised for its callers, since the compiler may fuse each copy's products differently.
#ifdef __clang__
#define PLEAT_ONE_COPY [[gnu::noinline]]
#elif PLEAT_FAST_MATH  // Or xsimd's helpers, which have other flags, would not be inlined.
#define PLEAT_ONE_COPY [[gnu::noinline, gnu::noclone, gnu::const, gnu::flatten]]
#else
#define PLEAT_ONE_COPY [[gnu::noinline, gnu::noclone, gnu::const]]
#endif
template <opcode Op, class T>
PLEAT_ONE_COPY lanes<T, native_lanes<T>> on_native(lanes<T, native_lanes<T>> a, lanes<T, native_lanes<T>> b) {
  constexpr int n = native_lanes<T>;
  lanes<T, n> result{};
  std::uint64_t left = (std::uint64_t{1} << n) - 1;  // The lanes for the C library.
  if constexpr (can_use_xsimd_functions && PLEAT_FAST_MATH) {
    const auto is_ordinary = are_ordinary<Op, T, n>(a, b);
    const auto stand_in = broadcast<T, n>(T(Op == opcode::acosh ? 2 : 0.5));
    result = from_batch<T, n>(on_batch<Op, T>(to_batch<T, n>(either(is_ordinary, a, stand_in)),
                                              to_batch<T, n>(either(is_ordinary, b, stand_in))));
    left = (to_batch<mask_element<T>, n>(lanes<mask_element<T>, n>(is_ordinary)) == 0).mask();
  } else if constexpr (can_use_xsimd_functions) {
    result = from_batch<T, n>(on_batch<Op, T>(to_batch<T, n>(a), to_batch<T, n>(b)));
    left = is_untrusted<Op>(to_batch<T, n>(a)).mask();
  }
  for (; left != 0; left &= left - 1) {
    const int lane = __builtin_ctzll(left);
    result[lane] = by_c_library<Op, T>(T(a[lane]), T(b[lane]));
  }
  return result;
}
#undef PLEAT_ONE_COPY

template <opcode Op, class T, int N> PLEAT_INLINE lanes<T, N> vector_function(lanes<T, N> a, lanes<T, N> b) {
  constexpr int n = native_lanes<T>;
  auto result = on_native<Op, T>(repeated<T, N, n>(a), repeated<T, N, n>(b));
  allow_nan<T, n>(result);
  return first_lanes<T, N, n>(result);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
