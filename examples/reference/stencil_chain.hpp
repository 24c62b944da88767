// A chain of 5 x 5 stencils in wrapping 16-bit arithmetic, as plain loops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "reference/grid.hpp"

namespace reference {

// `in` and `out` are of one size. Only the input is clamped, so each stage is 2 pixels wider all round than the next.
template <int Stages = 32> void stencil_chain(grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out) {
  if (out.size() == 0) return;
  const auto [width, height] = out.extent;
  constexpr int reach = 2 * Stages;
  array<std::uint16_t, 2> f({width + 2 * reach, height + 2 * reach}, {-reach, -reach}), next(f.extent, f.origin);
  for (int y = 0; y < height; ++y) std::copy_n(&in(0, y), width, &f(0, y));
  repeat_edges(f, width, height);

  for (int margin = reach - 2; margin >= 0; margin -= 2) {
    for (int y = -margin; y < height + margin; ++y)
      for (int x = -margin; x < width + margin; ++x) {
        std::uint16_t sum = 0;
        for (int j = -2; j <= 2; ++j)
          for (int i = -2; i <= 2; ++i) sum += (i + 3) * (j + 3) * f(x + i, y + j);
        next(x, y) = sum;
      }
    std::swap(f, next);
  }
  for (int y = 0; y < height; ++y) std::copy_n(&f(0, y), width, &out(0, y));
}

}  // namespace reference
