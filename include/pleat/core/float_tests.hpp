// Tests for NaN and infinity that hold under -ffinite-math-only, even where they are inlined into the user's code.
#pragma once

#include <cstdint>
#include <type_traits>

#include "begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The bits of x as a double, without its sign. The optimiser is not told where they came from.
template <class T> PLEAT_INLINE std::uint64_t hidden_bits_of_size(const T& x) {
  auto bits = __builtin_bit_cast(std::uint64_t, static_cast<double>(x));
  asm("" : "+r"(bits));
  return bits << 1 >> 1;
}

#if PLEAT_FAST_MATH && !defined(__CUDA_ARCH__)
template <class T> inline constexpr bool needs_bit_tests = std::is_floating_point_v<T>;
#else
template <class T> inline constexpr bool needs_bit_tests = false;
#endif

inline constexpr std::uint64_t bits_of_infinity = 0x7FF0000000000000;

// Each of these also takes an integer.
template <class T> PLEAT_ANYWHERE constexpr bool is_a_nan(const T& x) {
  if constexpr (needs_bit_tests<T>)
    if (!std::is_constant_evaluated()) return hidden_bits_of_size(x) > bits_of_infinity;
  return x != x;
}

// Must hold beside any comparison of two scalars that may be NaN. Under -ffinite-math-only on x86, g++ finds a NaN less
// than a number in spite of the pragma. Otherwise it costs nothing.
template <class T> PLEAT_ANYWHERE constexpr bool can_compare([[maybe_unused]] const T& a, [[maybe_unused]] const T& b) {
  if constexpr (needs_bit_tests<T>)
    return !is_a_nan(a) && !is_a_nan(b);
  else
    return true;
}

template <class T> PLEAT_INLINE constexpr bool is_an_infinity(const T& x) {
  // A long double may be finite, and yet too large for a double.
  using exact = std::conditional_t<std::is_floating_point_v<T>, T, double>;
#if __LDBL_MAX_EXP__ > __DBL_MAX_EXP__
  [[maybe_unused]] constexpr auto shrinking = static_cast<exact>(sizeof(exact) > sizeof(double) ? 0x1p-15400L : 1);
#else
  [[maybe_unused]] constexpr exact shrinking = 1;
#endif
  if constexpr (needs_bit_tests<T>)
    if (!std::is_constant_evaluated()) return hidden_bits_of_size(x * shrinking) == bits_of_infinity;
  return __builtin_isinf(static_cast<exact>(x));
}

template <class T> PLEAT_INLINE constexpr bool is_a_finite_number(const T& x) {
  return !is_a_nan(x) && !is_an_infinity(x);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "end.hpp"
