// One step of a lattice-Boltzmann fluid on a torus, with nine velocities: stream, then relax towards equilibrium.
#pragma once

#include <pleat/pleat.hpp>

namespace gallery {

constexpr void lattice_boltzmann(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, q{g, "q"};
  input<float, 3> now{g, "now"};
  param<float> rate{g, "rate"};
  stage<float, 2> density{g, "density"}, across{g, "across"}, down{g, "down"};
  stage<float, 3> next{g, "next"};

  // Population i moves by (i % 3 - 1, i / 3 - 1).
  auto f = edge_wrap(now);
  const auto arrived = [&](int i) { return f(x - (i % 3 - 1), y - (i / 3 - 1), i); };
  expr<float> mass = arrived(0);
  for (int i = 1; i < 9; ++i) mass += arrived(i);
  density(x, y) = mass;
  across(x, y) = (arrived(2) + arrived(5) + arrived(8) - arrived(0) - arrived(3) - arrived(6)) / density(x, y);
  down(x, y) = (arrived(6) + arrived(7) + arrived(8) - arrived(0) - arrived(1) - arrived(2)) / density(x, y);

  const auto relaxed = [&](int i) -> expr<float> {
    const auto along = (i % 3 - 1) * across(x, y) + (i / 3 - 1) * down(x, y);
    const auto speed_squared = across(x, y) * across(x, y) + down(x, y) * down(x, y);
    const float weight = (i % 3 == 1 ? 4.0f : 1.0f) * (i / 3 == 1 ? 4.0f : 1.0f) / 36;
    const auto at_rest = weight * density(x, y) * (1 - 1.5f * speed_squared + along * (3 + 4.5f * along));
    return arrived(i) + rate * (at_rest - arrived(i));
  };
  expr<float> chosen = relaxed(8);
  for (int i = 7; i >= 0; --i) chosen = select(q == i, relaxed(i), chosen);
  next(x, y, q) = chosen;
  g.output(next);
}

}  // namespace gallery
