// The product of two column-major matrices, as plain loops.
#pragma once

#include "reference/grid.hpp"

namespace reference {

// c(i, j) is the sum over k of a(i, k) b(k, j). With i innermost, every access is dense.
inline void matmul(grid<const float, 2> a, grid<const float, 2> b, grid<float, 2> c) {
  for (int j = 0; j < c.extent[1]; ++j) {
    for (int i = 0; i < c.extent[0]; ++i) c(i, j) = 0;
    for (int k = 0; k < a.extent[1]; ++k) {
      const float weight = b(k, j);
      for (int i = 0; i < c.extent[0]; ++i) c(i, j) += a(i, k) * weight;
    }
  }
}

}  // namespace reference
