// Parts of an array whose type is erased.
#pragma once

#include "back_end.hpp"
#include "erased_array.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

inline region intersection(region a, const region& b) {
  a.restrict_to(b);
  return a;
}

inline bool contains(const region& outer, const region& inner) {
  return inner.empty || intersection(inner, outer) == inner;
}

inline array_argument moved_by(array_argument array, int64 bytes) {
  array.data = at_address<const void>(reinterpret_cast<std::uintptr_t>(array.data) + static_cast<std::uint64_t>(bytes));
  return array;
}

// What lies in `box`, of an array whose numbers have this size.
inline array_argument part_of(const array_argument& whole, const region& box, int size) {
  array_argument part = whole;
  part.extent.restrict_to(box);
  int64 offset = 0;
  for (int d = 0; d < part.extent.rank && !part.extent.empty; ++d)
    offset += (int64{part.extent.of[d].begin} - whole.extent.of[d].begin) * whole.strides[d];
  return moved_by(part, offset * size);
}

// All that has memory in this process.
inline array_argument held_here(const array_argument& array, int size) {
  if (array.held == nullptr) return array;
  array_argument part = part_of(array, array.held->here, size);
  part.held = nullptr;
  return part;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
