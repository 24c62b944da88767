// The Harris corner response in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin harris(bool by_hand) {
  ImageParam in(Float(32), 3, "in");
  Var x("x"), y("y"), yo("yo"), yi("yi");
  Func g("g"), ix("ix"), iy("iy"), out("out");

  // The Sobel filters and the box sums are each written as two passes.
  g(x, y) = luma(in, x, y);
  const Func change = lambda(x, y, g(x + 1, y) - g(x - 1, y));
  const Func smooth = lambda(x, y, g(x - 1, y) + 2 * g(x, y) + g(x + 1, y));
  ix(x, y) = (change(x, y - 1) + 2 * change(x, y) + change(x, y + 1)) * (1.0f / 12);
  iy(x, y) = (smooth(x, y + 1) - smooth(x, y - 1)) * (1.0f / 12);
  const auto row_sum = [&](const Func& f, const Func& h) {
    return lambda(x, y, sum_of(-1, 2, [&](int i) { return f(x + i, y) * h(x + i, y); }));
  };
  const Func xx = row_sum(ix, ix), yy = row_sum(iy, iy), xy = row_sum(ix, iy);
  const auto box_sum = [&](const Func& rows) { return sum_of(-1, 2, [&](int j) { return rows(x, y + j); }); };
  const Expr a = box_sum(xx), b = box_sum(yy), c = box_sum(xy);
  out(x, y) = a * b - c * c - 0.04f * (a + b) * (a + b);

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1530, 2554}, 3);
    return whole;
  }

  // Sliding 3 rows a step lets neighbouring box sums share their rows.
  constexpr int strip = 48, step = 3;
  const int v = lanes<float>();
  out.split(y, yo, y, strip).split(y, y, yi, step).reorder(yi, x, y).vectorize(x, v).unroll(yi).parallel(yo);
  for (Func f : {g, ix, iy}) f.store_at(out, yo).compute_at(out, y).vectorize(x, v).align_storage(x, v);
  for (Func f : {ix, iy}) f.split(y, y, yi, step, TailStrategy::GuardWithIf).reorder(yi, x, y).unroll(yi);
  ix.compute_with(iy, x);
  for (Func f : {xx, yy, xy}) f.compute_at(out, x).vectorize(x).unroll(y);
  return whole;
}

}  // namespace twins
