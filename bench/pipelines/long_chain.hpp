// A pipeline of many stored stages, each a different 3 x 3 stencil that also reads the input: a test of compile time.
#pragma once

#include <pleat/pleat.hpp>

namespace bench {

template <int Length> constexpr void long_chain(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};

  stage<float, 2> last = in;
  for (int n = 0; n < Length; ++n) {
    expr<float> total = in(x, y);
    for (int tap = 0; tap < 9; ++tap) total += (1.0f / (10 + 9 * n + tap)) * last(x + tap % 3 - 1, y + tap / 3 - 1);
    last = stage<float, 2>{g};
    last(x, y) = total;
    last.compute_root();
  }
  g.output(last);
}

}  // namespace bench
