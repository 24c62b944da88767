// A lattice-Boltzmann step, a row at a time.
#pragma once

#include "tabulate.hpp"

namespace reference {

inline void lattice_boltzmann(grid<const float, 3> now, float rate, grid<float, 3> next) {
  const int width = now.extent[0], height = now.extent[1];
  const array<float, 2> f({width, 9}), moments({width, 3});
  for (int y = 0; y < height; ++y) {
    for (int i = 0; i < 9; ++i) {
      const float* const row = &now(0, (y + 1 - i / 3 + height) % height, i);
      std::rotate_copy(row, row + (width + 1 - i % 3) % width, row + width, &f(0, i));
    }
    const auto moment = [&](int m, auto value) { tabulate(grid<float, 2>{&moments(0, m), {width, 1}}, value); };
    moment(0, [&](int x, int) {
      return f(x, 0) + f(x, 1) + f(x, 2) + f(x, 3) + f(x, 4) + f(x, 5) + f(x, 6) + f(x, 7) + f(x, 8);
    });
    moment(1, [&](int x, int) { return (f(x, 2) + f(x, 5) + f(x, 8) - f(x, 0) - f(x, 3) - f(x, 6)) / moments(x, 0); });
    moment(2, [&](int x, int) { return (f(x, 6) + f(x, 7) + f(x, 8) - f(x, 0) - f(x, 1) - f(x, 2)) / moments(x, 0); });
    for (int i = 0; i < 9; ++i) {
      const int dx = i % 3 - 1, dy = i / 3 - 1;
      const float weight = (dx == 0 ? 4.0f : 1.0f) * (dy == 0 ? 4.0f : 1.0f) / 36;
      tabulate(grid<float, 2>{&next(0, y, i), {width, 1}}, [&](int x, int) {
        const float u = moments(x, 1), v = moments(x, 2), along = dx * u + dy * v;
        const float at_rest = weight * moments(x, 0) * (1 - 1.5f * (u * u + v * v) + along * (3 + 4.5f * along));
        return f(x, i) + rate * (at_rest - f(x, i));
      });
    }
  }
}

}  // namespace reference
