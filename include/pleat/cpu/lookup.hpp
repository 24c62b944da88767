// Reads a small table by permuting registers that hold it, which is several times faster than gathering.
#pragma once

#include "products.hpp"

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

template <class T, class Index, int N, int Count>
PLEAT_INLINE lanes<T, N> permuted_from(const T* entries, const lanes<Index, N>& indices) {
  using Bits = unsigned_element<T>;
  constexpr int n = native_lanes<T>, pairs = static_cast<int>(std::bit_ceil(unsigned{(Count + 2 * n - 1) / (2 * n)}));
  if constexpr (is_split<T, N>) {
    return {permuted_from<T, Index, N / 2, Count>(entries, low_half<Index, N>(indices)),
            permuted_from<T, Index, N / 2, Count>(entries, high_half<Index, N>(indices))};
  } else {
    const auto widened = [](lanes<Bits, N> v) { return repeated<Bits, N, n>(v); };
    const auto shift = broadcast<Index, N>(__builtin_ctz(unsigned{2 * n}));
    const auto pair =
        widened(plainly_converted<Bits, Index, N>(operate<opcode::shift_right, Index, N>(indices, shift, shift)));
    const auto all = find_in_table<Bits, Count, 0, pairs>(
        reinterpret_cast<const Bits*>(entries), __m512i(widened(plainly_converted<Bits, Index, N>(indices))), pair);
    return lanes<T, N>(shuffled<pick_every<0>>(all, all, lane_numbers<N>{}));
  }
}

#else
template <class T, class Index, int N, int Count> lanes<T, N> permuted_from(const T*, const lanes<Index, N>&);
#endif

#if PLEAT_PICKS_BYTES
// The entries at those of `indices` that lie in the block of 16 from `First`, and zeros for the rest. A table's last
// block moves back to end with it.
template <int N, int Count, int First>
PLEAT_INLINE auto picked_from_block(const std::uint8_t* entries, lanes<std::uint8_t, N> indices) {
  using Byte = std::uint8_t;
  constexpr int start = greater(lesser(First, Count - 16), 0);
  std::uint64_t words[2] = {};
  std::memcpy(words, entries + start, lesser(Count, 16));
  const auto block = repeated<Byte, 16, N>(lanes<Byte, 16>(lanes<std::uint64_t, 2>{words[0], words[1]}));
  indices -= static_cast<Byte>(start);
#ifdef __aarch64__
  return lanes<Byte, N>(vqtbl1q_u8(uint8x16_t(block), uint8x16_t(indices)));
#else
  return pick_bytes(block, Count <= 16 ? indices : add_saturated_bytes(indices, broadcast<Byte, N>(0x70)));
#endif
}
#else
template <int N, int Count, int First>
lanes<std::uint8_t, N> picked_from_block(const std::uint8_t*, lanes<std::uint8_t, N>);
#endif

template <int N, int Count, int... Block>
PLEAT_INLINE lanes<std::uint8_t, N> picked_from(const std::uint8_t* entries, const lanes<std::uint8_t, N>& indices,
                                                std::integer_sequence<int, Block...> blocks) {
  using Byte = std::uint8_t;
  if constexpr (is_split<Byte, N>) {
    return {picked_from<N / 2, Count>(entries, indices.low, blocks),
            picked_from<N / 2, Count>(entries, indices.high, blocks)};
  } else {
    constexpr int width = greater(N, 16);
    const auto all = repeated<Byte, N, width>(indices);
    return first_lanes<Byte, N, width>((picked_from_block<width, Count, 16 * Block>(entries, all) | ...));
  }
}

// The entries at `indices`, which are less than `Count`.
template <class T, class Index, int N, int Count>
PLEAT_INLINE lanes<T, N> lookup(const T* entries, const lanes<Index, N>& indices) {
  using Byte = std::uint8_t;
  if constexpr (sizeof(T) == 1 && PLEAT_PERMUTED_BYTES != 1)
    return plainly_converted<T, Byte, N>(picked_from<N, Count>(reinterpret_cast<const Byte*>(entries),
                                                               packed_fitting<Byte, Index, N>(indices),
                                                               lane_numbers<(Count + 15) / 16>{}));
  else
    return permuted_from<T, Index, N, Count>(entries, indices);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
