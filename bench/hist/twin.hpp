// Histogram equalisation in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin hist(bool by_hand) {
  ImageParam in(UInt(8), 3, "in");
  Var x("x"), y("y"), c("c"), i("i"), io("io"), yi("yi");
  Func grey("grey"), bin("bin"), row_counts("row_counts"), counts("counts"), cumulative("cumulative");
  Func equalised("equalised"), out("out");

  grey(x, y) = luma(in, x, y);
  const Expr level = clamp(grey(x, y), 0.0f, 255.0f);
  bin(x, y) = u8(level);
  RDom column(0, in.width()), row(0, in.height()), next(1, 255);
  row_counts(i, y) = 0;
  row_counts(i32(bin(column, y)), y) += 1;
  counts(i) = 0;
  counts(i) += row_counts(i, row);
  cumulative(i) = counts(0);
  cumulative(next) = cumulative(next - 1) + counts(next);
  equalised(i) = clamp(cumulative(i) * (255.0f / (in.width() * in.height())), 0.0f, 255.0f);

  // The offsets of 128 in Cr and Cb cancel.
  const Expr e = equalised(i32(level));
  const Expr cr = 0.713f * (in(x, y, 0) - grey(x, y)), cb = 0.564f * (in(x, y, 2) - grey(x, y));
  const auto byte = [](const Expr& value) { return u8_sat(i32(value)); };
  out(x, y, c) = mux(c, {byte(e + 1.4f * cr), byte(e - 0.343f * cb - 0.711f * cr), byte(e + 1.765f * cb)});

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1536, 2560, 3});
    return whole;
  }

  // The scatter takes several rows in turn, so that an increment seldom waits for the one before.
  // Its bins are worked out beforehand, in vectors.
  constexpr int rows = 4, strip = 8;
  const int v = lanes<float>();
  Func stored = row_counts.in();
  stored.compute_root().split(y, y, yi, rows).parallel(y).vectorize(i, v);
  row_counts.compute_at(stored, y).vectorize(i, v);
  row_counts.update().reorder(y, column).unroll(y);
  bin.compute_at(stored, y).vectorize(x, 4 * v);
  counts.compute_root().vectorize(i, v);
  counts.update().split(i, io, i, 4 * v).reorder(i, row, io).vectorize(i).parallel(io);
  cumulative.compute_root().update().unscheduled();
  equalised.compute_root();
  start_at_zero(out.output_buffer());
  out.bound(c, 0, 3).reorder(c, x, y).unroll(c).parallel(y, strip).vectorize(x, 2 * v);
  return whole;
}

}  // namespace twins
