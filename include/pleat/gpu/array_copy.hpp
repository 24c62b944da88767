// A copy between two arrays of one shape, which a kernel or the host can make.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "words.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Strides are in elements.
struct array_copy {
  void* to;
  const void* from;
  int size;
  int rank;
  int64 extents[max_rank];
  int64 to_strides[max_rank];
  int64 from_strides[max_rank];
  bool narrows = false;  // From doubles to floats, whose size is `size`.

  PLEAT_IN_KERNEL int64 count() const {
    int64 all = 1;
    for (int d = 0; d < rank; ++d) all *= extents[d];
    return all;
  }

  template <class T> PLEAT_IN_KERNEL void copy_element(int64 number) const { copy_at<T>(offsets_of(number)); }

  // Whether each side has a stride of 1 along the first dimension.
  bool has_dense_rows() const { return rank > 0 && to_strides[0] == 1 && from_strides[0] == 1 && !narrows; }

  void on_host() const {
    switch (size) {
      case 1: return copy_rows<std::uint8_t>();
      case 2: return copy_rows<std::uint16_t>();
      case 4: return copy_rows<std::uint32_t>();
      default: return copy_rows<std::uint64_t>();
    }
  }

  // The same copy in the order of the destination's memory, and in as few dimensions as can be.
  array_copy simplified() const {
    int order[max_rank];
    std::iota(order, order + rank, 0);
    const auto is_shorter = [&](int a, int b) { return std::llabs(to_strides[a]) < std::llabs(to_strides[b]); };
    for (int i = 0; i < rank; ++i) std::swap(order[i], *std::min_element(order + i, order + rank, is_shorter));
    array_copy result{to, from, size, 0, {}, {}, {}, narrows};
    for (int i = 0; i < rank; ++i)
      if (const int d = order[i]; extents[d] != 1) result.add_dimension(extents[d], to_strides[d], from_strides[d]);
    return result;
  }

 private:
  struct offsets {
    int64 to = 0;
    int64 from = 0;
  };

  void add_dimension(int64 extent, int64 to_stride, int64 from_stride) {
    const int last = rank - 1;
    if (rank > 0 && to_stride == extents[last] * to_strides[last] &&
        from_stride == extents[last] * from_strides[last]) {
      extents[last] *= extent;
      return;
    }
    extents[rank] = extent;
    to_strides[rank] = to_stride;
    from_strides[rank] = from_stride;
    ++rank;
  }

  PLEAT_IN_KERNEL offsets offsets_of(int64 number) const {
    offsets at;
    PLEAT_KERNEL_UNROLL(max_rank)
    for (int d = 0; d < max_rank; ++d) {
      if (d >= rank) break;
      const int64 digit = d + 1 < rank ? number % extents[d] : number;
      at.from += digit * from_strides[d];
      at.to += digit * to_strides[d];
      if (d + 1 < rank) number /= extents[d];
    }
    return at;
  }

  template <class T> PLEAT_IN_KERNEL void copy_at(offsets at) const {
    using any [[gnu::may_alias]] = T;
    if (sizeof(T) == sizeof(float) && narrows)
      static_cast<float*>(to)[at.to] = static_cast<float>(static_cast<const double*>(from)[at.from]);
    else
      static_cast<any*>(to)[at.to] = static_cast<const any*>(from)[at.from];
  }

  template <class T> void copy_row(offsets row) const {
    const int64 length = rank == 0 ? 1 : extents[0];
    if (has_dense_rows())
      std::memcpy(static_cast<T*>(to) + row.to, static_cast<const T*>(from) + row.from, length * sizeof(T));
    else
      for (int64 i = 0; i < length; ++i) copy_at<T>({row.to + i * to_strides[0], row.from + i * from_strides[0]});
  }

  template <class T> void copy_rows() const {
    const int64 rows = rank < 2 ? 1 : extents[1];
    const int64 in_a_plane = rank == 0 ? 1 : extents[0] * rows;
    for (int64 first = 0, end = count(); first < end; first += in_a_plane) {
      const offsets plane = offsets_of(first);
      for (int64 j = 0; j < rows; ++j) copy_row<T>({plane.to + j * to_strides[1], plane.from + j * from_strides[1]});
    }
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
