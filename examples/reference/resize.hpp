// A cubic resize, along y and then x.
#pragma once

#include <cmath>

#include "tabulate.hpp"

namespace reference {

inline void resize(grid<const float, 3> in, float pitch, grid<float, 3> out) {
  const int longest = std::max(out.extent[0], out.extent[1]);
  const array<int, 2> below({longest, 1});
  const array<float, 2> weights({longest, 4}, {0, -1}), columns({in.extent[0], out.extent[1]});
  tabulate(below, [&](int x, int) { return std::floor(pitch * x); });
  tabulate(weights, [&](int x, int tap) {
    const float t = std::abs(pitch * x - (below(x, 0) + tap));
    return t < 1 ? (1.5f * t - 2.5f) * t * t + 1 : ((2.5f - 0.5f * t) * t - 4) * t + 2;
  });
  const auto filtered = [&](int v, int d, auto at) {
    const auto term = [&](int tap) { return weights(v, tap) * at(in.clamp(d, below(v, 0) + tap)); };
    return term(-1) + term(0) + term(1) + term(2);
  };
  for (int c = 0; c < out.extent[2]; ++c) {
    tabulate(columns, [&](int x, int y) { return filtered(y, 1, [&](int j) { return in(x, j, c); }); });
    tabulate(plane_of(out, c), [&](int x, int y) { return filtered(x, 0, [&](int i) { return columns(i, y); }); });
  }
}

}  // namespace reference
