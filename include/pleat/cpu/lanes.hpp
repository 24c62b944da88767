// N values of one type, in as many registers as they need.
#pragma once

#include <cstring>
#include <utility>

#include "../core/operations.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Raw registers, with xsimd inside the operations: arrays of xsimd::batch take g++ four times as long to compile.
template <class T, int N> struct vector_type {
  typedef T type __attribute__((vector_size(N * sizeof(T))));  // NOLINT(modernize-use-using): g++ needs a typedef.
};
template <class T> struct vector_type<T, 1> {
  using type = T;
};

template <class T> inline constexpr int native_lanes = greater<int>(PLEAT_VECTOR_BYTES / sizeof(T), 1);
template <class T, int N> inline constexpr bool is_split = N > native_lanes<T>;

template <class T, int N> struct halves;

// N is a power of two. One lane is a plain T.
template <class T, int N>
using lanes =
    std::conditional_t<is_split<T, N>, halves<T, N>, typename vector_type<T, lesser(N, native_lanes<T>)>::type>;

template <class T, int N> struct halves {
  lanes<T, N / 2> low, high;
};

template <class T> using mask_element = type_of<integer_of(sizeof(T), true)>;
template <class T> using unsigned_element = type_of<integer_of(sizeof(T), false)>;

template <int N> using lane_numbers = std::make_integer_sequence<int, N>;

// Lane i of the result is lane Pick::at(i) of a and b laid end to end, or anything if that is -1.
template <class Pick, class V, int... I> PLEAT_INLINE auto shuffled(V a, V b, std::integer_sequence<int, I...>) {
#ifndef __CUDACC__
  return __builtin_shufflevector(a, b, Pick::at(I)...);
#else  // nvcc drops the dots.
#define PLEAT_2(i) Pick::at(i), Pick::at(i + 1)
#define PLEAT_8(i) PLEAT_2(i), PLEAT_2(i + 2), PLEAT_2(i + 4), PLEAT_2(i + 6)
#define PLEAT_32(i) PLEAT_8(i), PLEAT_8(i + 8), PLEAT_8(i + 16), PLEAT_8(i + 24)
  if constexpr (sizeof...(I) == 1) return __builtin_shufflevector(a, b, Pick::at(0));
  if constexpr (sizeof...(I) == 2) return __builtin_shufflevector(a, b, PLEAT_2(0));
  if constexpr (sizeof...(I) == 4) return __builtin_shufflevector(a, b, PLEAT_2(0), PLEAT_2(2));
  if constexpr (sizeof...(I) == 8) return __builtin_shufflevector(a, b, PLEAT_8(0));
  if constexpr (sizeof...(I) == 16) return __builtin_shufflevector(a, b, PLEAT_8(0), PLEAT_8(8));
  if constexpr (sizeof...(I) == 32) return __builtin_shufflevector(a, b, PLEAT_32(0));
  if constexpr (sizeof...(I) == 64) return __builtin_shufflevector(a, b, PLEAT_32(0), PLEAT_32(32));
#undef PLEAT_2
#undef PLEAT_8
#undef PLEAT_32
#endif
}

template <int First, int Step = 1> struct pick_every {
  static constexpr int at(int i) { return First + Step * i; }
};

// With AVX2, shuffles are cheap only within each half of a register.
template <class T, int N> inline constexpr bool has_halves = PLEAT_VECTOR_BYTES == 32 && N * sizeof(T) == 32;

// Applies the pattern `Half`, which is for vectors of N / 2, to the low halves of a and b, and to their high halves.
template <class Half, int N> struct pick_in_halves {
  static constexpr int at(int i) {
    const int from = Half::at(i % (N / 2));
    return from / (N / 2) * N + from % (N / 2) + i / (N / 2) * (N / 2);
  }
};

template <class T, int N> PLEAT_INLINE lanes<T, N / 2> low_half(const lanes<T, N>& v) {
  if constexpr (is_split<T, N>)
    return v.low;
  else if constexpr (N == 2)
    return v[0];
  else
    return shuffled<pick_every<0>>(v, v, lane_numbers<N / 2>{});
}

template <class T, int N> PLEAT_INLINE lanes<T, N / 2> high_half(const lanes<T, N>& v) {
  if constexpr (is_split<T, N>)
    return v.high;
  else if constexpr (N == 2)
    return v[1];
#if PLEAT_VECTOR_BYTES == 32
  else if constexpr (has_halves<T, N>)  // g++ would permute the whole register.
    return lanes<T, N / 2>(__builtin_ia32_extract128i256(lanes<long long, 4>(v), 1));
#endif
  else
    return shuffled<pick_every<N / 2>>(v, v, lane_numbers<N / 2>{});
}

