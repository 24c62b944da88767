// Casts between lanes of different types.
#pragma once

#include "lanes.hpp"

#ifdef __AVX2__
#include "../core/xsimd.hpp"
#endif

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <int N> struct pick_first {
  static constexpr int at(int i) { return i < N ? i : -1; }
};

template <int N> struct pick_with_zeros {
  static constexpr int at(int i) { return i % 2 == 0 ? i / 2 : N; }
};

// Fills a register with wider integers in one instruction, where g++ takes up to four.
template <class To, class From, int N> PLEAT_INLINE lanes<To, N> extended([[maybe_unused]] const lanes<From, N>& v) {
#if PLEAT_VECTOR_BYTES == 32
  using V = lanes<To, N>;
  constexpr int n = 16 / sizeof(From);
  constexpr bool is_signed = std::is_signed_v<From>;
  const auto all = __m128i(shuffled<pick_first<N>>(v, v, lane_numbers<n>{}));
  if constexpr (N == 16) return V(is_signed ? _mm256_cvtepi8_epi16(all) : _mm256_cvtepu8_epi16(all));
  if constexpr (N == 8 && n == 16) return V(is_signed ? _mm256_cvtepi8_epi32(all) : _mm256_cvtepu8_epi32(all));
  if constexpr (N == 8 && n == 8) return V(is_signed ? _mm256_cvtepi16_epi32(all) : _mm256_cvtepu16_epi32(all));
#endif
}

// C++'s conversion, for values that it is defined on. Shuffles stand in where g++'s own would go lane by lane.
template <class To, class From, int N> PLEAT_INLINE lanes<To, N> plainly_converted(const lanes<From, N>& v) {
  constexpr bool integers = std::integral<To> && std::integral<From>;
  using Half = type_of<integer_of(greater<int>(sizeof(From) / 2, 1), false)>;
  if constexpr (std::same_as<To, From>) {
    return v;
  } else if constexpr (N == 1) {
    return static_cast<To>(v);
  } else if constexpr (std::integral<From> && std::floating_point<To> && sizeof(From) < 4) {
    return plainly_converted<To, int, N>(plainly_converted<int, From, N>(v));
  } else if constexpr (integers && has_halves<To, N> && sizeof(From) < sizeof(To) && sizeof(To) <= 4) {
    return extended<To, From, N>(v);
  } else if constexpr (integers && has_halves<From, N> && sizeof(From) == 2 * sizeof(To)) {
    using Narrow = lanes<To, N>;
    return shuffled<pick_every<0, 2>>(Narrow(low_half<From, N>(v)), Narrow(high_half<From, N>(v)), lane_numbers<N>{});
  } else if constexpr (integers && sizeof(From) > 2 * sizeof(To)) {
    return plainly_converted<To, Half, N>(plainly_converted<Half, From, N>(v));
  } else if constexpr (integers && sizeof(To) > 2 * sizeof(From)) {
    using Double = type_of<integer_of(2 * sizeof(From), std::is_signed_v<From>)>;
    return plainly_converted<To, Double, N>(plainly_converted<Double, From, N>(v));
  } else if constexpr (integers && sizeof(From) == 2 * sizeof(To) && N == 2 * native_lanes<From>) {
    return shuffled<pick_every<0, 2>>(lanes<To, N>(v.low), lanes<To, N>(v.high), lane_numbers<N>{});
  } else if constexpr (std::same_as<From, float> && std::same_as<To, double> && N == native_lanes<From>) {
    // g++ would take each half apart again.
    const auto both = __builtin_convertvector(v, typename vector_type<To, N>::type);
    return __builtin_bit_cast(lanes<To, N>, both);
  } else if constexpr (is_split<To, N> || is_split<From, N>) {
    return side_by_side<To, N>(plainly_converted<To, From, N / 2>(low_half<From, N>(v)),
                               plainly_converted<To, From, N / 2>(high_half<From, N>(v)));
  } else if constexpr (integers && std::is_unsigned_v<From> && sizeof(To) == 2 * sizeof(From)) {
    return lanes<To, N>(shuffled<pick_with_zeros<N>>(v, lanes<From, N>{}, lane_numbers<2 * N>{}));
  } else {
    return __builtin_convertvector(v, lanes<To, N>);
  }
}

// As std::min and std::max. g++ makes those one instruction only if it cannot see a constant, and for integers only
// if the comparison and the choice are one expression.
template <class T, int N> PLEAT_INLINE lanes<T, N> smaller(lanes<T, N> a, lanes<T, N> b) {
  if constexpr (std::floating_point<T>) {
    hide<T, N>(a);
    hide<T, N>(b);
  }
  if constexpr (N == 1)
    return operation<opcode::min>::value(a, b);
  else if constexpr (std::integral<T>)
    return b < a ? b : a;
  else
    return either(b < a, b, a);
}
template <class T, int N> PLEAT_INLINE lanes<T, N> larger(lanes<T, N> a, lanes<T, N> b) {
  if constexpr (std::floating_point<T>) {
    hide<T, N>(a);
    hide<T, N>(b);
  }
  if constexpr (N == 1)
    return operation<opcode::max>::value(a, b);
  else if constexpr (std::integral<T>)
    return a < b ? b : a;
  else
    return either(a < b, b, a);
}

// Truncates and saturates, with NaN giving 0. Into an integer narrower than 32 bits, it gives ints.
template <class To, class From, int N> PLEAT_INLINE auto saturated(const lanes<From, N>& v) {
  using Whole = std::conditional_t<(sizeof(To) < 4), int, To>;
  if constexpr (is_split<From, N> || is_split<Whole, N>) {
    return side_by_side<Whole, N>(saturated<To, From, N / 2>(low_half<From, N>(v)),
                                  saturated<To, From, N / 2>(high_half<From, N>(v)));
  } else {
    constexpr int lost = greater(std::numeric_limits<To>::digits - std::numeric_limits<From>::digits, 0);
    constexpr To highest = std::numeric_limits<To>::max();
    constexpr To highest_exact = highest >> lost << lost;
    const auto zero = broadcast<From, N>(0);
    const auto lo = broadcast<From, N>(lowest_of<To>);
    const auto hi = broadcast<From, N>(highest_exact);
    auto inside = v;
    allow_nan<From, N>(inside);
    if constexpr (N == 1 && needs_bit_tests<From>)
      if (is_a_nan(v)) return Whole{0};
    if constexpr (std::is_signed_v<To>) inside = either(inside == inside, inside, zero);
    inside = smaller<From, N>(hi, larger<From, N>(lo, inside));
    const lanes<Whole, N> whole = plainly_converted<Whole, From, N>(inside);
    if constexpr (lost == 0)
      return whole;
    else if constexpr (N == 1)
      return Whole(hi < v ? highest : whole);
    else
      return whole | (plainly_converted<Whole, mask_element<From>, N>(lanes<mask_element<From>, N>(hi < v)) & highest);
  }
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
