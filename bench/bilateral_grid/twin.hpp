// The bilateral grid in Halide, for sizes that are whole cells.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin bilateral_grid(bool by_hand) {
  constexpr int cell = 8;
  ImageParam in(Float(32), 2, "in");
  Param<float> r("r");
  Var x("x"), y("y"), z("z"), c("c"), yi("yi");
  Func sums("sums"), along_z("along_z"), along_x("along_x"), along_y("along_y"), in_plane("in_plane"), out("out");

  RDom pixel(0, cell, 0, cell);
  const Expr p = clamp(clamped(in)(cell * x + pixel.x - cell / 2, cell * y + pixel.y - cell / 2), 0.0f, 1.0f);
  sums(x, y, z, c) = 0.0f;
  sums(x, y, i32(p * (1 / r) + 0.5f), c) += mux(c, {p, 1.0f});

  const auto binomial = [](auto tap) { return tap(-2) + 4 * tap(-1) + 6 * tap(0) + 4 * tap(1) + tap(2); };
  along_z(x, y, z, c) = binomial([&](int i) { return sums(x, y, z + i, c); });
  along_x(x, y, z, c) = binomial([&](int i) { return along_z(x + i, y, z, c); });
  along_y(x, y, z, c) = binomial([&](int i) { return along_x(x, y + i, z, c); });

  const Expr level = clamp(in(x, y), 0.0f, 1.0f) * (1 / r), cx = x / cell, cy = y / cell, cz = i32(level);
  const Expr tx = f32(x % cell) * (1.0f / cell), ty = f32(y % cell) * (1.0f / cell);
  const auto in_row = [&](int j) {
    return lerp(along_y(cx, cy + j, cz + z, c), along_y(cx + 1, cy + j, cz + z, c), tx);
  };
  in_plane(x, y, z, c) = lerp(in_row(0), in_row(1), ty);
  const auto sample = [&](int channel) {
    return lerp(in_plane(x, y, 0, channel), in_plane(x, y, 1, channel), level - cz);
  };
  out(x, y) = sample(0) / sample(1);

  twin whole{{in, r}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560}), fix_size(out, {1536, 2560}), r.set_estimate(0.1f);
    return whole;
  }

  // With c and z stored fastest, one dense load fetches the four values that a pixel needs from a corner of its cell.
  // That takes half the time of sixteen gathers along x.
  const int v = lanes<float>();
  start_at_zero(out.output_buffer());
  out.align_bounds(x, cell)
      .align_bounds(y, cell)
      .split(y, y, yi, cell)
      .vectorize(x, cell)
      .reorder(yi, x, y)
      .parallel(y);
  in_plane.compute_at(out, x).reorder_storage(c, z, x, y).reorder(c, z, x, y).bound(c, 0, 2).bound(z, 0, 2);
  in_plane.vectorize(c).vectorize(z).unroll(x);
  along_y.compute_at(out, y).store_in(MemoryType::Stack).reorder_storage(c, z, x, y).bound_storage(c, 2);
  along_x.compute_root().parallel(y);
  along_z.compute_at(along_x, y);
  for (Func f : {along_z, along_x, along_y}) f.reorder(c, x, z, y).vectorize(x, v).unroll(c);
  // Successive pixels go to different cells, so that an addition seldom waits for the one before.
  sums.compute_at(along_x, y).reorder_storage(c, x, z, y).bound(c, 0, 2).vectorize(x, v);
  sums.update().reorder(c, x, pixel.x, pixel.y, y).vectorize(c);
  return whole;
}

}  // namespace twins
