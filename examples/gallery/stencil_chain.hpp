// A long chain of 5 x 5 stencils in wrapping 16-bit arithmetic.
#pragma once

#include <cstdint>

#include <pleat/pleat.hpp>

namespace gallery {

template <int Length> constexpr void stencil_chain_of(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<std::uint16_t, 2> in{g, "in"};

  stage<std::uint16_t, 2> links[Length + 1];
  links[0] = stage<std::uint16_t, 2>{g, "padded"};
  links[0](x, y) = edge_clamp(in)(x, y);
  for (int n = 1; n <= Length; ++n) {
    expr<std::uint16_t> total = 0;
    for (int j = -2; j <= 2; ++j)
      for (int i = -2; i <= 2; ++i) total += (i + 3) * (j + 3) * links[n - 1](x + i, y + j);
    links[n] = stage<std::uint16_t, 2>{g, "link"};
    links[n](x, y) = total;
  }
  g.output(links[Length]);

  if (g.target().is_gpu()) {
    for (const auto& f : links) f.compute_root().vectorize(x).unroll(y, 4).gpu_tile(x, y, 16, 8);
    return;
  }
  // Each link slides down the strips of the next one that is stored whole.
  constexpr int group = 11, rows = 4;
  for (int n = 0; n <= Length; ++n) {
    const int head = n + (Length - n) % group;
    if (n > 0) links[n].unroll(y, rows).vectorize(x, g.target().lanes<std::uint16_t>());
    if (n == head)
      links[n].compute_root().parallel(y);
    else
      links[n].store_root().compute_at(links[head], y);
  }
}

constexpr void stencil_chain(pleat::graph& g) { stencil_chain_of<32>(g); }

}  // namespace gallery
