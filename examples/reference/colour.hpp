// The luma that several references start from.
#pragma once

#include "reference/grid.hpp"

namespace reference {

template <class T> float luma(const grid<const T, 3>& rgb, int x, int y) {
  return 0.299f * rgb(x, y, 0) + 0.587f * rgb(x, y, 1) + 0.114f * rgb(x, y, 2);
}

}  // namespace reference
