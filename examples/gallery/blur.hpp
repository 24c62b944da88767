// A 3 x 3 box blur of samples of up to 14 bits, as a sensor gives, so that three add up within 16 bits.
// The input is two pixels wider and taller than the output.
#pragma once

#include <cstdint>

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void blur(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<std::uint16_t, 2> in{g, "in"};
  stage<std::uint16_t, 2> rows{g, "rows"}, out{g, "out"};

  rows(x, y) = (in(x, y) + in(x + 1, y) + in(x + 2, y)) / 3;
  out(x, y) = (rows(x, y) + rows(x, y + 1) + rows(x, y + 2)) / 3;
  g.output(out);

  // Neighbouring rows of the output share those of `rows`, which never leave the registers.
  rows.compute_inline();
  if (g.target().is_gpu())
    out.vectorize(x).unroll(y, 4).gpu_tile(x, y, 32, 4);
  else
    out.unroll(y, 8).parallel(y, 4).vectorize(x);
}

}  // namespace gallery
