// Lucas and Kanade's optical flow between two frames: plane 0 is the motion along x, and plane 1 along y.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void optical_flow(pleat::graph& g) {
  using namespace pleat;
  using plane = stage<float, 2>;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  range r{g, "r", -2, 3};
  input<float, 2> first{g, "first"}, second{g, "second"};
  plane across{g, "across"}, down{g, "down"}, change{g, "change"};
  stage<float, 3> flow{g, "flow"};

  auto a = edge_clamp(first), b = edge_clamp(second);
  across(x, y) = 0.5f * (a(x + 1, y) - a(x - 1, y));
  down(x, y) = 0.5f * (a(x, y + 1) - a(x, y - 1));
  change(x, y) = b(x, y) - a(x, y);

  const auto window_sum = [&](plane f, plane h) {
    plane product{g, "product"}, columns{g, "columns"}, window{g, "window"};
    product(x, y) = f(x, y) * h(x, y);
    columns(x, y) = sum(r, product(x, y + r));
    window(x, y) = sum(r, columns(x + r, y));
    return expr<float>(window(x, y));
  };
  const expr<float> xx = window_sum(across, across), yy = window_sum(down, down), xy = window_sum(across, down);
  const expr<float> xt = window_sum(across, change), yt = window_sum(down, change);
  flow(x, y, c) = select(c == 0, xy * yt - yy * xt, xy * xt - xx * yt) / (xx * yy - xy * xy + 0.001f);
  g.output(flow);
}

}  // namespace gallery
