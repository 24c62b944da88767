// The gallery's pipelines with vectors and loops. The file that includes this first says what `tested` is.
#pragma once

#include <numbers>

#include "gallery/mandelbrot.hpp"
#include "gallery/option_price.hpp"
#include "gallery/sparse_product.hpp"
#include "gallery/sphere_tracer.hpp"
#include "gallery/stereo.hpp"
#include "reference/mandelbrot.hpp"
#include "reference/option_price.hpp"
#include "reference/sparse_product.hpp"
#include "reference/sphere_tracer.hpp"
#include "reference/stereo.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "compare.hpp"

using pleat::box;
using support::disagreement, support::noise;

TEST_CASE("pictures that loop at each pixel") {
  tested::skip_if_absent();
  const auto [w, h] = GENERATE(std::pair{1, 1}, std::pair{7, 5}, std::pair{101, 39});
  const box<2> plane{{0, w}, {0, h}};
  // Rounding decides the count at a few points near the set's edge.
  CHECK(disagreement<int>(tested::pipeline<gallery::mandelbrot>, reference::mandelbrot, plane, 0,
                          std::complex{-2.0f, -0.6f}, 0.03f, 40) < 0.002);

  const auto trace_into = [](auto centre, float radius, float pitch, int limit, reference::grid<float, 2> picture) {
    reference::sphere_tracer({centre[0], centre[1], centre[2]}, radius, pitch, limit, picture);
  };
  CHECK(disagreement<float>(tested::pipeline<gallery::sphere_tracer>, trace_into, plane, 1e-4,
                            pleat::vec{0.2f, -1.0f, 4.0f}, 0.8f, 0.01f, 100) == 0);

  const auto left = noise<std::uint8_t>(0, 256, w, h), right = noise<std::uint8_t>(0, 256, w, h);
  std::rotate(right.data, right.data + right.size() / 200, right.data + right.size());
  CHECK(disagreement<std::uint8_t>(tested::pipeline<gallery::stereo>, reference::stereo, plane, 0, left, right) == 0);
}

TEST_CASE("a sparse product, with empty rows, short ones and long ones") {
  tested::skip_if_absent();
  constexpr int rows = 300, columns = 50;
  const reference::array<int, 1> start({rows + 1});
  start(0) = 0;
  for (int i = 0; i < rows; ++i) start(i + 1) = start(i) + (i % 97 == 5 ? 1000 + i : i % 37);
  const int entries = start(rows);
  CHECK(disagreement<float>(tested::pipeline<gallery::sparse_product>, reference::sparse_product, box<1>{{0, rows}},
                            1e-3, start, noise<int>(0, columns, entries), noise<float>(-1, 1, entries),
                            noise<float>(-1, 1, columns)) == 0);
}

TEST_CASE("an option's price is that of plain loops, and with one date its Greeks are Black and Scholes's") {
  tested::skip_if_absent();
  constexpr float spot = 100, strike = 95, rate = 0.05f, volatility = 0.2f;
  constexpr int paths = 100'000;
  const auto one = [](auto& number) { return pleat::view<std::remove_reference_t<decltype(number)>, 0>{&number, {}}; };
  float price = 0;
  tested::pipeline<gallery::option_price>(spot, strike, rate, volatility, 4, paths, 1, one(price));
  CHECK(std::abs(price / reference::option_price(spot, strike, rate, volatility, 4, paths, 1) - 1) < 0.02);

  const float weight = 1;
  float delta = 0, rho = 0, vega = 0;
  tested::gradient<gallery::option_price, "spot", "rate", "volatility">(spot, strike, rate, volatility, 1, paths, 1,
                                                                        one(weight), one(delta), one(rho), one(vega));
  const double upper = (std::log(spot / strike) + rate + volatility * volatility / 2) / volatility;
  const auto share_below = [](double z) { return std::erfc(-z / std::sqrt(2)) / 2; };
  CHECK(std::abs(delta / share_below(upper) - 1) < 0.02);
  CHECK(std::abs(rho / (strike * std::exp(-rate) * share_below(upper - volatility)) - 1) < 0.02);
  CHECK(std::abs(vega / (spot * std::exp(-upper * upper / 2) / std::sqrt(2 * std::numbers::pi)) - 1) < 0.03);
}
