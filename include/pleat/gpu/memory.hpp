// A thread's loads and stores. Each copy's address is the first copy's plus constant multiples of the strides, so the
// compiler sees when two are the same, and folds the rest into the instructions.
#pragma once

#include "frame.hpp"
#include "pass.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// The widest aligned piece, of at most `width` elements, that holds the one at `offset` and lies within [first, last].
PLEAT_IN_KERNEL constexpr int piece_width(int offset, int width, int first, int last) {
  const auto fits = [&](int w) { return w <= width && (offset & -w) >= first && (offset & -w) + w - 1 <= last; };
  return fits(16) ? 16 : fits(8) ? 8 : fits(4) ? 4 : fits(2) ? 2 : 1;
}

// What a wide store writes. Narrow elements are packed into words.
template <class T, int Width> struct [[gnu::may_alias]] alignas(Width * sizeof(T)) piece {
  using word =
      std::conditional_t<sizeof(T) >= 4, T, std::conditional_t<Width * sizeof(T) == 2, std::uint16_t, unsigned>>;
  static constexpr int per_word = sizeof(word) / sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  word words[Width / per_word];

  PLEAT_IN_KERNEL void put(int i, T value) {
    if constexpr (sizeof(T) >= 4)
      words[i] = value;
    else
      words[i / per_word] |= static_cast<word>(static_cast<word>(to_bits(value)) << sizeof(T) * 8 * (i % per_word));
  }
};

// A wide load is of one integer, since the compiler would split a struct into the members that each copy uses.
template <int Bytes> struct [[gnu::may_alias]] loaded_bits {
  using up_to_4 = std::conditional_t<Bytes == 4, std::uint32_t, std::uint16_t>;
  std::conditional_t<Bytes == 16, __uint128_t, std::conditional_t<Bytes == 8, std::uint64_t, up_to_4>> all;

  template <class T> PLEAT_IN_KERNEL T at(int i) const {
    const unsigned byte = static_cast<unsigned>(i * sizeof(T));
#ifdef __CUDA_ARCH__
    // Given a shift, it would load the piece a second time, as a vector of narrow elements.
    if constexpr (sizeof(T) < 4)
      return from_bits<T>(__byte_perm(static_cast<unsigned>(all >> byte / 4 * 32), 0,
                                      byte % 4 + (sizeof(T) == 1 ? 0x4440 : 0x4410 + byte % 4 * 16)));
    else
#endif
      return from_bits<T>(static_cast<int64>(all >> byte * 8));
  }
};

// Loads `width` elements to get one. The compiler loads each distinct piece once.
template <int Widest, class T> PLEAT_IN_KERNEL T element_of_piece(const T* first, int i, int width) {
  if constexpr (Widest == 1) {
    return *first;
  } else {
    if (width < Widest) return element_of_piece<Widest / 2>(first, i, width);
    return reinterpret_cast<const loaded_bits<Widest * sizeof(T)>*>(first)->template at<T>(i);
  }
}

template <slot Base, bool IsOwn, int Every, int Count, int Rate, int64 Offset, amount Stride, bool IsUnit>
struct index_term {
  template <version Version> PLEAT_IN_KERNEL static int64 stride(const int64* words) {
    if constexpr (Stride >= 0)
      return Stride;
    else if constexpr (IsUnit && Version <= version::narrow)
      return 1;
    else
      return words[~Stride];
  }

  template <class Frame> PLEAT_IN_KERNEL static int64 base(Frame& own, Frame& first) {
    if constexpr (Base == none)
      return 0;
    else
      return value_at<Base>(IsOwn ? own : first);
  }

  PLEAT_IN_KERNEL static int64 constant(int copy) { return Offset + int64{Rate} * (copy / Every % Count); }
};

// Sums that may pass outside their array on the way, which on the host pointers may not.
PLEAT_IN_KERNEL char* moved(char* pointer, int64 bytes) {
#ifdef __CUDA_ARCH__
  return pointer + bytes;
#else
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(pointer) + bytes);
#endif
}

// A stage of rank 0 has the one term that says nothing.
using no_index = index_term<none, false, 1, 1, 0, 0, 0, false>;

template <int Array, int Width, int First, int Last, class Inner = no_index, class... Outer> struct compiled_access {
  template <version Version>
  static constexpr int width = Version == version::wide || (Version == version::narrow && Array < 0) ? Width : 1;

  // Of the element `offset` from the inner base. Shared memory is small, so its sums may wrap in 32 bits.
  template <class T, version Version, class Frame, class Point>
  PLEAT_IN_KERNEL static T* address(Frame& own, Frame& first, const Point& point, [[maybe_unused]] int copy,
                                    int64 offset) {
    using number = std::conditional_t<(Array < 0), unsigned, std::uint64_t>;
    const int64* const words = point.block.words;
    const number step = bytes<number, T, Version, Inner>(words);
    const number base = ((static_cast<number>(Outer::base(own, first)) * bytes<number, T, Version, Outer>(words)) +
                         ... + (static_cast<number>(Inner::base(own, first)) * step));
    const number row =
        (number{0} + ... + (static_cast<number>(Outer::constant(copy)) * bytes<number, T, Version, Outer>(words)));
    const number along = static_cast<number>(offset) * step;
    if constexpr (Array < 0)
      return reinterpret_cast<T*>(moved(point.block.shared, point.block.tiles[~Array] + base + (row + along)));
    else
      return reinterpret_cast<T*>(moved(moved(moved(point.block.arrays[Array], base), row), along));
  }

  template <class T, version Version, class Frame, class Point>
  PLEAT_IN_KERNEL static T* address(Frame& own, Frame& first, const Point& point, int copy) {
    return address<T, Version>(own, first, point, copy, Inner::constant(copy));
  }

  template <class T, version Version, class Frame, class Point>
  PLEAT_IN_KERNEL static T load(Frame& own, Frame& first, const Point& point, int copy) {
    if constexpr (width<Version> == 1) {
      return *address<T, Version>(own, first, point, copy);
    } else {
      const auto offset = static_cast<int>(Inner::constant(copy));
      const int count = piece_width(offset, Width, First, Last);
      return element_of_piece<Width>(address<T, Version>(own, first, point, copy, offset & -count),
                                     offset & (count - 1), count);
    }
  }

 private:
  template <class Number, class T, version Version, class Term>
  PLEAT_IN_KERNEL static Number bytes(const int64* words) {
    return static_cast<Number>(Term::template stride<Version>(words)) * Number{sizeof(T)};
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
