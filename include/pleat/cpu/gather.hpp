// Loads from a different address in each lane.
#pragma once

#include "weave.hpp"

#ifdef __AVX512F__
#include "../core/xsimd.hpp"
#endif

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <class T> PLEAT_INLINE T* offset_by(T* base, int elements) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): `base` may lie outside the array.
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(base) + int64{elements} * sizeof(T));
}

// Extracting each offset costs more than a trip through memory, and with AVX2 extracting pairs costs less.
template <int N> PLEAT_INLINE void take_apart(const lanes<int, N>& offsets, int* each) {
  if constexpr (PLEAT_VECTOR_BYTES != 32 || N < 4) {
    store_lanes<int, N>(each, offsets);
    asm("" : "+m"(*reinterpret_cast<int(*)[N]>(each)));
  } else if constexpr (N > 4) {
    take_apart<N / 2>(low_half<int, N>(offsets), each);
    take_apart<N / 2>(high_half<int, N>(offsets), each + N / 2);
  } else {
    int64 low = lanes<int64, N / 2>(offsets)[0];
    int64 high = lanes<int64, N / 2>(offsets)[1];
    asm("" : "+r"(low), "+r"(high));
    each[0] = static_cast<int>(low);
    each[1] = static_cast<int>(low >> 32);
    each[2] = static_cast<int>(high);
    each[3] = static_cast<int>(high >> 32);
  }
}

template <class Word, class T> PLEAT_INLINE Word word_at(const T* base, int offset) {
  Word word;
  std::memcpy(&word, offset_by(base, offset), sizeof word);
  return word;
}

template <class Word, class T, int... I>
PLEAT_INLINE auto words_at(const T* base, const int* offsets, std::integer_sequence<int, I...>) {
  return lanes<Word, sizeof...(I)>{word_at<Word>(base, offsets[I])...};
}

template <class Word, int N, class T> PLEAT_INLINE lanes<Word, N> words_at(const T* base, const int* offsets) {
  if constexpr (is_split<Word, N>) {
    return {words_at<Word, N / 2>(base, offsets), words_at<Word, N / 2>(base, offsets + N / 2)};
  } else if constexpr (PLEAT_VECTOR_BYTES == 32 && sizeof(Word) == 1 && N == 16) {
    // One at a time, or g++ takes two instructions more for each.
    lanes<Word, N> all{};
    PLEAT_UNROLL
    for (int i = 0; i < N; ++i) {
      all[i] = word_at<Word>(base, offsets[i]);
      hide<Word, N>(all);
    }
    return all;
  } else {
    return words_at<Word>(base, offsets, lane_numbers<N>{});
  }
}

// Runs of `Run` elements, one from each offset, end to end.
template <class T, int N, int Run> PLEAT_INLINE lanes<T, N * Run> runs_at(const T* base, const int* offsets) {
  if constexpr (N == 1)
    return load<T, Run>(offset_by(base, *offsets));
  else
    return side_by_side<T, N * Run>(runs_at<T, N / 2, Run>(base, offsets),
                                    runs_at<T, N / 2, Run>(base, offsets + N / 2));
}

// Element `Part` of each run, for Count registers' worth of runs in each half: a transpose that never crosses halves.
template <class T, int N, int Run, int Part, int Count = Run>
PLEAT_INLINE lanes<T, N> part_of_runs(const T* base, const int* offsets) {
  if constexpr (Count == 1) {
    constexpr int runs = N / 2 / Run;
    return side_by_side<T, N>(runs_at<T, runs, Run>(base, offsets), runs_at<T, runs, Run>(base, offsets + N / 2));
  } else {
    constexpr int later = Count / 2 * N / 2 / Run;
    return shuffled<pick_in_halves<pick_every<Part / (Count / 2) % 2, 2>, N>>(
        part_of_runs<T, N, Run, Part, Count / 2>(base, offsets),
        part_of_runs<T, N, Run, Part, Count / 2>(base, offsets + later), lane_numbers<N>{});
  }
}

// AVX2's own gathers are slower than separate loads on AMD's processors, and on many of Intel's.
template <class Word, int N>
inline constexpr bool has_gather =
    PLEAT_VECTOR_BYTES == 64 && N * sizeof(Word) >= 32 && (sizeof(Word) == 4 || sizeof(Word) == 8);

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
  else if constexpr (N == 8)
    return V(_mm256_i32gather_epi32(static_cast<const int*>(base), __m256i(offsets), Scale));
  else
    return V(_mm256_i32gather_epi64(static_cast<const long long*>(base), __m128i(offsets), Scale));
#endif
}

template <class To, class From, int N> PLEAT_INLINE auto reinterpreted(const lanes<From, N>& v) {
  using Result = lanes<To, N * sizeof(From) / sizeof(To)>;
  if constexpr (is_split<From, N>)
    return Result{reinterpreted<To, From, N / 2>(v.low), reinterpreted<To, From, N / 2>(v.high)};
  else
    return Result(v);
}

template <class T, int N, int Run, int Part> PLEAT_INLINE lanes<T, N> parts_at(const T* base, const int* offsets) {
  if constexpr (is_split<T, N>)
    return {parts_at<T, N / 2, Run, Part>(base, offsets), parts_at<T, N / 2, Run, Part>(base, offsets + N / 2)};
  else
    return part_of_runs<T, N, Run, Part>(base, offsets);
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
  } else if constexpr (Run == 1 && N > 16 && PLEAT_VECTOR_BYTES == 32) {  // More offsets would not fit the registers.
    lanes<T, N / 2> low;
    lanes<T, N / 2> high;
    gather<T, N / 2, 1, Padded>(base, low_half<int, N>(offsets), &low);
    gather<T, N / 2, 1, Padded>(base, high_half<int, N>(offsets), &high);
    runs = side_by_side<T, N>(low, high);
  } else {
    int each[N];
    take_apart<N>(offsets, each);
    if constexpr (Run == 1) {
      runs = words_at<T, N>(base, each);
    } else if constexpr (sizeof(T) <= 2) {
      runs = reinterpreted<T, Word, N>(words_at<Word, N>(base, each));
    } else if constexpr (has_halves<T, lesser(N, native_lanes<T>)> && sizeof(T) * Run <= 16) {
      out[0] = parts_at<T, N, Run, 0>(base, each);
      out[1] = parts_at<T, N, Run, 1>(base, each);
      if constexpr (Run == 4) {
        out[2] = parts_at<T, N, Run, 2>(base, each);
        out[3] = parts_at<T, N, Run, 3>(base, each);
      }
      return;
    } else {
      runs = runs_at<T, N, Run>(base, each);
    }
  }

  if constexpr (Run == 1)
    out[0] = runs;
  else
    deal<T, N, Run>(runs, out);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
