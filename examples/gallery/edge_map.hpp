// Thick edges of one plane: a blur, the size of its gradient, and a dilation. It reads three pixels beyond each side.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

// `Wide` holds 16 times any value of T.
template <class T, class Wide> constexpr void edge_map(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"};
  input<T, 2> in{g, "in"};
  stage<Wide, 2> rows{g, "rows"};
  stage<T, 2> smooth{g, "smooth"}, size{g, "size"}, widened{g, "widened"}, out{g, "out"};

  rows(x, y) = cast<Wide>(in(x - 1, y)) + 2 * cast<Wide>(in(x, y)) + cast<Wide>(in(x + 1, y));
  smooth(x, y) = cast<T>((rows(x, y - 1) + 2 * rows(x, y) + rows(x, y + 1)) / 16);
  size(x, y) = max(abs_diff(smooth(x + 1, y), smooth(x - 1, y)), abs_diff(smooth(x, y + 1), smooth(x, y - 1)));
  widened(x, y) = max(max(size(x - 1, y), size(x, y)), size(x + 1, y));
  out(x, y) = max(max(widened(x, y - 1), widened(x, y)), widened(x, y + 1));
  g.output(out);
}

}  // namespace gallery
