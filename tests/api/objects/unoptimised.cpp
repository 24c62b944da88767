// Only its object file is tested. Without optimisation, g++ keeps every constant that belongs to one file alone.
#include <pleat/pleat.hpp>

static constexpr void ramp(pleat::graph& g) {
  const pleat::axis x{g};
  const pleat::stage<int, 1> out{g};
  out(x) = x;
  g.output(out);
}

void fill(pleat::view<int, 1> out) { pleat::pipeline<ramp>(out); }
