// The misfit of the gallery's wave, in doubles, for checking its gradient by central differences.
#pragma once

#include <cmath>
#include <numbers>

#include "tabulate.hpp"

namespace reference {

// `observed` is by receiver, then step.
inline double wave_misfit(grid<const double, 2> speed, grid<const float, 2> damping, grid<const float, 2> observed) {
  const auto at_rest = [&] { return tabulated<double>(speed, 1, [](int, int) { return 0; }); };
  array<double, 2> now = at_rest(), before = at_rest();
  const int size = speed.extent[0];
  double misfit = 0;
  for (int t = 0; t < observed.extent[1]; ++t) {
    for (int y = 0; y < size; ++y)
      for (int x = 0; x < size; ++x) {
        const double curvature = now(x - 1, y) + now(x + 1, y) + now(x, y - 1) + now(x, y + 1) - 4 * now(x, y);
        const double c = speed(x, y), d = damping(x, y);
        before(x, y) = (2 * now(x, y) - (1 - d) * before(x, y) + c * c * curvature) / (1 + d);
      }
    const double q = std::pow(0.02 * std::numbers::pi * (t - 60), 2);
    before(size / 2, size / 8) += (1 - 2 * q) * std::exp(-q) / (1.0 + damping(size / 2, size / 8));
    std::swap(now, before);
    for (int i = 0; i < observed.extent[0]; ++i)
      misfit += 0.5 * std::pow(now(size / 8 + 6 * i, size / 8 * 7) - observed(i, t), 2);
  }
  return misfit;
}

}  // namespace reference
