// Non-local means, one offset at a time.
#pragma once

#include <cmath>

#include "tabulate.hpp"

namespace reference {

inline void nl_means(grid<const float, 2> in, float strictness, grid<float, 2> out) {
  const auto u = with_edges_repeated(in, 7);
  const auto zero = [](int, int) { return 0; };
  const auto five = [](auto at) { return at(-2) + at(-1) + at(0) + at(1) + at(2); };
  const auto total = tabulated(in, 0, zero), weight = tabulated(in, 0, zero);
  for (int dy = -3; dy <= 3; ++dy)
    for (int dx = -3; dx <= 3; ++dx) {
      const auto squares = tabulated(in, 4, [&](int x, int y) {
        const float difference = u(x, y) - u(x + dx, y + dy);
        return difference * difference;
      });
      const auto columns =
          tabulated(in, 2, [&](int x, int y) { return five([&](int j) { return squares(x, y + j); }); });
      for (int y = 0; y < in.extent[1]; ++y)
        for (int x = 0; x < in.extent[0]; ++x) {
          const float w = std::exp(-strictness * five([&](int i) { return columns(x + i, y); }));
          total(x, y) += w * u(x + dx, y + dy);
          weight(x, y) += w;
        }
    }
  tabulate(out, [&](int x, int y) { return total(x, y) / weight(x, y); });
}

}  // namespace reference
