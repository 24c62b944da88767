// A copy of a part of a constant table. nvcc pays for the whole of a constant in each evaluation that touches it, so
// reading each instruction from the plan would be quadratic.
#pragma once

#include "list.hpp"

namespace pleat::detail {

template <class T, int Count> struct own_table {
  T items[Count + 1];
};

template <int Count, class T> constexpr own_table<T, Count> copy_of(table<T> all, slice part) {
  own_table<T, Count> copy{};
  for (int i = 0; i < Count; ++i) copy.items[i] = all.items[part.begin + i];
  return copy;
}

}  // namespace pleat::detail
