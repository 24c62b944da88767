// The README's 3 x 3 blur with a gain, as one plain loop nest that allocates nothing.
#pragma once

#include "reference/grid.hpp"

namespace reference {

// `in` and `out` are of one size.
inline void readme_blur(grid<const float, 2> in, float gain, grid<float, 2> out) {
  for (int y = 0; y < out.extent[1]; ++y)
    for (int x = 0; x < out.extent[0]; ++x) {
      const int left = in.clamp(0, x - 1), right = in.clamp(0, x + 1);
      const auto across = [&](int row) { return (in(left, row) + in(x, row) + in(right, row)) / 3; };
      out(x, y) = gain * (across(in.clamp(1, y - 1)) + across(y) + across(in.clamp(1, y + 1))) / 3;
    }
}

}  // namespace reference
