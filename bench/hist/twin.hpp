// Histogram equalisation in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin hist(bool by_hand) {
  ImageParam in(UInt(8), 3, "in");
  Var x("x"), y("y"), c("c"), i("i"), io("io"), yi("yi");
  Func grey("grey"), bin("bin"), row_counts("row_counts"), counts("counts"), cumulative("cumulative"), out("out");

  grey(x, y) = luma(in, x, y);
  bin(x, y) = i32(clamp(grey(x, y), 0.0f, 255.0f));
  RDom column(0, in.width()), row(0, in.height()), next(1, 255);
  row_counts(i, y) = 0;
  row_counts(bin(column, y), y) += 1;
  counts(i) = 0;
  counts(i) += row_counts(i, row);
  cumulative(i) = counts(0);
  cumulative(next) = cumulative(next - 1) + counts(next);

  const Expr e = clamp(cumulative(bin(x, y)) * (255.0f / (in.width() * in.height())), 0.0f, 255.0f);
  const Expr cr = 0.713f * (in(x, y, 0) - grey(x, y)) + 128, cb = 0.564f * (in(x, y, 2) - grey(x, y)) + 128;
  const Expr red = e + 1.4f * (cr - 128), blue = e + 1.765f * (cb - 128);
  const Expr green = e - 0.343f * (cb - 128) - 0.711f * (cr - 128);
  out(x, y, c) = u8(clamp(mux(c, {red, green, blue}), 0.0f, 255.0f));

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1536, 2560, 3});
    return whole;
  }

  // The scatter takes several rows in turn, so that an increment seldom waits for the one before.
  constexpr int rows = 4, strip = 8;
  const int v = lanes<float>();
  Func stored = row_counts.in();
  stored.compute_root().split(y, y, yi, rows).parallel(y).vectorize(i, v);
  row_counts.compute_at(stored, y).vectorize(i, v);
  row_counts.update().reorder(y, column).unroll(y);
  grey.clone_in(bin.clone_in(row_counts)).compute_at(stored, y).vectorize(x, v);
  counts.compute_root().vectorize(i, v);
  counts.update().split(i, io, i, 4 * v).reorder(i, row, io).vectorize(i).parallel(io);
  cumulative.compute_root().update().unscheduled();
  start_at_zero(out.output_buffer());
  out.bound(c, 0, 3).reorder(c, x, y).unroll(c).parallel(y, strip).vectorize(x, 4 * v);
  return whole;
}

}  // namespace twins
