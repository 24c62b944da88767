// The unsharp mask in Halide.
#pragma once

#include <cmath>
#include <numbers>

#include "pipelines/twin.hpp"

namespace twins {

inline twin unsharp(bool by_hand) {
  ImageParam in(Float(32), 3, "in");
  Var x("x"), y("y"), c("c"), yo("yo"), yi("yi");
  Func g("g"), columns("columns"), ratio("ratio"), out("out");

  const auto gaussian = [](auto tap) {
    constexpr double sigma = 1.5;
    const auto k = [](int i) {
      return static_cast<float>(std::exp(-i * i / (2 * sigma * sigma)) / (sigma * std::sqrt(2 * std::numbers::pi)));
    };
    Expr sum = k(0) * tap(0);
    for (int i = 1; i <= 3; ++i) sum += k(i) * (tap(-i) + tap(i));
    return sum;
  };
  g(x, y) = luma(clamped(in), x, y);
  columns(x, y) = gaussian([&](int j) { return g(x, y + j); });
  ratio(x, y) = (2 * g(x, y) - gaussian([&](int i) { return columns(x + i, y); })) / g(x, y);
  out(x, y, c) = ratio(x, y) * in(x, y, c);

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1536, 2560, 3});
    return whole;
  }

  // With the channels unrolled innermost, the ratio stays in a register and three streams are written at once.
  constexpr int strip = 128, step = 4;
  const int v = lanes<float>();
  start_at_zero(out.output_buffer());
  out.bound(c, 0, 3).split(y, yo, y, strip).split(y, y, yi, step).reorder(c, x, yi, y, yo);
  out.unroll(c).vectorize(x, v).parallel(yo);
  ratio.compute_at(out, x).vectorize(x, v);
  for (Func f : {g, columns}) f.compute_at(out, y).vectorize(x, v).align_storage(x, v);
  g.store_at(out, yo);
  // Rows that are made side by side share their loads.
  columns.hoist_storage(out, yo).split(y, y, yi, step).reorder(yi, x, y).unroll(yi);
  return whole;
}

}  // namespace twins
