// Reads a small table by permuting registers that hold it, which is several times faster than gathering.
#pragma once

#include "memory.hpp"
#include "operations.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#if PLEAT_VECTOR_BYTES == 64

template <class T, int Count, int First> PLEAT_INLINE __m512i part_of_table(const T* entries) {
  constexpr int bytes = lesser((Count - First) * int{sizeof(T)}, 64);
  if constexpr (bytes <= 0)
    return __m512i{};
  else if constexpr (bytes == 64)
    return __m512i(load<T, native_lanes<T>>(entries + First));
  else
    return _mm512_maskz_loadu_epi8((std::uint64_t{1} << bytes) - 1, entries + First);
}

// `pair` counts pairs of registers, and the low bits of `index` count within one.
template <class T, int Count, int First, int Pairs>
PLEAT_INLINE lanes<T, native_lanes<T>> find_in_table(const T* entries, __m512i index, lanes<T, native_lanes<T>> pair) {
  using V = lanes<T, native_lanes<T>>;
  constexpr int middle = First + Pairs * native_lanes<T>;
  if constexpr (Pairs == 1) {
    const __m512i low = part_of_table<T, Count, First>(entries), high = part_of_table<T, Count, middle>(entries);
    if constexpr (sizeof(T) == 1) return V(_mm512_permutex2var_epi8(low, index, high));
    if constexpr (sizeof(T) == 2) return V(_mm512_permutex2var_epi16(low, index, high));
    if constexpr (sizeof(T) == 4) return V(_mm512_permutex2var_epi32(low, index, high));
  } else if constexpr (middle >= Count) {
    return find_in_table<T, Count, First, Pairs / 2>(entries, index, pair);
  } else {
    const V low = find_in_table<T, Count, First, Pairs / 2>(entries, index, pair),
            high = find_in_table<T, Count, middle, Pairs / 2>(entries, index, pair);
    return (pair & (Pairs / 2)) != 0 ? high : low;
  }
}

// The entries at `indices`, which are less than `Count`.
template <class T, class Index, int N, int Count>
PLEAT_INLINE lanes<T, N> lookup(const T* entries, const lanes<Index, N>& indices) {
  using Bits = unsigned_element<T>;
  constexpr int n = native_lanes<T>, pairs = static_cast<int>(std::bit_ceil(unsigned{(Count + 2 * n - 1) / (2 * n)}));
  if constexpr (is_split<T, N>) {
    return {lookup<T, Index, N / 2, Count>(entries, low_half<Index, N>(indices)),
            lookup<T, Index, N / 2, Count>(entries, high_half<Index, N>(indices))};
  } else {
    const auto widened = [](lanes<Bits, N> v) { return shuffled<pick_repeated<N>>(v, v, lane_numbers<n>{}); };
    const auto shift = broadcast<Index, N>(__builtin_ctz(unsigned{2 * n}));
    const auto pair =
        widened(plainly_converted<Bits, Index, N>(operate<opcode::shift_right, Index, N>(indices, shift, shift)));
    const auto all = find_in_table<Bits, Count, 0, pairs>(
        reinterpret_cast<const Bits*>(entries), __m512i(widened(plainly_converted<Bits, Index, N>(indices))), pair);
    return lanes<T, N>(shuffled<pick_every<0>>(all, all, lane_numbers<N>{}));
  }
}

#else
template <class T, class Index, int N, int Count> lanes<T, N> lookup(const T*, const lanes<Index, N>&);
#endif

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
