// A 3 x 3 layer of a convolutional network, with a bias and a ReLU, over a batch of images whose channels come first.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void conv_layer(pleat::graph& g) {
  using namespace pleat;
  axis c{g, "c"}, x{g, "x"}, y{g, "y"}, n{g, "n"};
  input<float, 4> in{g, "in"}, filter{g, "filter"};
  input<float, 1> bias{g, "bias"};
  range k{g, "k", in.begin(0), in.end(0)}, i{g, "i", 0, 3}, j{g, "j", 0, 3};
  stage<float, 4> response{g, "response"}, out{g, "out"};

  response(c, x, y, n) = bias(c);
  response(c, x, y, n) += filter(c, k, i, j) * in(k, x + i, y + j, n);
  out(c, x, y, n) = max(response(c, x, y, n), 0);
  g.output(out);
}

}  // namespace gallery
