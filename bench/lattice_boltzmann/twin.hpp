// The gallery's lattice_boltzmann in Halide, for its autoschedulers.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin lattice_boltzmann(bool /*by_hand*/) {
  ImageParam now(Float(32), 3, "now");
  Param<float> rate("rate");
  Var x("x"), y("y"), q("q");
  const Func f = BoundaryConditions::repeat_image(now, {{0, 1024}, {0, 1024}});
  const auto arrived = [&](int i) { return f(x - (i % 3 - 1), y - (i / 3 - 1), i); };
  const Expr density = lambda(x, y, sum_of(0, 9, arrived))(x, y);
  const Expr across = lambda(x, y, sum_of(0, 9, [&](int i) { return (i % 3 - 1) * arrived(i); }) / density)(x, y);
  const Expr down = lambda(x, y, sum_of(0, 9, [&](int i) { return (i / 3 - 1) * arrived(i); }) / density)(x, y);

  std::vector<Expr> relaxed;
  for (int i = 0; i < 9; ++i) {
    const Expr along = (i % 3 - 1) * across + (i / 3 - 1) * down;
    const float weight = (i % 3 == 1 ? 4.0f : 1.0f) * (i / 3 == 1 ? 4.0f : 1.0f) / 36;
    const Expr at_rest = weight * density * (1 - 1.5f * (across * across + down * down) + along * (3 + 4.5f * along));
    relaxed.push_back(arrived(i) + rate * (at_rest - arrived(i)));
  }
  const Func next = lambda(x, y, q, mux(q, relaxed));

  fix_size(now, {1024, 1024, 9}), fix_size(next, {1024, 1024, 9}), rate.set_estimate(1.25f);
  return {{now, rate}, next};
}

}  // namespace twins
