// A reference's grid, as pleat takes it.
#pragma once

#include <utility>

#include <pleat/pleat.hpp>

#include "reference/grid.hpp"

namespace bench {

template <class T, int N> pleat::view<T, N> view_of(reference::grid<T, N> array) {
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return pleat::view<T, N>{array.data, {array.extent[D]...}}.with_origin({array.origin[D]...});
  }(std::make_integer_sequence<int, N>());
}

}  // namespace bench
