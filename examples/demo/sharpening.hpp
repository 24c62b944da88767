// The demo's unsharp mask. Unlike the gallery's, which keeps a benchmark's weights, it serves any photograph.
#pragma once

#include <pleat/pleat.hpp>

#include "gallery/luma.hpp"

namespace demo {

// Moves each pixel's brightness away from the mean of its surroundings, and keeps its hue. In that mean a neighbour
// counts by its distance and its opacity. So a flat area stays as it is, and a colour that cannot be seen has no
// effect.
constexpr void sharpening(pleat::graph& g) {
  using namespace pleat;
  using plane = stage<float, 2>;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  input<float, 3> in{g, "in"};
  input<float, 2> alpha{g, "alpha"};
  plane grey{g, "grey"}, shown{g, "shown"}, gain{g, "gain"};
  stage<float, 3> out{g, "out"};

  constexpr float sigma = 1.5f;
  constexpr int radius = 3;
  const auto filtered = [&](plane f, int dx, int dy) {
    expr<float> total = f(x, y);
    for (int i = 1; i <= radius; ++i) {
      const auto weight = exp(expr<float>(static_cast<float>(-i * i) / (2 * sigma * sigma)));
      total += weight * (f(x - i * dx, y - i * dy) + f(x + i * dx, y + i * dy));
    }
    return total;
  };
  const auto gaussian_sum = [&](plane f) {
    plane columns{g, "columns"};
    columns(x, y) = filtered(f, 0, 1);
    return filtered(columns, 1, 0);
  };

  auto colour = edge_clamp(in);
  auto opacity = edge_clamp(alpha);
  grey(x, y) = gallery::luma(colour(x, y, 0), colour(x, y, 1), colour(x, y, 2));
  shown(x, y) = opacity(x, y) * grey(x, y);
  const auto surroundings = gaussian_sum(shown) / gaussian_sum(opacity);

  constexpr float lift = 1.0f / 255;  // Keeps black from dividing by 0.
  gain(x, y) = select(opacity(x, y) > 0, (grey(x, y) - surroundings) / (grey(x, y) + lift), 0);
  out(x, y, c) = in(x, y, c) + gain(x, y) * (in(x, y, c) + lift);
  g.output(out);

  out.bound(c, 0, 3);
}

}  // namespace demo