template <class T, int N>
PLEAT_INLINE lanes<T, N> side_by_side(const lanes<T, N / 2>& low, const lanes<T, N / 2>& high) {
  if constexpr (is_split<T, N> || N == 2)
    return lanes<T, N>{low, high};
  else
    return shuffled<pick_every<0>>(low, high, lane_numbers<N>{});
}

template <class T, int N> PLEAT_INLINE lanes<T, N> broadcast(T value) {
  if constexpr (N == 1)
    return value;
  else if constexpr (is_split<T, N>)
    return {broadcast<T, N / 2>(value), broadcast<T, N / 2>(value)};
  else
    return shuffled<pick_every<0, 0>>(lanes<T, N>{value}, lanes<T, N>{value}, lane_numbers<N>{});
}

template <int N> struct pick_repeated {
  static constexpr int at(int i) { return i % N; }
};

template <class T, int N, int Width> PLEAT_INLINE lanes<T, Width> repeated(const lanes<T, N>& v) {
  if constexpr (N == Width)
    return v;
  else if constexpr (N == 1)
    return broadcast<T, Width>(v);
  else  // g++ would go through memory to more than double a vector.
    return repeated<T, 2 * N, Width>(shuffled<pick_repeated<N>>(v, v, lane_numbers<2 * N>{}));
}

template <class T, int N, int Width> PLEAT_INLINE lanes<T, N> first_lanes(const lanes<T, Width>& all) {
  if constexpr (N == Width)
    return all;
  else if constexpr (N == 1)
    return all[0];
  else
    return shuffled<pick_every<0>>(all, all, lane_numbers<N>{});
}

template <class V> PLEAT_INLINE void hide_in_vector_register([[maybe_unused]] V& v) {
#if defined(__aarch64__)
  asm("" : "+w"(v));
#elif defined(__SSE2__)
  asm("" : "+v"(v));
#endif
}

// Makes the optimiser forget where a value in vector registers came from.
template <class T, int N> PLEAT_INLINE void hide([[maybe_unused]] lanes<T, N>& v) {
  if constexpr (is_split<T, N>) {
    hide<T, N / 2>(v.low);
    hide<T, N / 2>(v.high);
#if PLEAT_FAST_MATH && defined(__clang__)
  } else if constexpr (std::floating_point<T>) {  // clang takes a float that comes out of an asm to be finite.
    using Bits = std::conditional_t<sizeof v == 4, int, lanes<int64, greater<int>(sizeof v / 8, 1)>>;
    using Floats = lanes<T, N>;
    auto bits = __builtin_bit_cast(Bits, v);
    hide_in_vector_register(bits);
    v = __builtin_bit_cast(Floats, bits);
#endif
  } else if constexpr (sizeof v >= 16 || (N == 1 && std::floating_point<T>)) {
    hide_in_vector_register(v);
  } else if constexpr (std::floating_point<T>) {
    auto pair = __builtin_bit_cast(double, v);
    hide<double, 1>(pair);
    v = __builtin_bit_cast(std::remove_reference_t<decltype(v)>, pair);
  }
}

// Under -ffinite-math-only, clang takes the floats that a function is given, or gets back, to be finite.
template <class T, int N> PLEAT_INLINE void allow_nan([[maybe_unused]] lanes<T, N>& v) {
#if PLEAT_FAST_MATH && defined(__clang__)
  if constexpr (std::floating_point<T>) hide<T, N>(v);
#endif
}

// Lane by lane. clang gives a choice between vectors the user's -ffast-math in spite of the pragma, unless it is cast.
template <class V, class Mask> PLEAT_INLINE V either(const Mask& condition, const V& a, const V& b) {
  return static_cast<V>(condition ? a : b);
}

template <int First, class T = int, int... I> PLEAT_INLINE auto counting_from(std::integer_sequence<int, I...>) {
  return lanes<T, sizeof...(I)>{(First + I)...};
}

// First, First + 1, and so on.
template <int N, int First = 0> PLEAT_INLINE lanes<int, N> counting() {
  if constexpr (is_split<int, N>)
    return {counting<N / 2, First>(), counting<N / 2, First + N / 2>()};
  else
    return counting_from<First>(lane_numbers<N>{});
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
