// A 3 x 3 box blur in 16 bits, as plain loops.
#pragma once

#include <cstdint>

#include "reference/grid.hpp"

namespace reference {

// `in` is at least 2 wider and 2 taller than `out`.
inline void blur(grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out) {
  const auto [width, height] = out.extent;
  const auto mean = [](int a, int b, int c) { return static_cast<std::uint16_t>(a + b + c) / 3; };
  const array<std::uint16_t, 2> rows({width, 3});  // The latest three.
  for (int y = 0; y < height + 2; ++y) {
    for (int x = 0; x < width; ++x) rows(x, y % 3) = mean(in(x, y), in(x + 1, y), in(x + 2, y));
    if (y < 2) continue;
    for (int x = 0; x < width; ++x) out(x, y - 2) = mean(rows(x, 0), rows(x, 1), rows(x, 2));
  }
}

}  // namespace reference
