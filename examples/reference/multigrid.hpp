// A V-cycle of three levels, stage by stage. Each stage is computed wherever its operands reach.
#pragma once

#include "tabulate.hpp"

namespace reference {

namespace poisson {

using field = array<float, 2>;

inline field cycle(field u, grid<const float, 2> f, int levels) {
  const auto defect = [&](int x, int y) {
    return f(x, y) + u(x - 1, y) + u(x + 1, y) + u(x, y - 1) + u(x, y + 1) - 4 * u(x, y);
  };
  const auto smooth = [&] {
    for (int sweep = 0; sweep < 2; ++sweep)
      u = tabulated(u, -1, [&](int x, int y) { return u(x, y) + 0.2f * defect(x, y); });
  };

  smooth();
  if (levels == 1) return u;
  const field r = tabulated(u, -1, defect);
  const std::array<int, 2> first{(r.begin(0) + 1) >> 1, (r.begin(1) + 1) >> 1};
  const field coarse({(r.end(0) >> 1) - first[0], (r.end(1) >> 1) - first[1]}, first);
  tabulate(coarse, [&](int x, int y) {
    return r(2 * x, 2 * y) + r(2 * x + 1, 2 * y) + r(2 * x, 2 * y + 1) + r(2 * x + 1, 2 * y + 1);
  });
  const field error =
      cycle(tabulated(coarse, 0, [&](int x, int y) { return 0.2f * coarse(x, y); }), coarse, levels - 1);
  field corrected({2 * error.extent[0], 2 * error.extent[1]}, {2 * error.origin[0], 2 * error.origin[1]});
  tabulate(corrected, [&](int x, int y) { return u(x, y) + error(x >> 1, y >> 1); });
  u = std::move(corrected);
  smooth();
  return u;
}

}  // namespace poisson

inline void multigrid(grid<const float, 2> guess, grid<const float, 2> source, grid<float, 2> out) {
  const auto padded = [](grid<const float, 2> in) {
    auto all = tabulated(in, 32, [](int, int) { return 0; });
    for (int y = 0; y < in.extent[1]; ++y) std::copy_n(&in(0, y), in.extent[0], &all(0, y));
    return all;
  };
  const poisson::field u = poisson::cycle(padded(guess), padded(source), 3);
  tabulate(out, [&](int x, int y) { return u(x, y); });
}

}  // namespace reference
