// Resamples an image with a Catmull-Rom cubic. `pitch` is the distance between the output's pixels, in the input's.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void resize(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"}, tap{g, "tap"};
  range r{g, "r", -1, 3};
  input<float, 3> in{g, "in"};
  param<float> pitch{g, "pitch"};
  stage<float, 2> weights{g, "weights"};
  stage<float, 3> columns{g, "columns"}, out{g, "out"};

  const auto below = [&](axis v) { return cast<int>(floor(pitch * v)); };
  const auto t = abs(pitch * x - (below(x) + tap));
  weights(x, tap) = select(t < 1, (1.5f * t - 2.5f) * t * t + 1, ((2.5f - 0.5f * t) * t - 4) * t + 2);
  columns(x, y, c) = sum(r, weights(y, r) * edge_clamp(in)(x, below(y) + r, c));
  out(x, y, c) = sum(r, weights(x, r) * columns(below(x) + r, y, c));
  g.output(out);
}

}  // namespace gallery
