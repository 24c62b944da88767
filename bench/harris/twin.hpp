// The Harris corner response in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin harris(bool by_hand) {
  ImageParam in(Float(32), 3, "in");
  Var x("x"), y("y"), yo("yo"), yi("yi");
  Func g("g"), ix("ix"), iy("iy"), xx("xx"), yy("yy"), xy("xy"), out("out");

  g(x, y) = luma(in, x, y);
  constexpr float side = 1.0f / 12, middle = 2.0f / 12;
  ix(x, y) = side * g(x + 1, y - 1) - side * g(x - 1, y - 1) + middle * g(x + 1, y) - middle * g(x - 1, y) +
             side * g(x + 1, y + 1) - side * g(x - 1, y + 1);
  iy(x, y) = side * g(x - 1, y + 1) - side * g(x - 1, y - 1) + middle * g(x, y + 1) - middle * g(x, y - 1) +
             side * g(x + 1, y + 1) - side * g(x + 1, y - 1);
  xx(x, y) = ix(x, y) * ix(x, y);
  yy(x, y) = iy(x, y) * iy(x, y);
  xy(x, y) = ix(x, y) * iy(x, y);
  const auto box_sum = [&](const Func& f) {
    const auto across = [&](int j) { return f(x - 1, y + j) + f(x, y + j) + f(x + 1, y + j); };
    return across(-1) + across(0) + across(1);
  };
  const Expr a = box_sum(xx), b = box_sum(yy), c = box_sum(xy);
  out(x, y) = a * b - c * c - 0.04f * (a + b) * (a + b);

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1530, 2554}, 3);
    return whole;
  }

  // Sliding 3 rows a step lets neighbouring box sums share their products.
  constexpr int strip = 48, step = 3;
  const int v = lanes<float>();
  out.split(y, yo, y, strip).split(y, y, yi, step).reorder(yi, x, y).vectorize(x, v).unroll(yi).parallel(yo);
  for (Func f : {g, ix, iy}) f.store_at(out, yo).compute_at(out, y).vectorize(x, v).align_storage(x, v);
  for (Func f : {ix, iy}) f.split(y, y, yi, step, TailStrategy::GuardWithIf).reorder(yi, x, y).unroll(yi);
  ix.compute_with(iy, x);
  return whole;
}

}  // namespace twins
