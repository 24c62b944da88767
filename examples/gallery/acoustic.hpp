// One step of a sound wave in a cube, of eighth order in space. Speeds are in cells for each step.
#pragma once

#include <numbers>

#include <pleat/pleat.hpp>

namespace gallery {

// The source is in the middle of one plane, and receivers fill another.
template <int Size, int SourceDepth, int ReceiverDepth> struct acoustic {
  static constexpr int layer = SourceDepth - 1;

  // Returns what the receivers hear.
  static constexpr pleat::stage<float, 2> step(pleat::graph& g) {
    using namespace pleat;
    const axis x{g, "x"}, y{g, "y"}, z{g, "z"};
    const input<float, 3> now{g, "now"}, before{g, "before"}, speed{g, "speed"}, damping{g, "damping"};
    const stage<float, 3> next{g, "next"};
    const stage<float, 2> heard{g, "heard"};

    constexpr float weights[] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};
    const auto u = edge_constant(now, 0);
    expr<float> curvature = 3 * weights[0] * now(x, y, z);
    for (int k = 1; k <= 4; ++k) {
      const auto ring =
          u(x - k, y, z) + u(x + k, y, z) + u(x, y - k, z) + u(x, y + k, z) + u(x, y, z - k) + u(x, y, z + k);
      curvature += weights[k] * ring;
    }
    const auto c = speed(x, y, z), d = damping(x, y, z);
    next(x, y, z) = (2 * now(x, y, z) - (1 - d) * before(x, y, z) + c * c * curvature) / (1 + d);

    const auto phase = 0.05f * std::numbers::pi_v<float> * cast<float>(g.step() - 20);
    next(Size / 2, Size / 2, SourceDepth) += (1 - 2 * phase * phase) * exp(-phase * phase);
    heard(x, y) = next(x, y, ReceiverDepth);

    g.carry(now, next);
    g.carry(before, now);
    return heard;
  }

  static constexpr void definition(pleat::graph& g) { g.output_each_step(step(g)); }

  // These two fill any part of the cube. A layer round it damps what would be reflected.
  static void fill_damping(pleat::view<float, 3> damping) {
    fill(damping, [](int x, int y, int z) {
      const int from_outside = std::min({x, y, z, Size - 1 - x, Size - 1 - y, Size - 1 - z});
      const float depth = static_cast<float>(std::max(layer - from_outside, 0)) / layer;
      return 0.15f * depth * depth;
    });
  }

  // Even rock, with a round pocket that is faster by `excess`.
  static void fill_rock(pleat::view<float, 3> speed, float excess, int pocket_depth) {
    fill(speed, [&](int x, int y, int z) {
      const double distance = std::hypot(x - 0.5 * Size - 3, y - 0.5 * Size, z - pocket_depth);
      return 0.35f + excess * static_cast<float>(std::exp(-distance * distance / 24));
    });
  }

 private:
  static void fill(pleat::view<float, 3> part, const auto& value_at) {
    for (int z = part.begin(2); z < part.end(2); ++z)
      for (int y = part.begin(1); y < part.end(1); ++y)
        for (int x = part.begin(0); x < part.end(0); ++x) part(x, y, z) = value_at(x, y, z);
  }
};

}  // namespace gallery
