// Non-local means: each pixel becomes the mean of its 7 x 7 neighbours, weighted by how alike their 5 x 5 patches are.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void nl_means(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, dx{g, "dx"}, dy{g, "dy"};
  range r{g, "r", -2, 3}, i{g, "i", -3, 4}, j{g, "j", -3, 4};
  input<float, 2> in{g, "in"};
  param<float> strictness{g, "strictness"};
  stage<float, 4> squares{g, "squares"}, columns{g, "columns"}, weights{g, "weights"};
  stage<float, 2> out{g, "out"};

  auto u = edge_clamp(in);
  const auto difference = u(x, y) - u(x + dx, y + dy);
  squares(x, y, dx, dy) = difference * difference;
  columns(x, y, dx, dy) = sum(r, squares(x, y + r, dx, dy));
  weights(x, y, dx, dy) = exp(-strictness * sum(r, columns(x + r, y, dx, dy)));
  out(x, y) = sum(i, j, weights(x, y, i, j) * u(x + i, y + j)) / sum(i, j, weights(x, y, i, j));
  g.output(out);
}

}  // namespace gallery
