// A pipeline of many stored stages, each a different 3 x 3 stencil that also reads the input: a test of compile time.
#pragma once

#include <pleat/pleat.hpp>

namespace bench {

// Stencils that differ only in their weights can share their code on the CPU. With forms of their own, which are
// orders of the taps and offsets into the input, the first 162 cannot.
enum class own { weights, weights_and_forms };

template <int Length, own Differences = own::weights> constexpr void long_chain(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};

  stage<float, 2> last = in;
  for (int n = 0; n < Length; ++n) {
    const int form = Differences == own::weights ? 0 : n, steps[] = {1, 2, 4, 5, 7, 8};
    expr<float> total = in(x + form / 54, y);
    for (int i = 0; i < 9; ++i) {
      const int tap = (form + i * steps[form / 9 % 6]) % 9;
      total += (1.0f / (10 + 9 * n + tap)) * last(x + tap % 3 - 1, y + tap / 3 - 1);
    }
    last = stage<float, 2>{g};
    last(x, y) = total;
    last.compute_root();
  }
  g.output(last);
}

}  // namespace bench
