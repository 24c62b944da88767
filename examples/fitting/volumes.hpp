// Arithmetic on whole volumes. As pipelines, it runs wherever the volumes are.
#pragma once

#include <pleat/pleat.hpp>

namespace fitting {

constexpr void moved(pleat::graph& g) {
  using namespace pleat;
  const axis x{g, "x"}, y{g, "y"}, z{g, "z"};
  const input<float, 3> from{g, "from"}, direction{g, "direction"};
  const param<float> distance{g, "distance"};
  const stage<float, 3> result{g, "result"};
  result(x, y, z) = from(x, y, z) + distance * direction(x, y, z);
  g.output(result);
}

constexpr void inner_product(pleat::graph& g) {
  using namespace pleat;
  const input<float, 3> a{g, "a"}, b{g, "b"};
  const range x{g, 0, a.end(0)}, y{g, 0, a.end(1)}, z{g, 0, a.end(2)};
  const stage<double, 0> total{g, "total"};
  total() = sum(x, y, z, cast<double>(a(x, y, z)) * cast<double>(b(x, y, z)));
  g.output(total);
}

constexpr void middle_plane(pleat::graph& g) {
  using namespace pleat;
  const axis x{g, "x"}, z{g, "z"};
  const input<float, 3> whole{g, "whole"};
  const stage<float, 2> plane{g, "plane"};
  plane(x, z) = whole(x, whole.extent(1) / 2, z);
  g.output(plane);
}

}  // namespace fitting
