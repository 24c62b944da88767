// Time steps across ranks give the bits of one process, however many a halo or a tile serves.
#include "ranks.hpp"
#include "spread.hpp"
#include "time/waves.hpp"

using namespace waves;
using support::choices, support::spread_arrays;

namespace {

enum class blocks { least_surface, random_grid, all_random, columns };

struct way {
  blocks kind;
  int halo_steps;
  int cache_bytes;
  int threads;
};

constexpr int no_tiles = 1 << 30;
constexpr way ways[] = {{blocks::least_surface, 1, no_tiles, 1}, {blocks::least_surface, 1, 1200, 1},
                        {blocks::least_surface, 1, 1200, 2},     {blocks::least_surface, 4, no_tiles, 1},
                        {blocks::random_grid, 3, no_tiles, 2},   {blocks::random_grid, 1, 1200, 1},
                        {blocks::all_random, 0, 1200, 1},        {blocks::columns, 0, no_tiles, 1}};

// The rows are cut in two, or three, and any other cuts go across them.
std::vector<detail::region> in_columns(const detail::region& whole) {
  const int columns = ranks::count() % 2 == 0 ? 2 : std::min(ranks::count(), 3);
  detail::block_counts counts;
  counts.fill(1);
  counts[0] = columns;
  counts[1] = ranks::count() / columns;
  return detail::blocks_on_grid(whole, counts, ranks::count());
}

void run_in_that_way(interpreted_steps& run, const steps& asked, arrays& given, const way& how, choices& pick) {
  const std::vector<detail::region> of_grid = support::random_blocks(given[0].extent(), pick);
  const auto blocks_for = [&](int, const detail::region& whole) -> std::vector<detail::region> {
    if (whole.rank == 1 || (how.kind == blocks::all_random && pick.one_in(4))) return {};
    if (how.kind == blocks::least_surface) return support::least_surface_blocks(whole);
    if (how.kind == blocks::columns) return in_columns(whole);
    return how.kind == blocks::random_grid && whole == given[0].extent() ? of_grid
                                                                         : support::random_blocks(whole, pick);
  };
  const spread_arrays spread(run.outline(), given, blocks_for, pick);
  run.cache_bytes = how.cache_bytes;
  run.run_with(asked, spread.arguments(), [&](const detail::step_job& job) {
    return support::steps_across_ranks(job, support::low_limits, how.halo_steps, how.threads);
  });
  spread.collect();
}

// The largest difference, over the largest value.
double relative_difference(const array& got, const array& expected) {
  double difference = 0, largest = 1e-30;
  for_each_point(got.extent(), [&](const detail::point& at) {
    const auto truth = detail::from_raw<double>(expected.get(at));
    const double off = std::fabs(detail::from_raw<double>(got.get(at)) - truth);
    difference = std::isnan(off) ? INFINITY : std::max(difference, off);
    largest = std::max(largest, std::fabs(truth));
  });
  return difference / largest;
}

}  // namespace

TEST_CASE("steps across ranks give the bits of one process") {
  choices pick(1);
  for (const wave_case& each : cases) {
    CAPTURE(each.name);
    arrays expected = arrays_of_run();
    const arrays blank = expected;
    interpreted_steps(each).run({step_count}, expected);

    interpreted_steps wave(each, {}, true);
    for (const way& how : ways) {
      CAPTURE(&how - ways);
      arrays given = blank;
      run_in_that_way(wave, {step_count}, given, how, pick);
      if (std::string_view(each.name).ends_with("all the grid")) {  // Its sum is regrouped.
        CHECK(relative_difference(given.back(), expected.back()) < 1e-5);
        given.back() = expected.back();
      }
      CHECK(support::difference(given, expected) == "");
    }
  }
}

TEST_CASE("a gradient through time across ranks is that of one process") {
  choices pick(2);
  for (const wave_case& each : cases) {
    CAPTURE(each.name);
    arrays expected = arrays_of_gradient();
    const arrays blank = expected;
    interpreted_steps(each, {0, 2}).run({step_count}, expected);

    interpreted_steps wave(each, {0, 2}, true);
    for (const way& how : {ways[pick.below(3)], ways[3 + pick.below(4)], ways[7]}) {
      CAPTURE(how.kind, how.halo_steps, how.cache_bytes);
      arrays given = blank;
      run_in_that_way(wave, {.count = step_count, .memory = pick.one_in(2) ? 0U : 20000U}, given, how, pick);
      for (std::size_t i = given.size() - 4; i < given.size(); ++i)
        CHECK(relative_difference(given[i], expected[i]) < 1e-5);
    }
  }
}

TEST_CASE("ranks give the gradient in a pulse that is shorter than the run") {
  arrays expected = arrays_of_short_pulse();
  interpreted_steps(short_pulse, {1}).run({step_count}, expected);

  choices pick(4);
  interpreted_steps wave(short_pulse, {1}, true);
  for (const way& how : ways) {
    CAPTURE(&how - ways);
    arrays given = arrays_of_short_pulse();
    run_in_that_way(wave, {step_count}, given, how, pick);
    for (const int output : {3, 4}) CHECK(relative_difference(given[output], expected[output]) < 1e-5);
  }
}

TEST_CASE("a volume of two fields that is cut every way has the bits of one process, in place") {
  const auto flow = [](graph& g) {
    const axis x{g}, y{g}, z{g};
    const input<int, 3> pressure{g, "pressure"}, velocity{g, "velocity"};
    const stage<int, 3> next_pressure{g}, next_velocity{g, "next"};
    const auto p = edge_clamp(pressure), v = edge_constant(velocity, 1);
    next_velocity(x, y, z) = v(x + 1, y, z) + p(x, y + 2, z) - p(x - 1, y, z + 1);
    next_pressure(x, y, z) = p(x, y, z) - next_velocity(x, y - 1, z) + next_velocity(x, y, z - 1) + g.step();
    g.carry(pressure, next_pressure);
    g.carry(velocity, next_velocity);
    g.output(next_pressure, next_velocity);
  };
  const array blank(element::i32, box_of({{0, 13}, {-2, 15}, {5, 24}}));
  arrays expected{filled(blank, 1, -9, 9), filled(blank, 2, -9, 9), blank, blank};
  interpreted_steps(flow).run({7}, expected);

  choices pick(3);
  interpreted_steps shared(flow, {}, true);
  for (const way& how : ways) {
    CAPTURE(&how - ways);
    arrays given{expected[0], expected[1]};
    given.reserve(4);
    for (const int state : {0, 1}) given.push_back(array::alias_of(given[state]));
    run_in_that_way(shared, {7}, given, how, pick);
    CHECK(support::difference({given[0], given[1]}, {expected[2], expected[3]}) == "");
  }
}
