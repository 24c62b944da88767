// A recursive blur of any radius at one cost: down and up the columns, transposed, and again.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

// Blurs f along y over [0, height), and transposes it.
constexpr pleat::stage<float, 3> blurred_columns(pleat::stage<float, 3> f, const pleat::expr<int>& height,
                                                 pleat::param<float> a) {
  using namespace pleat;
  graph& g = f.graph();
  axis x{g, "x"}, y{g, "y"}, c{g, "c"}, band{g, "band"};
  range r{g, "r", 1, height};
  stage<float, 3> scanned{g, "scanned"}, tile{g, "tile"}, transposed{g, "transposed"};

  const auto up = height - 1 - r;
  scanned(x, y, c) = f(x, y, c);
  scanned(x, r, c) = (1 - a) * scanned(x, r - 1, c) + a * f(x, r, c);
  scanned(x, up, c) = (1 - a) * scanned(x, up + 1, c) + a * scanned(x, up, c);
  tile(x, y, c) = scanned(x, y, c);
  transposed(x, y, c) = tile(y, x, c);

  if (g.target().is_gpu()) {
    // Through shared memory, a transpose both reads and writes whole rows.
    transposed.compute_root().unroll(y, 4).gpu_tile(x, y, 32, 8);
    tile.compute_at(transposed, x).unroll(y, 4);
    for (const int step : {0, 1}) scanned.update(step).unroll(r, 8).gpu_tile(x, 32);
    return transposed;
  }
  transposed.compute_root().split(y, band, y, 128).vectorize(x).parallel(band).parallel(c);
  scanned.compute_at(transposed, band);
  return transposed;
}

constexpr void iir_blur(pleat::graph& g) {
  pleat::input<float, 3> in{g, "in"};
  pleat::param<float> a{g, "a"};
  g.output(blurred_columns(blurred_columns(in, in.end(1), a), in.end(0), a));
}

}  // namespace gallery
