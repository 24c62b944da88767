// The README's blur, which has no schedule.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void readme_blur(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  param<float> gain{g, "gain"};
  stage<float, 2> rows{g, "rows"}, out{g, "out"};

  auto edge = edge_clamp(in);
  rows(x, y) = (edge(x - 1, y) + edge(x, y) + edge(x + 1, y)) / 3;
  out(x, y) = gain * (rows(x, y - 1) + rows(x, y) + rows(x, y + 1)) / 3;
  g.output(out);
}

}  // namespace gallery
