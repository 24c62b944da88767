// The recursive blur in Halide, for the benchmark's size only.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

// Which is fastest depends on the processor. The last two are those that Halide's own application has had.
enum class transposition { through_registers, by_gathers, in_square_blocks };

// Blurs down the columns of `f`, then up them, and returns the result transposed.
inline Func iir_pass(const Func& f, int height, const Expr& a, bool by_hand, transposition how) {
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

  // A task scans a band of columns as one vector, and transposes it out in tiles.
  const int v = lanes<float>();
  transposed.compute_root();
  if (how == transposition::through_registers) {
    constexpr int block = 8;
    transposed.split(y, yo, y, 8 * v).tile(x, y, xi, yi, block, block).unroll(yi);
    scan.in().compute_at(transposed, x).reorder_storage(y, x, c).vectorize(x).unroll(y);
  } else {
    transposed.split(y, yo, y, 4 * v).tile(x, y, xi, yi, v, v).reorder(y, x);
    if (how == transposition::in_square_blocks) transposed.vectorize(yi);
  }
  transposed.vectorize(xi).fuse(yo, c, task).parallel(task);
  scan.compute_at(transposed, task);
  scan.update(0).vectorize(x);
  for (int sweep : {1, 2}) scan.update(sweep).reorder(x, down).vectorize(x);
  return transposed;
}

template <transposition How> twin iir_blur(bool by_hand) {
  constexpr int width = 1536, height = 2560;
  ImageParam in(Float(32), 3, "in");
  Param<float> a("a");
  Func out = iir_pass(iir_pass(in, height, a, by_hand, How), width, a, by_hand, How);

  fix_size(in, {width, height, 3}), fix_size(out, {width, height, 3}), a.set_estimate(0.5f);
  return {{in, a}, out};
}

}  // namespace twins
