// A matrix product, with the first index fastest.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void matmul(pleat::graph& g) {
  using namespace pleat;
  axis i{g, "i"}, j{g, "j"}, panel{g, "panel"};
  input<float, 2> a{g, "a"}, b{g, "b"};
  range k{g, "k", a.begin(1), a.end(1)};
  stage<float, 2> packed{g, "packed"}, c{g, "c"};

  packed(i, j) = a(i, j);
  c(i, j) = sum(k, packed(i, k) * b(k, j));
  g.output(c);

  if (g.target().is_gpu()) {
    c.vectorize(i).unroll(j, 4).gpu_tile(i, j, 16, 16);
    return;
  }
  // A tile of c stays in registers, and a panel of a, copied to be contiguous, in the cache.
  const int lanes = g.target().lanes<float>(), height = (lanes >= 16 ? 4 : 2) * lanes;
  axis row{g, "row"};
  c.split(i, panel, row, height).reorder(row, j, panel).vectorize(row, height).unroll(j, 6).parallel(panel);
  packed.compute_at(c, panel);
}

}  // namespace gallery
