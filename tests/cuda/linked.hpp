// A definition that both a .cu file and a .cpp file of one program use.
#pragma once

#include <pleat/pleat.hpp>

namespace linked {

constexpr void two_steps(pleat::graph& g) {
  pleat::axis x{g, "x"};
  pleat::input<float, 1> in{g, "in"};
  pleat::stage<float, 1> once{g, "once"}, twice{g, "twice"};
  auto edge = edge_clamp(in);
  once(x) = edge(x - 1) + edge(x + 1);
  twice(x) = once(x - 1) + once(x + 1);
  once.compute_root();
  g.output(twice);
}

void run_in_cpp_file(pleat::view<const float, 1> in, pleat::view<float, 1> out);

}  // namespace linked
