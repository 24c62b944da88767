// Time steps and their gradients in compiled kernels. The file that includes this first says what `tested` is.
#pragma once

#include <array>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <pleat/pleat.hpp>

namespace stepped {

constexpr int size = 19;
constexpr int receivers = 3;

// A string that is driven near one end, and stiffens as it bends.
constexpr void string(pleat::graph& g) {
  using namespace pleat;
  const axis x{g, "x"};
  const input<double, 1> now{g, "now"}, before{g, "before"}, speed{g, "speed"};
  const param<double> drive{g, "drive"};
  const stage<double, 1> next{g, "next"}, heard{g, "heard"};
  const auto u = edge_constant(now, 0);
  const auto curvature = u(x - 1) + u(x + 1) - 2 * now(x);
  next(x) = 2 * now(x) - before(x) + speed(x) * curvature - 0.01 * now(x) * now(x) * now(x);
  next(2) += drive / (1 + g.step());
  heard(x) = next(5 * x + 1);
  g.carry(now, next);
  g.carry(before, now);
  g.output(next);
  g.output_each_step(heard);
}

// A ring of three states, which nothing drives but perhaps the number of the step. Its middle stage needs scratch.
template <bool IsDriven> constexpr void ring(pleat::graph& g) {
  using namespace pleat;
  const axis x{g, "x"};
  const input<unsigned, 1> now{g, "now"}, before{g, "before"};
  const stage<unsigned, 1> mixed{g, "mixed"}, next{g, "next"};
  mixed(x) = 3 * now(x) + before(x);
  expr<unsigned> drive = 1;
  if (IsDriven) drive = cast<unsigned>(g.step());
  next(x) = mixed(x) + mixed(size - 1 - x) * now(x) + drive;
  mixed.compute_root();
  g.carry(now, next);
  g.carry(before, now);
  g.output(next);
}

using ring_state = std::array<unsigned, size>;

inline pleat::view<unsigned, 1> of(ring_state& state) { return {state.data(), {size}}; }

inline ring_state ring_after(int count, bool is_driven, ring_state now, ring_state before) {
  for (int step = 0; step < count; ++step) {
    const auto mixed = [&](int x) { return 3 * now[x] + before[x]; };
    ring_state next{};
    for (int x = 0; x < size; ++x) next[x] = mixed(x) + mixed(size - 1 - x) * now[x] + (is_driven ? step : 1);
    before = std::exchange(now, next);
  }
  return now;
}

using line = std::vector<double>;

struct string_run {
  line now = line(size), before = line(size), speed = line(size);
  double drive = 0.3;

  string_run() {
    for (int x = 0; x < size; ++x) {
      now[x] = 0.1 * (x % 5);
      before[x] = 0.09 * (x % 5);
      speed[x] = 0.2 + 0.01 * x;
    }
  }

  // Returns what is heard, and leaves the last step in `now`.
  line take(int count, int first = 0) {
    line heard;
    for (int step = first; step < first + count; ++step) {
      line next(size);
      for (int x = 0; x < size; ++x) {
        const double curvature = (x > 0 ? now[x - 1] : 0) + (x + 1 < size ? now[x + 1] : 0) - 2 * now[x];
        next[x] = 2 * now[x] - before[x] + speed[x] * curvature - 0.01 * now[x] * now[x] * now[x];
      }
      next[2] += drive / (1 + step);
      for (int i = 0; i < receivers; ++i) heard.push_back(next[5 * i + 1]);
      before = std::exchange(now, next);
    }
    return heard;
  }
};

inline pleat::view<double, 1> of(line& values) { return {values.data(), {static_cast<int>(values.size())}}; }
inline pleat::view<double, 2> traces_of(line& values) {
  return {values.data(), {receivers, static_cast<int>(values.size()) / receivers}};
}

inline void check_near(const line& got, const line& expected) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) CHECK_THAT(got[i], Catch::Matchers::WithinAbs(expected[i], 1e-9));
}

}  // namespace stepped

TEST_CASE("time steps give what a loop gives") {
  using namespace stepped;
  tested::skip_if_absent();
  for (const int count : {1, 2, 3, 20}) {
    string_run given;
    string_run expected;
    line last(size);
    line heard(static_cast<std::size_t>(receivers) * count);
    tested::pipeline<string>(pleat::steps{count}, of(given.now), of(given.before), of(given.speed), given.drive,
                             of(last), traces_of(heard));
    check_near(heard, expected.take(count));
    check_near(last, expected.now);
    CHECK(given.now == string_run{}.now);

    tested::pipeline<string>(pleat::steps{count}, of(given.now), of(given.before), of(given.speed), given.drive,
                             of(given.now), traces_of(heard));
    CHECK(given.now == last);
  }
}

TEST_CASE("a long run gives what a loop gives, whether or not its steps repeat") {
  using namespace stepped;
  tested::skip_if_absent();
  ring_state now{2, 7, 1, 8, 2, 8};
  ring_state before{3, 1, 4, 1, 5};
  ring_state last{};
  for (const int count : {61, 62, 131}) {
    tested::pipeline<ring<false>>(pleat::steps{count}, of(now), of(before), of(last));
    CHECK(last == ring_after(count, false, now, before));
    tested::pipeline<ring<true>>(pleat::steps{count}, of(now), of(before), of(last));
    CHECK(last == ring_after(count, true, now, before));
  }
}

TEST_CASE("the gradient through time is that of the loop") {
  using namespace stepped;
  tested::skip_if_absent();
  for (const int count : {1, 2, 131}) {
    line d_last(size, 0.5);
    line d_heard(static_cast<std::size_t>(receivers) * count);
    for (std::size_t i = 0; i < d_heard.size(); ++i) d_heard[i] = static_cast<double>(i % 7) / 50;
    const auto slope = [&](const auto& quantity) {
      constexpr double nudge = 1e-6;
      double difference = 0;
      for (const double side : {1.0, -1.0}) {
        string_run run;
        quantity(run) += side * nudge;
        const line heard = run.take(count);
        for (std::size_t i = 0; i < heard.size(); ++i) difference += side * heard[i] * d_heard[i];
        for (int x = 0; x < size; ++x) difference += side * run.now[x] * d_last[x];
      }
      return difference / (2 * nudge);
    };

    string_run given;
    line d_before(size, 100), d_speed(size, -1);
    double d_drive = -1;
    tested::gradient<string, "speed", "before", "drive">(
        pleat::steps{.count = count, .memory = 2000}, of(given.now), of(given.before), of(given.speed), given.drive,
        of(d_last), traces_of(d_heard), of(d_speed), pleat::accumulate(of(d_before)), pleat::view<double, 0>{&d_drive});
    using Catch::Matchers::WithinAbs;
    CHECK_THAT(d_drive, WithinAbs(slope([](string_run& run) -> double& { return run.drive; }), 1e-5));
    for (const int x : {0, 2, 11, size - 1}) {
      CHECK_THAT(d_speed[x], WithinAbs(slope([&](string_run& run) -> double& { return run.speed[x]; }), 1e-5));
      CHECK_THAT(d_before[x], WithinAbs(100 + slope([&](string_run& run) -> double& { return run.before[x]; }), 1e-5));
    }
  }
}
