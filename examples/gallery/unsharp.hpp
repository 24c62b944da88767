// An unsharp mask on the brightness of an RGB image, which must not be 0 anywhere.
// It keeps the weights of Halide's benchmark, which sum to 0.98. demo/sharpening.hpp is the one for photographs.
#pragma once

#include <numbers>

#include <pleat/pleat.hpp>

#include "luma.hpp"

namespace gallery {

constexpr void unsharp(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  input<float, 3> in{g, "in"};
  stage<float, 2> grey{g, "grey"}, columns{g, "columns"}, ratio{g, "ratio"};
  stage<float, 3> out{g, "out"};

  constexpr float sigma = 1.5f;
  const auto gaussian = [&](int i) {
    return exp(expr<float>(-i * i / (2 * sigma * sigma))) / (sigma * sqrt(expr<float>(2 * std::numbers::pi)));
  };
  const auto blurred = [&](stage<float, 2> f, int dx, int dy) {
    expr<float> total = gaussian(0) * f(x, y);
    for (int i = 1; i <= 3; ++i) total += gaussian(i) * (f(x - i * dx, y - i * dy) + f(x + i * dx, y + i * dy));
    return total;
  };

  auto edge = edge_clamp(in);
  grey(x, y) = luma(edge(x, y, 0), edge(x, y, 1), edge(x, y, 2));
  columns(x, y) = blurred(grey, 0, 1);
  ratio(x, y) = (2 * grey(x, y) - blurred(columns, 1, 0)) / grey(x, y);
  out(x, y, c) = ratio(x, y) * in(x, y, c);
  g.output(out);

  out.bound(c, 0, 3).reorder(c, x, y).unroll(c).vectorize(x);
  ratio.compute_inline();
  if (g.target().is_gpu()) {
    out.gpu_tile(x, y, 16, 16);
    grey.compute_at(out, x).vectorize(x);
    columns.compute_at(out, x).vectorize(x).unroll(y, 2);
    return;
  }
  out.parallel(y, 4);
  grey.store_root().compute_at(out, y);
  columns.compute_at(out, y).unroll(y, 2).vectorize(x);
}

}  // namespace gallery
