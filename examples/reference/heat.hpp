// One explicit step of the heat equation in three dimensions, as plain loops.
#pragma once

#include <vector>

#include "reference/grid.hpp"

namespace reference {

// `u` and `next` are of one size. Outside it, the field is 0.
inline void heat(grid<const float, 3> u, grid<float, 3> next) {
  if (next.size() == 0) return;
  const int width = u.extent[0], height = u.extent[1], depth = u.extent[2];
  const std::vector<float> zeros(width);
  const auto row = [&](int y, int z) {
    return y < 0 || y >= height || z < 0 || z >= depth ? zeros.data() : &u(0, y, z);
  };

  for (int z = 0; z < depth; ++z)
    for (int y = 0; y < height; ++y) {
      const float *here = row(y, z), *north = row(y - 1, z), *south = row(y + 1, z);
      const float *below = row(y, z - 1), *above = row(y, z + 1);
      const auto step = [&](int x, float west, float east) {
        next(x, y, z) = here[x] + 0.1f * (west + east + north[x] + south[x] + below[x] + above[x] - 6 * here[x]);
      };
      step(0, 0, width > 1 ? here[1] : 0);
      for (int x = 1; x < width - 1; ++x) step(x, here[x - 1], here[x + 1]);
      if (width > 1) step(width - 1, here[width - 2], 0);
    }
}

}  // namespace reference
