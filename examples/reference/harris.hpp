// The Harris corner response, as plain loops.
#pragma once

#include "reference/colour.hpp"
#include "reference/grid.hpp"

namespace reference {

// `out` has an origin of its own, and lies at least 2 pixels inside `in`.
inline void harris(grid<const float, 3> in, grid<float, 2> out) {
  const auto wider_by = [&](int margin) {
    return array<float, 2>({out.extent[0] + 2 * margin, out.extent[1] + 2 * margin},
                           {out.begin(0) - margin, out.begin(1) - margin});
  };
  const array<float, 2> g = wider_by(2), ix = wider_by(1), iy = wider_by(1);

  for (int y = g.begin(1); y < g.end(1); ++y)
    for (int x = g.begin(0); x < g.end(0); ++x) g(x, y) = luma(in, x, y);

  constexpr float side = 1.0f / 12, middle = 2.0f / 12;
  for (int y = ix.begin(1); y < ix.end(1); ++y)
    for (int x = ix.begin(0); x < ix.end(0); ++x) {
      ix(x, y) = side * (g(x + 1, y - 1) - g(x - 1, y - 1)) + middle * (g(x + 1, y) - g(x - 1, y)) +
                 side * (g(x + 1, y + 1) - g(x - 1, y + 1));
      iy(x, y) = side * (g(x - 1, y + 1) - g(x - 1, y - 1)) + middle * (g(x, y + 1) - g(x, y - 1)) +
                 side * (g(x + 1, y + 1) - g(x + 1, y - 1));
    }

  for (int y = out.begin(1); y < out.end(1); ++y)
    for (int x = out.begin(0); x < out.end(0); ++x) {
      float a = 0, b = 0, c = 0;
      for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) {
          const float dx = ix(x + i, y + j), dy = iy(x + i, y + j);
          a += dx * dx;
          b += dy * dy;
          c += dx * dy;
        }
      out(x, y) = a * b - c * c - 0.04f * (a + b) * (a + b);
    }
}

}  // namespace reference
