// Thick edges, stage by stage.
#pragma once

#include "tabulate.hpp"

namespace reference {

template <class T, class Wide> void edge_map(grid<const T, 2> in, grid<T, 2> out) {
  const array<Wide, 2> rows({out.extent[0] + 4, out.extent[1] + 6}, {out.origin[0] - 2, out.origin[1] - 3});
  const array<T, 2> widened({out.extent[0], out.extent[1] + 2}, {out.origin[0], out.origin[1] - 1});
  const auto larger = [](T a, T b) { return a < b ? b : a; };
  const auto gap = [&](T a, T b) { return static_cast<T>(larger(a, b) - (a < b ? a : b)); };

  tabulate(rows, [=](int x, int y) { return in(x - 1, y) + 2 * in(x, y) + in(x + 1, y); });
  const auto smooth = tabulated<T>(out, 2, [f = grid<Wide, 2>(rows)](int x, int y) {
    return static_cast<Wide>(f(x, y - 1) + 2 * f(x, y) + f(x, y + 1)) / 16;
  });
  const auto size = tabulated<T>(out, 1, [&, f = grid<T, 2>(smooth)](int x, int y) {
    return larger(gap(f(x + 1, y), f(x - 1, y)), gap(f(x, y + 1), f(x, y - 1)));
  });
  tabulate(widened,
           [&, f = grid<T, 2>(size)](int x, int y) { return larger(larger(f(x - 1, y), f(x, y)), f(x + 1, y)); });
  tabulate(out,
           [&, f = grid<T, 2>(widened)](int x, int y) { return larger(larger(f(x, y - 1), f(x, y)), f(x, y + 1)); });
}

}  // namespace reference
