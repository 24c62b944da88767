// Erases the type of a view or a buffer, on the host or on a device.
#pragma once

#include "../analysis/regions.hpp"
#include "../core/buffer.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// An argument of a call, with its type erased.
struct array_argument {
  const void* data = nullptr;  // Of the first element, or of a param.
  region extent = {};
  int64 strides[max_rank] = {};
};

inline namespace PLEAT_ISA {

template <class A> inline constexpr bool is_array = false;
template <class T, int N> inline constexpr bool is_array<view<T, N>> = true;
template <class T, int N> inline constexpr bool is_array<buffer<T, N>> = true;

template <class A> inline constexpr bool is_on_device = false;

template <class Array> array_argument erased(const Array& given) {
  array_argument out{given.data(), region_of(given.region())};
  for (int d = 0; d < Array::rank; ++d) out.strides[d] = given.stride(d);
  return out;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
