// The gallery's optical_flow in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin optical_flow(bool /*by_hand*/) {
  ImageParam first(Float(32), 2, "first"), second(Float(32), 2, "second");
  Var x("x"), y("y"), c("c");
  const Func a = clamped(first), b = clamped(second);
  const Func across = lambda(x, y, 0.5f * (a(x + 1, y) - a(x - 1, y)));
  const Func down = lambda(x, y, 0.5f * (a(x, y + 1) - a(x, y - 1))), change = lambda(x, y, b(x, y) - a(x, y));

  const auto window_sum = [&](const Func& f, const Func& h) -> Expr {
    const Func product = lambda(x, y, f(x, y) * h(x, y));
    const Func columns = lambda(x, y, sum_of(-2, 3, [&](int j) { return product(x, y + j); }));
    return lambda(x, y, sum_of(-2, 3, [&](int i) { return columns(x + i, y); }))(x, y);
  };
  const Expr xx = window_sum(across, across), yy = window_sum(down, down), xy = window_sum(across, down);
  const Expr xt = window_sum(across, change), yt = window_sum(down, change);
  const Func flow = lambda(x, y, c, mux(c, {xy * yt - yy * xt, xy * xt - xx * yt}) / (xx * yy - xy * xy + 0.001f));

  fix_size(first, {1536, 2560}), fix_size(second, {1536, 2560}), fix_size(flow, {1536, 2560, 2});
  return {{first, second}, flow};
}

}  // namespace twins
