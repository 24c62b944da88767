// How badly an RGB image explains a blurred one, plus a penalty on its roughness. Descending this loss deblurs.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

inline constexpr int deblur_radius = 4;

// The kernel covers [-4, 5) each way.
constexpr void deblur(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  input<float, 3> guess{g, "guess"};
  input<float, 2> kernel{g, "kernel"};
  input<float, 3> seen{g, "seen"};
  range i{g, "i", -deblur_radius, deblur_radius + 1}, j{g, "j", -deblur_radius, deblur_radius + 1};
  stage<float, 3> residual{g, "residual"}, roughness{g, "roughness"};
  stage<double, 0> loss{g, "loss"};

  auto u = edge_clamp(guess);
  residual(x, y, c) = sum(i, j, kernel(i, j) * u(x - i, y - j, c)) - seen(x, y, c);
  const auto across = u(x + 1, y, c) - u(x, y, c), down = u(x, y + 1, c) - u(x, y, c);
  roughness(x, y, c) = sqrt(across * across + down * down + 0.0001f);

  const auto all = [&](int d) { return range{g, seen.begin(d), seen.end(d)}; };
  const range rx = all(0), ry = all(1), rc = all(2);
  const auto miss = residual(rx, ry, rc);
  loss() = sum<double>(rx, ry, rc, 0.5f * miss * miss + 0.0002f * roughness(rx, ry, rc));
  g.output(loss);
}

}  // namespace gallery
