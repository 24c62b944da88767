// The Harris corner response of an RGB image. It reads two pixels beyond the output on each side.
#pragma once

#include <pleat/pleat.hpp>

#include "luma.hpp"

namespace gallery {

constexpr void harris(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<float, 3> in{g, "in"};
  stage<float, 2> grey{g, "grey"}, across{g, "across"}, down{g, "down"}, out{g, "out"};

  constexpr float side = 1.0f / 12, middle = 2.0f / 12;
  grey(x, y) = luma(in(x, y, 0), in(x, y, 1), in(x, y, 2));
  across(x, y) = side * grey(x + 1, y - 1) - side * grey(x - 1, y - 1) + middle * grey(x + 1, y) -
                 middle * grey(x - 1, y) + side * grey(x + 1, y + 1) - side * grey(x - 1, y + 1);
  down(x, y) = side * grey(x - 1, y + 1) - side * grey(x - 1, y - 1) + middle * grey(x, y + 1) -
               middle * grey(x, y - 1) + side * grey(x + 1, y + 1) - side * grey(x + 1, y - 1);

  const auto window_sum = [&](stage<float, 2> f, stage<float, 2> h) {
    const auto row = [&](int j) {
      return f(x - 1, y + j) * h(x - 1, y + j) + f(x, y + j) * h(x, y + j) + f(x + 1, y + j) * h(x + 1, y + j);
    };
    return expr<float>(row(-1) + row(0) + row(1));
  };
  const expr<float> a = window_sum(across, across), b = window_sum(down, down), c = window_sum(across, down);
  out(x, y) = a * b - c * c - 0.04f * (a + b) * (a + b);
  g.output(out);

  if (g.target().is_gpu()) {
    out.vectorize(x).unroll(y, 4).gpu_tile(x, y, 16, 8);
    grey.compute_at(out, x).vectorize(x);
    for (const auto& f : {across, down}) f.compute_inline();
    return;
  }
  const int lanes = g.target().lanes<float>();
  out.unroll(y, 2).parallel(y, 14).vectorize(x, lanes);
  grey.store_root().compute_at(out, y).vectorize(x, lanes);
  // Scheduled alike and read alike, the two gradients share one loop.
  for (const auto& f : {across, down}) f.store_root().compute_at(out, y).unroll(y, 2).vectorize(x, lanes);
}

}  // namespace gallery
