// The gallery's multigrid in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline Func v_cycle(Func u, const Func& f, int levels) {
  Var x("x"), y("y");
  const auto defect = [&] { return f(x, y) + u(x - 1, y) + u(x + 1, y) + u(x, y - 1) + u(x, y + 1) - 4 * u(x, y); };
  const auto smooth = [&] {
    for (int sweep = 0; sweep < 2; ++sweep) u = lambda(x, y, u(x, y) + 0.2f * defect());
  };

  smooth();
  if (levels == 1) return u;
  const Func r = lambda(x, y, defect());
  const Func coarse = lambda(x, y, sum_of(0, 4, [&](int i) { return r(2 * x + i % 2, 2 * y + i / 2); }));
  u = lambda(x, y, u(x, y) + v_cycle(lambda(x, y, 0.2f * coarse(x, y)), coarse, levels - 1)(x / 2, y / 2));
  smooth();
  return u;
}

inline twin multigrid(bool /*by_hand*/) {
  using BoundaryConditions::constant_exterior;
  ImageParam guess(Float(32), 2, "guess"), source(Float(32), 2, "source");
  const Func out = v_cycle(constant_exterior(guess, 0.0f), constant_exterior(source, 0.0f), 3);
  fix_size(guess, {1536, 2560}), fix_size(source, {1536, 2560}), fix_size(out, {1536, 2560});
  return {{guess, source}, out};
}

}  // namespace twins
