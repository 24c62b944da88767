// The only file that compiles the pipeline.
#include "smooth.hpp"

#include <pleat/dispatch.hpp>

constexpr void smoothing(pleat::graph& g) {
  const pleat::axis x{g, "x"}, y{g, "y"};
  const pleat::input<float, 2> in{g, "in"};
  const pleat::stage<float, 2> out{g, "out"};
  const pleat::stage<int, 0> lanes{g, "lanes"};
  out(x, y) = (in(x, y) + in(x + 1, y)) / 2;
  lanes() = g.target().lanes<float>();
  g.output(out, lanes);
}

int run_smoothing(pleat::view<const float, 2> in, pleat::view<float, 2> out) {
  int lanes = 0;
  pleat::pipeline<smoothing>(in, out, lanes);
  return lanes;
}

int smooth(pleat::view<const float, 2> in, pleat::view<float, 2> out) {
  return pleat::dispatch<run_smoothing>(in, out);
}
