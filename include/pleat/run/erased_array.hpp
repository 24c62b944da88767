// Erases the type of a view or a buffer, on the host or on a device.
#pragma once

#include "../analysis/regions.hpp"
#include "../core/buffer.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// What this process holds of an array that several share.
struct held_part {
  region here;
};

// An argument of a call, with its type erased.
struct array_argument {
  const void* data = nullptr;  // Of the first element, or of a param.
  region extent = {};
  int64 strides[max_rank] = {};
  const held_part* held = nullptr;  // If there is one, only that part has memory, and `data` may lie outside it.
};

inline namespace PLEAT_ISA {

template <class A> inline constexpr bool is_array = false;
template <class T, int N> inline constexpr bool is_array<view<T, N>> = true;
template <class T, int N> inline constexpr bool is_array<buffer<T, N>> = true;

template <class A> inline constexpr bool is_on_device = false;
template <class A> inline constexpr bool is_distributed = false;

// Its strides count in `unit` bytes. The one after the last is that of the units within an element.
template <class Array> array_argument erased(const Array& given, int64 unit = stride_unit<typename Array::value_type>) {
  array_argument out{given.data(), region_of(given.region())};
  for (int d = 0; d < Array::rank; ++d) out.strides[d] = given.byte_stride(d) / unit;
  out.strides[Array::rank] = 1;
  if constexpr (requires { given.held(); }) out.held = given.held();
  return out;
}

// For a copy, a compound element is one more dimension, of words as wide as its alignment allows.
template <class T> using word_of = type_of<integer_of(alignof(T) < 8 ? alignof(T) : 8, false)>;

template <class Array> array_argument erased_as_words(const Array& given) {
  using T = typename Array::value_type;
  array_argument out = erased(given, sizeof(word_of<T>));
  if constexpr (compound<T>) out.extent.of[out.extent.rank++] = {0, sizeof(T) / sizeof(word_of<T>)};
  return out;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
