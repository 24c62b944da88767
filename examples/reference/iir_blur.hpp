// A first-order recursive blur, run both ways along both axes, as plain loops.
#pragma once

#include <algorithm>

#include "reference/grid.hpp"

namespace reference {

// `in` and `out` are of one size, with any number of channels. `a` is the weight of each new sample.
inline void iir_blur(grid<const float, 3> in, float a, grid<float, 3> out) {
  if (out.size() == 0) return;
  const int width = out.extent[0], height = out.extent[1];
  const auto step = [a](float state, float sample) { return (1 - a) * state + a * sample; };
  constexpr int band = 8;  // Rows scanned together, so that each need not wait for its own last result.

  for (int c = 0; c < out.extent[2]; ++c) {
    std::copy_n(&in(0, 0, c), width, &out(0, 0, c));
    for (int y = 1; y < height; ++y)
      for (int x = 0; x < width; ++x) out(x, y, c) = step(out(x, y - 1, c), in(x, y, c));
    for (int y = height - 2; y >= 0; --y)
      for (int x = 0; x < width; ++x) out(x, y, c) = step(out(x, y + 1, c), out(x, y, c));

    for (int top = 0; top < height; top += band) {
      const int bottom = std::min(top + band, height);
      for (int x = 1; x < width; ++x)
        for (int y = top; y < bottom; ++y) out(x, y, c) = step(out(x - 1, y, c), out(x, y, c));
      for (int x = width - 2; x >= 0; --x)
        for (int y = top; y < bottom; ++y) out(x, y, c) = step(out(x + 1, y, c), out(x, y, c));
    }
  }
}

}  // namespace reference
