// What pleat::precompiled parses once. It also plans a small pipeline, so that the templates of the passes are
// instantiated once too.
#pragma once

#include "pleat.hpp"

namespace pleat::detail {

constexpr void first_pipeline(graph& g) {
  axis x{g};
  axis y{g};
  input<float, 2> in{g, "in"};
  stage<float, 2> squares{g};
  stage<float, 2> out{g};
  squares(x, y) = in(x, y) * in(x, y) + 1;
  out(x, y) = (squares(x, y - 1) - squares(x, y + 1)) / 2;
  g.output(out);
}

static_assert(plan_of<first_pipeline>.kernels.size() > 0);

}  // namespace pleat::detail
