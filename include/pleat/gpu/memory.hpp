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
    if constexpr (sizeof(T) < 4) {
      const unsigned selector = byte % 4 + (sizeof(T) == 1 ? 0x4440 : 0x4410 + byte % 4 * 16);
      const unsigned part = __byte_perm(static_cast<unsigned>(all >> byte / 4 * 32), 0, selector);
      if constexpr (sizeof(T) == 1) __builtin_assume(part < 256);
      return from_bits<T>(part);
    } else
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

template <slot Base, slot PastCell, slot LoadedBefore, bool IsOwn, int Every, int Count, int Rate, int64 Offset,
          amount Stride, int DenseStride>
struct index_term {
  static constexpr int64 offset = Offset;
  template <version Version> static constexpr int dense_stride = Version <= version::narrow ? DenseStride : 0;

  template <version Version> PLEAT_IN_KERNEL static int64 stride(const int64* words) {
    return dense_stride<Version> != 0 ? DenseStride : amount_in(words, Stride);
  }

  PLEAT_IN_KERNEL static int64 constant(int copy) { return Offset + int64{Rate} * (copy / Every % Count); }
  PLEAT_IN_KERNEL static bool is_past_cell(int copy) {
    return PastCell != none && (constant(copy) < 0 || constant(copy) >= Count);
  }

  // Returns whether an earlier copy has loaded the value. `first` is the first of the array of frames.
  template <class T, class Frame>
  PLEAT_IN_KERNEL static bool find_loaded([[maybe_unused]] Frame& first, [[maybe_unused]] int copy,
                                          [[maybe_unused]] T& value) {
    if constexpr (LoadedBefore != none)
      if (copy / Every % Count > 0) {
        value = value_at<LoadedBefore>((&first)[copy - Every]);
        return true;
      }
    return false;
  }

  // The index is the sum of these two.
  template <class Own, class Frame>
  PLEAT_IN_KERNEL static int64 moving_part(Own& own, Frame& first, [[maybe_unused]] int copy) {
    if constexpr (PastCell != none)
      if (is_past_cell(copy)) return value_at<PastCell>(own);
    if constexpr (Base == none)
      return 0;
    else if constexpr (IsOwn)
      return value_at<Base>(own);
    else
      return value_at<Base>(first);
  }

  PLEAT_IN_KERNEL static int64 constant_part(int copy) { return is_past_cell(copy) ? 0 : constant(copy); }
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
using no_index = index_term<none, none, none, false, 1, 1, 0, 0, 0, 0>;

template <int Array, int Width, int First, int Last, class Inner = no_index, class... Outer> struct compiled_access {
  template <version Version>
  static constexpr int width = Version == version::wide || (Version == version::narrow && Array < 0) ? Width : 1;

  // The part of the offset that is known at compile time, where rows are dense.
  template <version Version> PLEAT_IN_KERNEL static int64 along_row(int copy) {
    return ((Outer::template dense_stride<Version> * Outer::constant_part(copy)) + ... +
            (Inner::template dense_stride<Version> * Inner::constant_part(copy)));
  }

  // Of a copy's number, or of one so many `before` it in its row. Sums that fit 32 bits may wrap on the way there.
  template <class T, version Version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static T* address(Own& own, Frame& first, const Point& point, int copy, int before = 0) {
    using number = std::conditional_t<(Array < 0 || Version == version::wide), unsigned, std::uint64_t>;
    number moving = 0;
    number across_rows = 0;
    const auto add = [&]<class Term>(Term) PLEAT_KERNEL_LAMBDA {
      const auto stride = static_cast<number>(Term::template stride<Version>(point.block.words));
      moving += static_cast<number>(Term::moving_part(own, first, copy)) * stride;
      if (Term::template dense_stride<Version> == 0)
        across_rows += static_cast<number>(Term::constant_part(copy)) * stride;
    };
    (add(Outer{}), ..., add(Inner{}));

    // A short step along a row becomes part of the instruction.
    const int64 along = along_row<Version>(copy) - before;
    const int64 step = Array >= 0 && -max_short_step <= along && along <= max_short_step ? along : 0;
    const number offset = moving + across_rows + static_cast<number>(along - step);
    if constexpr (Array < 0) {
      return reinterpret_cast<T*>(moved(point.block.shared, point.block.tiles[~Array] + offset * unsigned{sizeof(T)}));
    } else {
      const int64 numbers = static_cast<std::make_signed_t<number>>(offset);
      char* const start = moved(point.block.arrays[Array], static_cast<std::uint64_t>(numbers) * sizeof(T));
      return reinterpret_cast<T*>(moved(start, step * int64{sizeof(T)}));
    }
  }

  template <class T, version Version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static T load(Own& own, Frame& first, const Point& point, int copy) {
    if (T value{}; (Inner::find_loaded(first, copy, value) || ... || Outer::find_loaded(first, copy, value)))
      return value;
    if constexpr (width<Version> > 1)
      if (!Inner::is_past_cell(copy)) {
        const auto offset = static_cast<int>(along_row<Version>(copy));
        const int count = piece_width(offset, Width, First, Last);
        const int place = offset & (count - 1);
        return element_of_piece<Width>(address<T, Version>(own, first, point, copy, place), place, count);
      }
    return *address<T, Version>(own, first, point, copy);
  }

  // A tile's rows are aligned.
  static constexpr bool starts_aligned = Array < 0 && Inner::offset % Width == 0;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
