// An edge-preserving blur through a bilateral grid (Chen, Paris and Durand, 2007), as plain loops.
#pragma once

#include <algorithm>
#include <cmath>

#include "reference/grid.hpp"

namespace reference {
namespace bilateral {

constexpr int cell = 8;
using cells = array<float, 4>;  // By channel (the sum of values, their count), brightness, X and Y.

// Blurs along dimension `d`, which loses 2 cells at each end.
inline cells blur_along(int d, const cells& f) {
  auto extent = f.extent, origin = f.origin;
  extent[d] -= 4;
  origin[d] += 2;
  cells blurred(extent, origin);
  const std::ptrdiff_t step = f.stride(d);
  for (int y = blurred.begin(3); y < blurred.end(3); ++y)
    for (int x = blurred.begin(2); x < blurred.end(2); ++x) {
      const float* from = &f(0, blurred.begin(1), x, y);
      float* to = &blurred(0, blurred.begin(1), x, y);
      for (int i = 0; i < blurred.stride(2); ++i)
        to[i] = from[i - 2 * step] + 4 * from[i - step] + 6 * from[i] + 4 * from[i + step] + from[i + 2 * step];
    }
  return blurred;
}

}  // namespace bilateral

// `in` and `out` are of one size. `r` is the height of a cell, in brightness.
inline void bilateral_grid(grid<const float, 2> in, float r, grid<float, 2> out) {
  using namespace bilateral;
  if (out.size() == 0) return;
  const auto [width, height] = out.extent;
  const float scale = 1 / r;

  // Interpolation reads one cell past the last pixel's, and each blur two more each way.
  const auto count = [](int last) { return last + 2 + 4; };
  const cells sums({2, count(static_cast<int>(scale)), count((width - 1) / cell), count((height - 1) / cell)},
                   {0, -2, -2, -2});
  std::fill_n(sums.data, sums.size(), 0.0f);
  for (int y = sums.begin(3); y < sums.end(3); ++y)
    for (int j = -cell / 2; j < cell / 2; ++j)
      for (int x = sums.begin(2); x < sums.end(2); ++x)
        for (int i = -cell / 2; i < cell / 2; ++i) {
          const float p = std::clamp(in(in.clamp(0, cell * x + i), in.clamp(1, cell * y + j)), 0.0f, 1.0f);
          const int z = static_cast<int>(std::floor(p * scale + 0.5f));
          sums(0, z, x, y) += p;
          sums(1, z, x, y) += 1;
        }
  const cells blurred = blur_along(3, blur_along(2, blur_along(1, sums)));

  const auto mix = [](float a, float b, float t) { return a + t * (b - a); };
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      const float level = std::clamp(in(x, y), 0.0f, 1.0f) * scale;
      const int cx = x / cell, cy = y / cell, cz = static_cast<int>(level);
      const float tx = static_cast<float>(x % cell) / cell, ty = static_cast<float>(y % cell) / cell;
      const auto in_plane = [&](int c, int z) {
        return mix(mix(blurred(c, z, cx, cy), blurred(c, z, cx + 1, cy), tx),
                   mix(blurred(c, z, cx, cy + 1), blurred(c, z, cx + 1, cy + 1), tx), ty);
      };
      const auto sample = [&](int c) { return mix(in_plane(c, cz), in_plane(c, cz + 1), level - cz); };
      out(x, y) = sample(0) / sample(1);
    }
}

}  // namespace reference
