// An edge-preserving blur, through a coarse grid over position and brightness.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void bilateral_grid(pleat::graph& g) {
  using namespace pleat;
  constexpr int cell = 8;
  axis x{g, "x"}, y{g, "y"}, z{g, "z"}, c{g, "c"};
  range i{g, "i", 0, cell}, j{g, "j", 0, cell};
  input<float, 2> in{g, "in"};
  param<float> sigma{g, "sigma"};
  stage<float, 4> grid{g, "grid"}, along_z{g, "along_z"}, along_x{g, "along_x"}, along_y{g, "along_y"};
  stage<float, 2> samples{g, "samples"}, out{g, "out"};
  stage<int, 2> nearest{g, "nearest"};

  // Channel 0 adds up brightness, and channel 1 counts.
  samples(x, y) = clamp(edge_clamp(in)(x, y), 0, 1);
  nearest(x, y) = cast<int>(samples(x, y) * (1 / sigma) + 0.5f);
  const expr<int> u = cell * x + i - cell / 2, v = cell * y + j - cell / 2;
  grid(x, y, z, c) = 0;
  grid(x, y, nearest(u, v), c) += select(c == 0, samples(u, v), 1);

  const auto blurred = [&](stage<float, 4> f, int dx, int dy, int dz) {
    const auto at = [&](int k) { return f(x + k * dx, y + k * dy, z + k * dz, c); };
    return at(-2) + 4 * at(-1) + 6 * at(0) + 4 * at(1) + at(2);
  };
  along_z(x, y, z, c) = blurred(grid, 0, 0, 1);
  along_x(x, y, z, c) = blurred(along_z, 1, 0, 0);
  along_y(x, y, z, c) = blurred(along_x, 0, 1, 0);

  const auto height = clamp(in(x, y), 0, 1) * (1 / sigma);
  const auto level = cast<int>(height);
  const auto tx = cast<float>(x % cell) / cell, ty = cast<float>(y % cell) / cell;
  const auto interpolated = [&](int channel) {
    const auto at = [&](int dx, int dy, int dz) { return along_y(x / cell + dx, y / cell + dy, level + dz, channel); };
    const auto plane = [&](int dz) {
      return lerp(lerp(at(0, 0, dz), at(1, 0, dz), tx), lerp(at(0, 1, dz), at(1, 1, dz), tx), ty);
    };
    return lerp(plane(0), plane(1), height - level);
  };
  out(x, y) = interpolated(0) / interpolated(1);
  g.output(out);

  if (g.target().is_gpu()) {
    // A thread fills one column of the grid, so none needs atomics.
    along_z.compute_root().bound(c, 0, 2).reorder(c, z, x, y).unroll(c).gpu_tile(x, y, 16, 8);
    grid.compute_at(along_z, x).update(0).unroll(c);
    along_x.compute_root().gpu_tile(x, y, 32, 8);
    along_y.compute_root()
        .bound(c, 0, 2)
        .reorder_storage(c, x, y, z)
        .reorder(c, x, y, z)
        .unroll(c)
        .gpu_tile(x, y, 32, 8);
    out.unroll(y, 4).gpu_tile(x, y, 32, 8);
    samples.compute_inline();
    nearest.compute_inline();
    return;
  }
  out.parallel(y, cell).vectorize(x, g.target().lanes<float>());
  along_y.store_root()
      .compute_at(out, y)
      .bound(c, 0, 2)
      .reorder_storage(c, x, z, y)
      .reorder(c, x, z, y)
      .unroll(c)
      .vectorize(x);
  along_x.store_root().compute_at(out, y).reorder_storage(x, z, c, y);
  along_z.compute_at(out, y);
  grid.compute_at(out, y).update(0).reorder(c, x, i, j, y).unroll(c);  // Successive pixels go to different cells.
  samples.compute_at(grid, y);
  nearest.compute_at(grid, y);

  // For gradient<>, which recomputes the grid in much the same way.
  const auto blurred_grid = recomputed(along_y), sums = recomputed(grid);
  blurred_grid.compute_root().bound(c, 0, 2).reorder_storage(c, x, z, y);
  blurred_grid.reorder(c, x, z, y).unroll(c).vectorize(x).parallel(y);
  recomputed(along_x).store_root().compute_at(blurred_grid, y).reorder_storage(x, z, c, y);
  recomputed(along_z).compute_at(blurred_grid, y);
  sums.compute_at(blurred_grid, y).update(0).reorder(c, x, i, j, y).unroll(c);
}

}  // namespace gallery
