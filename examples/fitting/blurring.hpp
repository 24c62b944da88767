// Spoils a picture, for `deblur` to restore.
#pragma once

#include <random>

#include "reference/grid.hpp"

namespace fitting {

inline reference::array<float, 2> disc_kernel() {
  reference::array<float, 2> kernel({9, 9}, {-4, -4});
  for (int j = -4; j <= 4; ++j)
    for (int i = -4; i <= 4; ++i) kernel(i, j) = i * i + j * j <= 16 ? 1.0f / 49 : 0;
  return kernel;
}

inline reference::array<float, 3> blurred_with_noise(reference::grid<const float, 3> photo,
                                                     reference::grid<const float, 2> kernel) {
  reference::array<float, 3> seen(photo.extent);
  std::mt19937 random(1);
  std::normal_distribution noise(0.0f, 0.002f);
  for (int c = 0; c < photo.end(2); ++c)
    for (int y = 0; y < photo.end(1); ++y)
      for (int x = 0; x < photo.end(0); ++x) {
        float total = noise(random);
        for (int j = kernel.begin(1); j < kernel.end(1); ++j)
          for (int i = kernel.begin(0); i < kernel.end(0); ++i)
            total += kernel(i, j) * photo(photo.clamp(0, x - i), photo.clamp(1, y - j), c);
        seen(x, y, c) = total;
      }
  return seen;
}

}  // namespace fitting
