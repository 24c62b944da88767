// Loads from a different address in each lane.
#pragma once

#include "memory.hpp"

#if PLEAT_VECTOR_BYTES >= 32
#include "../core/xsimd.hpp"
#endif

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <class T> PLEAT_INLINE T* offset_by(T* base, int elements) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): `base` may lie outside the array.
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(base) + cell{elements} * sizeof(T));
}

template <class T, int... I>
PLEAT_INLINE auto elements_at(const T* base, const int* offsets, std::integer_sequence<int, I...>) {
  return lanes<T, sizeof...(I)>{load<T, 1>(offset_by(base, offsets[I]))...};
}

template <class T, int N> PLEAT_INLINE lanes<T, N> elements_at(const T* base, const int* offsets) {
  if constexpr (is_split<T, N>)
    return {elements_at<T, N / 2>(base, offsets), elements_at<T, N / 2>(base, offsets + N / 2)};
  else
    return elements_at(base, offsets, lane_numbers<N>{});
}

// Runs of `Run` elements, one from each offset, end to end.
template <class T, int N, int Run> PLEAT_INLINE lanes<T, N * Run> runs_at(const T* base, const int* offsets) {
  if constexpr (N == 1)
    return load<T, Run>(offset_by(base, *offsets));
  else
    return side_by_side<T, N * Run>(runs_at<T, N / 2, Run>(base, offsets),
                                    runs_at<T, N / 2, Run>(base, offsets + N / 2));
}

template <class Word, int N>
inline constexpr bool has_gather =
    PLEAT_VECTOR_BYTES >= 32 && N * sizeof(Word) >= 32 && (sizeof(Word) == 4 || sizeof(Word) == 8);

// xsimd's gather scales offsets only by the size of what it loads.
template <class Word, int N, int Scale>
PLEAT_INLINE lanes<Word, N> gather_words([[maybe_unused]] const void* base,
                                         [[maybe_unused]] const lanes<int, N>& offsets) {
  using V [[maybe_unused]] = lanes<Word, N>;
  if constexpr (is_split<Word, N>)
    return {gather_words<Word, N / 2, Scale>(base, low_half<int, N>(offsets)),
            gather_words<Word, N / 2, Scale>(base, high_half<int, N>(offsets))};
#if PLEAT_VECTOR_BYTES == 64
  else if constexpr (N == 16)
    return V(_mm512_mask_i32gather_epi32(__m512i{}, 0xFFFF, __m512i(offsets), base, Scale));
  else if constexpr (sizeof(V) == 64)
    return V(_mm512_mask_i32gather_epi64(__m512i{}, 0xFF, __m256i(offsets), base, Scale));
#endif
#if PLEAT_VECTOR_BYTES >= 32
  else if constexpr (N == 8)
    return V(_mm256_i32gather_epi32(static_cast<const int*>(base), __m256i(offsets), Scale));
  else
    return V(_mm256_i32gather_epi64(static_cast<const long long*>(base), __m128i(offsets), Scale));
#endif
}

// Every other lane, from `First`.
template <class T, int N, int First> PLEAT_INLINE lanes<T, N> alternate(const lanes<T, 2 * N>& v) {
  if constexpr (is_split<T, N>)
    return {alternate<T, N / 2, First>(v.low), alternate<T, N / 2, First>(v.high)};
  else
    return shuffled<pick_every<First, 2>>(low_half<T, 2 * N>(v), high_half<T, 2 * N>(v), lane_numbers<N>{});
}

template <class To, class From, int N> PLEAT_INLINE auto reinterpreted(const lanes<From, N>& v) {
  using Result = lanes<To, N * sizeof(From) / sizeof(To)>;
  if constexpr (is_split<From, N>)
    return Result{reinterpreted<To, From, N / 2>(v.low), reinterpreted<To, From, N / 2>(v.high)};
  else
    return Result(v);
}

// Sets out[i] to the elements that lie i after the offsets. `Padded` allows reading up to 3 bytes too far.
template <class T, int N, int Run, bool Padded>
PLEAT_INLINE void gather(const T* base, const lanes<int, N>& offsets, lanes<T, N>* out) {
  using Word = type_of<integer_of(lesser<int>(sizeof(T) * Run, 8), false)>;
  lanes<T, N * Run> runs;
  if constexpr (sizeof(T) * Run <= 8 && has_gather<Word, N>) {
    runs = reinterpreted<T, Word, N>(gather_words<Word, N, sizeof(T)>(base, offsets));
  } else if constexpr (sizeof(T) * Run < 4 && Padded && has_gather<int, N>) {
    runs = reinterpreted<T, Word, N>(plainly_converted<Word, int, N>(gather_words<int, N, sizeof(T)>(base, offsets)));
  } else {
    int each[N];
    store_woven<int, N>(each, offsets);
    asm("" : "+m"(each));  // Loading each offset is cheaper than extracting it.
    if constexpr (Run == 1)
      runs = elements_at<T, N>(base, each);
    else
      runs = runs_at<T, N, Run>(base, each);
  }

  if constexpr (Run == 1) {
    out[0] = runs;
  } else if constexpr (Run == 2) {
    out[0] = alternate<T, N, 0>(runs), out[1] = alternate<T, N, 1>(runs);
  } else {
    const lanes<T, 2 * N> even = alternate<T, 2 * N, 0>(runs), odd = alternate<T, 2 * N, 1>(runs);
    out[0] = alternate<T, N, 0>(even), out[1] = alternate<T, N, 0>(odd), out[2] = alternate<T, N, 1>(even),
    out[3] = alternate<T, N, 1>(odd);
  }
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail
