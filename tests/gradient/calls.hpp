// Compiled gradients, on whichever back end `tested` is.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gallery/readme_blur.hpp"

namespace {

constexpr void tables_and_steps(pleat::graph& g) {
  using namespace pleat;
  const axis i{g, "i"};
  const input<float, 1> entries{g, "entries"};
  const input<std::uint8_t, 1> keys{g, "keys"};
  const param<float> rate{g, "rate"};
  const range t{g, "t", 0, param<int>{g, "steps"}};
  const stage<float, 1> grown{g, "grown"};
  grown(i) = entries(keys(i) % 4);
  grown(i) = grown(i) * rate + t;
  g.output(grown);
}

}  // namespace

TEST_CASE("a stencil's gradient overwrites one destination and adds to another") {
  using namespace pleat;
  tested::skip_if_absent();
  constexpr int w = 45, h = 7;
  buffer<float, 2> in{w, h}, cotangent{w, h}, d_in{w, h}, expected{w, h};
  float expected_gain = 0, d_gain = 99;
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      in(x, y) = (x * y) % 5;
      cotangent(x, y) = 9 * ((x + y) % 3);
      d_in(x, y) = expected(x, y) = x;
    }
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x)
      for (int tap = 0; tap < 9; ++tap) {
        const int u = std::clamp(x + tap % 3 - 1, 0, w - 1), v = std::clamp(y + tap / 3 - 1, 0, h - 1);
        expected(u, v) += 2 * cotangent(x, y) / 9;
        expected_gain += cotangent(x, y) * in(u, v) / 9;
      }

  const view<float, 2> all = in, weights = cotangent, sums = d_in;
  const view<float, 0> gain{&d_gain};
  tested::gradient<gallery::readme_blur, "in", "gain">(all, 2.0f, weights, accumulate(sums), gain);
  CHECK(std::abs(d_gain - expected_gain) < 1e-5f * expected_gain);
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) REQUIRE(std::abs(d_in(x, y) - expected(x, y)) < 1e-4f);

  CHECK_THROWS_WITH(
      (tested::gradient<gallery::readme_blur, "in", "gain">(all, 2.0f, weights, accumulate(sums.with_origin({0, 1})),
                                                            gain)),
      "pleat: the destination for 'in' has [1, 8) in dimension 1, but that input has [0, 7); give both one region");
}

TEST_CASE("the gradient of a lookup and of a recurrence") {
  using namespace pleat;
  tested::skip_if_absent();
  constexpr int n = 150;
  float entries[] = {1, 2, 3, 4}, d_entries[4] = {}, d_rate = 0;
  std::uint8_t keys[n];
  float ones[n], expected_rate = 0;
  // After three steps, e becomes e r^3 + r + 2.
  for (int i = 0; i < n; ++i) {
    keys[i] = i % 3;
    ones[i] = 1;
    expected_rate += 12 * entries[i % 3] + 1;
  }
  tested::gradient<tables_and_steps, "entries", "rate">(view<float, 1>{entries, {4}}, view<std::uint8_t, 1>{keys, {n}},
                                                        2.0f, 3, view<float, 1>{ones, {n}},
                                                        view<float, 1>{d_entries, {4}}, view<float, 0>{&d_rate});
  CHECK(std::vector(d_entries, d_entries + 4) == std::vector<float>{400, 400, 400, 0});
  CHECK(d_rate == expected_rate);
}
