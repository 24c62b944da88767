// The recursive blur in Halide, for the benchmark's size only.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

// Blurs down the columns of `f`, then up them, and returns the result transposed.
inline Func iir_pass(const Func& f, int height, const Expr& a, bool by_hand) {
  Var x("x"), y("y"), c("c"), yo("yo"), xi("xi"), yi("yi"), task("task");
  Func scan, transposed;

  RDom down(1, height - 1);
  const Expr up = height - 1 - down;
  scan(x, y, c) = undef<float>();
  scan(x, 0, c) = f(x, 0, c);
  scan(x, down, c) = (1 - a) * scan(x, down - 1, c) + a * f(x, down, c);
  scan(x, up, c) = (1 - a) * scan(x, up + 1, c) + a * scan(x, up, c);
  transposed(x, y, c) = scan(y, x, c);
  if (!by_hand) return transposed;

  // A task scans a band of columns as one vector, and transposes it out in blocks held in registers.
  constexpr int band = 128, block = 8;
  transposed.compute_root().tile(x, y, xi, yi, block, block).vectorize(xi).unroll(yi);
  transposed.split(y, yo, y, band / block).fuse(yo, c, task).parallel(task);
  scan.in().compute_at(transposed, x).reorder_storage(y, x, c).vectorize(x).unroll(y);
  scan.compute_at(transposed, task);
  scan.update(0).vectorize(x);
  for (int sweep : {1, 2}) scan.update(sweep).reorder(x, down).vectorize(x);
  return transposed;
}

inline twin iir_blur(bool by_hand) {
  constexpr int width = 1536, height = 2560;
  ImageParam in(Float(32), 3, "in");
  Param<float> a("a");
  Func out = iir_pass(iir_pass(in, height, a, by_hand), width, a, by_hand);

  fix_size(in, {width, height, 3}), fix_size(out, {width, height, 3}), a.set_estimate(0.5f);
  return {{in, a}, out};
}

}  // namespace twins
