// One step of a falling cloth. Each mass has damped springs to twelve others, and at rest neighbours are 1 apart.
#pragma once

#include <numbers>

#include <pleat/pleat.hpp>

namespace gallery {

struct cloth {
  static constexpr float dt = 0.005f, stiffness = 400, damping = 2, gravity = 1;
  static constexpr int springs[][2] = {{1, 0},  {-1, 0},  {0, 1}, {0, -1}, {1, 1}, {1, -1},
                                       {-1, 1}, {-1, -1}, {2, 0}, {-2, 0}, {0, 2}, {0, -2}};
  using point = pleat::vec<float, 3>;

  // Returns the masses' next places.
  static constexpr pleat::stage<point, 2> step(pleat::graph& g, const pleat::input<point, 2>& place) {
    using namespace pleat;
    const axis x{g, "x"}, y{g, "y"};
    const input<point, 2> velocity{g, "velocity"};
    const auto places = edge_clamp(place), velocities = edge_clamp(velocity);

    expr<point> force = point{0, 0, -gravity};
    for (const auto& [i, j] : springs) {
      const auto exists = x + i >= 0 && x + i < place.extent(0) && y + j >= 0 && y + j < place.extent(1);
      const auto span = select(exists, places(x + i, y + j) - place(x, y), point{1, 0, 0});
      const auto along = normalize(span);
      const float at_rest = i * j == 0 ? static_cast<float>(std::max({i, -i, j, -j})) : std::numbers::sqrt2_v<float>;
      const auto closing = dot(velocities(x + i, y + j) - velocity(x, y), along);
      force += select(exists, stiffness * (length(span) - at_rest) + damping * closing, 0) * along;
    }

    const stage<point, 2> next_place{g, "next_place"}, next_velocity{g, "next_velocity"};
    next_velocity(x, y) = velocity(x, y) + dt * force;
    next_place(x, y) = place(x, y) + dt * next_velocity(x, y);
    g.carry(place, next_place);
    g.carry(velocity, next_velocity);
    return next_place;
  }

  static constexpr void definition(pleat::graph& g) { g.output(step(g, {g, "place"})); }
};

}  // namespace gallery
