// Lucas and Kanade's optical flow, stage by stage.
#pragma once

#include "tabulate.hpp"

namespace reference {

inline void optical_flow(grid<const float, 2> first, grid<const float, 2> second, grid<float, 3> flow) {
  const auto a = with_edges_repeated(first, 3), b = with_edges_repeated(second, 3);
  const auto across = tabulated(first, 2, [&](int x, int y) { return 0.5f * (a(x + 1, y) - a(x - 1, y)); });
  const auto down = tabulated(first, 2, [&](int x, int y) { return 0.5f * (a(x, y + 1) - a(x, y - 1)); });
  const auto change = tabulated(first, 2, [&](int x, int y) { return b(x, y) - a(x, y); });

  const auto window_sum = [&](grid<const float, 2> f, grid<const float, 2> h) {
    array<float, 2> columns({first.extent[0] + 4, first.extent[1]}, {-2, 0});
    const auto five = [](auto at) { return at(-2) + at(-1) + at(0) + at(1) + at(2); };
    tabulate(columns, [&](int x, int y) { return five([&](int j) { return f(x, y + j) * h(x, y + j); }); });
    return tabulated(first, 0, [&](int x, int y) { return five([&](int i) { return columns(x + i, y); }); });
  };
  const auto xx = window_sum(across, across), yy = window_sum(down, down), xy = window_sum(across, down);
  const auto xt = window_sum(across, change), yt = window_sum(down, change);
  const auto solve = [&](int c, const auto& other, const auto& own_change, const auto& other_change) {
    tabulate(plane_of(flow, c), [&](int x, int y) {
      return (xy(x, y) * other_change(x, y) - other(x, y) * own_change(x, y)) /
             (xx(x, y) * yy(x, y) - xy(x, y) * xy(x, y) + 0.001f);
    });
  };
  solve(0, yy, xt, yt);
  solve(1, xx, yt, xt);
}

}  // namespace reference
