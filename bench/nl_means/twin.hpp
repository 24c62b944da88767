// The gallery's nl_means in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin nl_means(bool /*by_hand*/) {
  ImageParam in(Float(32), 2, "in");
  Param<float> strictness("strictness");
  Var x("x"), y("y"), dx("dx"), dy("dy");
  const Func u = clamped(in);
  const Expr difference = u(x, y) - u(x + dx, y + dy);
  const Func squares = lambda(x, y, dx, dy, difference * difference);
  const Func columns = lambda(x, y, dx, dy, sum_of(-2, 3, [&](int j) { return squares(x, y + j, dx, dy); }));
  const Expr distance = sum_of(-2, 3, [&](int i) { return columns(x + i, y, dx, dy); });
  const Func weights = lambda(x, y, dx, dy, exp(-strictness * distance));
  const RDom r(-3, 7, -3, 7);
  Func total, weight;
  total(x, y) += weights(x, y, r.x, r.y) * u(x + r.x, y + r.y);
  weight(x, y) += weights(x, y, r.x, r.y);
  const Func out = lambda(x, y, total(x, y) / weight(x, y));

  fix_size(in, {768, 1280}), fix_size(out, {768, 1280}), strictness.set_estimate(4.0f);
  return {{in, strictness}, out};
}

}  // namespace twins
