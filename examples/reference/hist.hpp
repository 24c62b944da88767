// Histogram equalisation of an image's luma, as plain loops.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "reference/colour.hpp"
#include "reference/grid.hpp"

namespace reference {

// `in` and `out` are RGB images of one size.
inline void hist(grid<const std::uint8_t, 3> in, grid<std::uint8_t, 3> out) {
  if (out.size() == 0) return;
  const int width = out.extent[0], height = out.extent[1];
  const auto to_byte = [](float v) { return std::clamp(static_cast<int>(v), 0, 255); };

  const array<float, 1> grey({width}), equalised({width});
  std::array<std::int64_t, 256> counts{};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) grey(x) = luma(in, x, y);
    for (int x = 0; x < width; ++x) ++counts[to_byte(grey(x))];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());

  const float scale = 255.0f / (static_cast<float>(width) * height);
  std::array<float, 256> levels{};
  for (int bin = 0; bin < 256; ++bin) levels[bin] = std::min(static_cast<float>(counts[bin]) * scale, 255.0f);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) grey(x) = luma(in, x, y);
    for (int x = 0; x < width; ++x) equalised(x) = levels[to_byte(grey(x))];
    for (int c = 0; c < 3; ++c) {
      constexpr float per_cr[] = {1.4f, -0.711f, 0}, per_cb[] = {0, -0.343f, 1.765f};
      // A byte written may alias anything, a grid's own fields included, so only pointers let this loop vectorise.
      const std::uint8_t *red = &in(0, y, 0), *blue = &in(0, y, 2);
      std::uint8_t* row = &out(0, y, c);
      for (int x = 0; x < width; ++x) {
        const float cr = 0.713f * (red[x] - grey(x)), cb = 0.564f * (blue[x] - grey(x));  // Less their offset of 128.
        row[x] = to_byte(equalised(x) + per_cb[c] * cb + per_cr[c] * cr);
      }
    }
  }
}

}  // namespace reference
