// Steps that are taken a tile at a time give the bits of steps that are taken whole, and so do their gradients.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "waves.hpp"

using namespace waves;

TEST_CASE("tiles in time give the bits of whole steps") {
  for (const wave_case& each : cases) {
    CAPTURE(each.name);
    interpreted_steps wave(each);
    arrays expected = arrays_of_run();
    const arrays blank = expected;
    wave.run({step_count}, expected);
    CHECK(wave.forward_tiles() == 0);

    for (const int threads : {1, 2, 3}) {
      CAPTURE(threads);
      arrays given = blank;
      wave.cache_bytes = 6000;
      wave.run({step_count}, given, threads);
      CHECK(support::difference(given, expected) == "");
      CHECK((wave.forward_tiles() > 3 * step_count) == each.is_tiled);
    }
  }
}

TEST_CASE("tiles in time give the bits of a whole gradient") {
  for (const wave_case& each : cases) {
    CAPTURE(each.name);
    interpreted_steps wave(each, {0, 2});
    arrays expected = arrays_of_gradient();
    const arrays blank = expected;
    wave.run({step_count}, expected);

    for (const int threads : {1, 2}) {
      CAPTURE(threads);
      arrays given = blank;
      wave.cache_bytes = 10000;
      wave.run({.count = step_count, .memory = threads == 1 ? 0U : 20000U}, given, threads);
      CHECK(support::difference(given, expected) == "");
      if (&each == &cases[0]) CHECK(wave.backward_tiles() > step_count);
    }
  }
}

TEST_CASE("receivers read what the tiles have computed") {
  interpreted_steps wave(cases[0]);
  arrays given = inputs();
  given.insert(given.end(), {{element::f32, grid}, {element::f32, traces}});
  wave.cache_bytes = 6000;
  wave.run({step_count}, given);
  CHECK(wave.forward_tiles() > 3 * step_count);
  CHECK(wave.points("next") == width * height * step_count);
}

TEST_CASE("tiles give the gradient in a pulse that is shorter than the run") {
  interpreted_steps wave(short_pulse, {1});
  arrays expected = arrays_of_short_pulse();
  wave.run({step_count}, expected);

  arrays given = arrays_of_short_pulse();
  wave.cache_bytes = 3000;
  wave.run({step_count}, given);
  CHECK(support::difference(given, expected) == "");
  CHECK(wave.forward_tiles() > step_count);
}

TEST_CASE("a volume of several fields is tiled in two dimensions") {
  interpreted_steps flow([](graph& g) {
    const axis x{g}, y{g}, z{g};
    const input<int, 3> pressure{g, "pressure"}, velocity{g, "velocity"};
    const stage<int, 3> next_pressure{g}, next_velocity{g, "next"};
    const auto p = edge_clamp(pressure), v = edge_constant(velocity, 1);
    next_velocity(x, y, z) = v(x, y, z) + p(x, y + 1, z) - p(x, y, z + 1);
    next_pressure(x, y, z) = p(x, y, z) - next_velocity(x, y - 1, z) + next_velocity(x, y, z - 1) + g.step();
    g.carry(pressure, next_pressure);
    g.carry(velocity, next_velocity);
    g.output(next_pressure, next_velocity);
  });
  const array pressure(element::i32, box_of({{0, 2}, {0, 41}, {5, 50}}));
  const array velocity(element::i32, box_of({{0, 2}, {-1, 41}, {4, 50}}));
  const arrays blank{filled(pressure, 1, -9, 9), filled(velocity, 2, -9, 9), pressure, velocity};
  arrays expected = blank;
  flow.run({9}, expected);

  arrays given = blank;
  flow.cache_bytes = 18000;
  flow.run({9}, given, GENERATE(1, 2));
  CHECK(support::difference(given, expected) == "");
  CHECK(flow.forward_tiles() > 40);
}

TEST_CASE("a long line is tiled, though it is probed in thick slices") {
  interpreted_steps line([](graph& g) {
    const axis x{g};
    const input<int, 1> now{g, "now"};
    const stage<int, 1> next{g};
    const auto u = edge_symmetric(now);
    next(x) = u(x / 4 * 4 + 3 - x % 4) + 3 * u(x - 2);
    g.carry(now, next);
    g.output(next);
  });
  const array all(element::i32, box_of({{0, 2000}}));
  arrays expected{filled(all, 1, -9, 9), all};
  arrays given = expected;
  line.run({8}, expected);
  line.cache_bytes = 5000;
  line.run({8}, given);
  CHECK(support::difference(given, expected) == "");
  CHECK(line.forward_tiles() > 20);
}
