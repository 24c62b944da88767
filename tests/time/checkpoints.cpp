// How many steps a gradient computes again, and in how much memory.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <map>

#include <pleat/pleat.hpp>

#include "support/interpreted_steps.hpp"

using namespace pleat;
using detail::element;
using support::array, support::arrays, support::box_of, support::interpreted_steps;

namespace {

constexpr int points = 16;
constexpr int state_bytes = 4 * points + 16;  // With its entry in the tables.

void logistic(graph& g) {
  const axis x{g};
  const input<float, 1> now{g, "now"};
  const param<float> rate{g, "rate"};
  const stage<float, 1> next{g, "next"};
  next(x) = now(x) + rate * now(x) * (1 - now(x));
  g.carry(now, next);
  g.output(next);
}

arrays arguments() {
  const array line(element::f32, box_of({{0, points}}));
  array start = line;
  for (int x = 0; x < points; ++x) start.set({x}, detail::to_raw(0.01f * static_cast<float>(x + 1)));
  return {start, array::param(detail::to_raw(0.03f)), support::filled(line, 1, 1, 3), line,
          line,  {element::f32, {0, false}}};
}

// By trying every place for every checkpoint. A stretch of `states` + 2 steps fits whole.
int fewest_steps(int length, int states) {
  static std::map<std::pair<int, int>, int> known;
  if (length <= states + 2) return length - 1;
  if (states == 0) return 1 << 20;
  const auto [place, is_new] = known.try_emplace({length, states}, 1 << 20);
  for (int cut = 1; cut < length && is_new; ++cut)
    place->second = std::min(place->second, cut + fewest_steps(length - cut, states - 1) + fewest_steps(cut, states));
  return place->second;
}

}  // namespace

TEST_CASE("a gradient computes the fewest steps that its memory allows, and gives the same bits") {
  interpreted_steps growth(logistic, {0, 1});
  for (const int count : {1, 2, 3, 4, 7, 20, 57, 150}) {
    arrays expected = arguments();
    growth.run({count}, expected);
    CHECK(growth.points("next") == points * count);

    for (const int checkpoints : {1, 2, 3, 5, 11}) {
      CAPTURE(count, checkpoints);
      arrays given = arguments();
      growth.run({.count = count, .memory = static_cast<std::size_t>(checkpoints) * state_bytes}, given);
      CHECK(support::difference(given, expected) == "");
      CHECK(growth.points("next") == points * (fewest_steps(count, checkpoints + 1) + 1));
    }
  }
}

TEST_CASE("with no cap, a long gradient takes each step at most twice") {
  interpreted_steps growth(logistic, {1});
  arrays given = arguments();
  given.erase(given.end() - 2);
  growth.run({5000}, given);
  CHECK(growth.points("next") > points * 5000);
  CHECK(growth.points("next") <= points * 10000);
}

TEST_CASE("a gradient computes what only a final output needs in the last step alone") {
  const auto with_loss = [](graph& g) {
    const axis x{g};
    const input<float, 1> now{g, "now"};
    const range each{g, "each", 0, now.extent(0)};
    const stage<float, 1> next{g, "next"};
    const stage<float, 0> total{g, "total"}, loss{g, "loss"};
    next(x) = 2 * now(x);
    total() = sum(each, next(each));
    loss() = total() * total() / 2;
    recomputed(next).compute_root();
    g.carry(now, next);
    g.output(loss);
  };
  interpreted_steps doubling(with_loss, {0});
  const array ones = support::filled({element::f32, box_of({{0, points}})}, 0, 1, 1);
  const array one = support::filled({element::f32, {0, false}}, 0, 1, 1);
  arrays given{ones, one, one.blank(), ones.blank()};
  doubling.run({5}, given);
  CHECK(support::values_of<float>(given.back()) == std::vector<float>(points, points * 32 * 32));
  CHECK(doubling.backward_points("recomputed next") == points);
}
