// The gallery's conv_layer in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin conv_layer(bool /*by_hand*/) {
  ImageParam in(Float(32), 4, "in"), filter(Float(32), 4, "filter"), bias(Float(32), 1, "bias");
  Var c("c"), x("x"), y("y"), n("n");
  const RDom r(0, 64, 0, 3, 0, 3);
  Func response = lambda(c, x, y, n, bias(c));
  response(c, x, y, n) += filter(c, r.x, r.y, r.z) * in(r.x, x + r.y, y + r.z, n);
  const Func out = lambda(c, x, y, n, max(response(c, x, y, n), 0));

  fix_size(in, {64, 102, 82, 4}), fix_size(filter, {64, 64, 3, 3}), fix_size(bias, {64});
  fix_size(out, {64, 100, 80, 4});
  return {{in, filter, bias}, out};
}

}  // namespace twins
