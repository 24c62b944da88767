// The gallery's resize in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin resize(bool /*by_hand*/) {
  ImageParam in(Float(32), 3, "in");
  Param<float> pitch("pitch");
  Var x("x"), y("y"), c("c"), tap("tap");
  const auto below = [&](const Var& v) { return i32(floor(pitch * v)); };
  const Expr t = abs(pitch * x - (below(x) + tap));
  const Func weights =
      lambda(x, tap, select(t < 1, (1.5f * t - 2.5f) * t * t + 1, ((2.5f - 0.5f * t) * t - 4) * t + 2));
  const Func edge = clamped(in);
  const Func columns = lambda(x, y, c, sum_of(-1, 3, [&](int j) { return weights(y, j) * edge(x, below(y) + j, c); }));
  const Func out = lambda(x, y, c, sum_of(-1, 3, [&](int i) { return weights(x, i) * columns(below(x) + i, y, c); }));

  fix_size(in, {1536, 2560, 3}), fix_size(out, {1228, 2048, 3}), pitch.set_estimate(1.25f);
  return {{in, pitch}, out};
}

}  // namespace twins
