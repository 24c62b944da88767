// A reference's grid, as pleat takes it.
#pragma once

#include <utility>

#include <pleat/core/view.hpp>

#include "grid.hpp"

namespace reference {

template <class T, int N> pleat::view<T, N> view_of(grid<T, N> array) {
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return pleat::view<T, N>{array.data, {array.extent[D]...}}.with_origin({array.origin[D]...});
  }(std::make_integer_sequence<int, N>());
}

}  // namespace reference
