// The 3 x 3 box blur in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin blur(bool by_hand) {
  ImageParam in(UInt(16), 2, "in");
  Var x("x"), y("y"), yo("yo"), yi("yi");
  Func rows("rows"), out("out");

  rows(x, y) = (in(x, y) + in(x + 1, y) + in(x + 2, y)) / 3;
  out(x, y) = (rows(x, y) + rows(x, y + 1) + rows(x, y + 2)) / 3;

  twin whole{{in}, out};
  if (!by_hand) {
    fix_size(in, {2568, 1922}), fix_size(out, {2560, 1920});
    return whole;
  }

  // Nothing is stored: a vector's 8 output rows are made from 10 rows in registers. That beats a sliding window.
  constexpr int strip = 64, block = 8, v = 16;
  start_at_zero(out.output_buffer());
  out.split(y, yo, y, strip).split(y, y, yi, block).reorder(yi, x, y).vectorize(x, v).unroll(yi).parallel(yo);
  rows.compute_at(out, x).vectorize(x, v).unroll(y);
  return whole;
}

}  // namespace twins
