// An unsharp mask, as plain loops.
#pragma once

#include <cmath>
#include <numbers>

#include "reference/colour.hpp"
#include "reference/grid.hpp"

namespace reference {

// `in` and `out` are RGB images of one size. No pixel's luma may be 0.
inline void unsharp(grid<const float, 3> in, grid<float, 3> out) {
  if (out.size() == 0) return;
  const int width = out.extent[0], height = out.extent[1];
  constexpr int radius = 3;
  constexpr double sigma = 1.5;
  float k[radius + 1];
  for (int i = 0; i <= radius; ++i)
    k[i] = std::exp(-i * i / (2 * sigma * sigma)) / (sigma * std::sqrt(2 * std::numbers::pi));

  const array<float, 2> g({width + 2 * radius, height + 2 * radius}, {-radius, -radius});
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) g(x, y) = luma(in, x, y);
  repeat_edges(g, width, height);

  const array<float, 1> v({width + 2 * radius}, {-radius}), ratio({width});
  for (int y = 0; y < height; ++y) {
    for (int x = v.begin(0); x < v.end(0); ++x) {
      float sum = k[0] * g(x, y);
      for (int i = 1; i <= radius; ++i) sum += k[i] * (g(x, y - i) + g(x, y + i));
      v(x) = sum;
    }
    for (int x = 0; x < width; ++x) {
      float blurred = k[0] * v(x);
      for (int i = 1; i <= radius; ++i) blurred += k[i] * (v(x - i) + v(x + i));
      ratio(x) = (2 * g(x, y) - blurred) / g(x, y);
    }
    for (int c = 0; c < 3; ++c)
      for (int x = 0; x < width; ++x) out(x, y, c) = ratio(x) * in(x, y, c);
  }
}

}  // namespace reference
