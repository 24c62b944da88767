// One step of the heat equation in Halide, for the benchmark's width only.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin heat(bool /*by_hand*/) {
  ImageParam field(Float(32), 3, "u");
  Var x("x"), y("y"), z("z");
  Func next("next");

  const Func u = BoundaryConditions::constant_exterior(field, 0.0f);
  const Expr neighbours =
      u(x - 1, y, z) + u(x + 1, y, z) + u(x, y - 1, z) + u(x, y + 1, z) + u(x, y, z - 1) + u(x, y, z + 1);
  next(x, y, z) = field(x, y, z) + 0.1f * (neighbours - 6 * field(x, y, z));

  // Slabs of whole planes stream better than tiles do. A fixed width resolves the ends of a row at compile time.
  constexpr int width = 256, slab = 16;
  for (OutputImageParam array : {OutputImageParam(field), next.output_buffer()}) {
    start_at_zero(array);
    array.dim(0).set_extent(width);
  }
  next.parallel(z, slab).vectorize(x, lanes<float>());
  return {{field}, next};
}

}  // namespace twins
