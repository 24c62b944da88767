// One V-cycle of three levels for Poisson's equation: 4 u - (the sum of its four neighbours) = f.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

namespace poisson {

using namespace pleat;
using field = stage<float, 2>;

constexpr field cycle(field u, field f, axis x, axis y, int levels) {
  const auto define = [&](const char* name, const expr<float>& value) {
    field made{f.graph(), name};
    made(x, y) = value;
    return made;
  };
  const auto defect = [&] { return f(x, y) + u(x - 1, y) + u(x + 1, y) + u(x, y - 1) + u(x, y + 1) - 4 * u(x, y); };
  const auto smooth = [&] {
    for (int sweep = 0; sweep < 2; ++sweep) u = define("smoothed", u(x, y) + 0.2f * defect());
  };

  smooth();
  if (levels == 1) return u;
  const field r = define("residual", defect());
  const field coarse =
      define("restricted", r(2 * x, 2 * y) + r(2 * x + 1, 2 * y) + r(2 * x, 2 * y + 1) + r(2 * x + 1, 2 * y + 1));
  const field error = cycle(define("first_guess", 0.2f * coarse(x, y)), coarse, x, y, levels - 1);
  u = define("corrected", u(x, y) + error(x / 2, y / 2));
  smooth();
  return u;
}

}  // namespace poisson

constexpr void multigrid(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> guess{g, "guess"}, source{g, "source"};
  g.output(poisson::cycle(edge_constant(guess, 0), edge_constant(source, 0), x, y, 3));
}

}  // namespace gallery
