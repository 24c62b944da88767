// A user's programs give the same results under -ffast-math.
#include "built_fast/programs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/core/extremes.hpp>

using Catch::Matchers::ContainsSubstring;
using pleat::buffer;

namespace {

constexpr float nan_value = std::numeric_limits<float>::quiet_NaN(), endless = std::numeric_limits<float>::infinity();
constexpr float samples[] = {nan_value, endless, -endless, 0, -0.0F, 0.3F, -0.7F, 1.5F, 7, 95, -200, 1e30F, 1e-30F};

bool is_within(int ulps, double found, double expected) {
  if (std::isnan(found) || std::isnan(expected)) return std::isnan(found) && std::isnan(expected);
  const auto bits = [](double x) { return std::int64_t{std::bit_cast<std::int32_t>(static_cast<float>(x))}; };
  return std::abs(bits(found) - bits(expected)) <= ulps;
}

std::array<float, built_fast::formula_count> formulas_of(float a, float b) {
  const float whole = std::isnan(a) ? 0 : std::clamp(std::floor(a), -0x1p31F, 0x1p31F) + 0.0F;
  return {(a + 0x1p24F) - 0x1p24F + (b - b),
          a / 3 / b,
          a * 0.0F,
          -(a - b) + -0.0F,
          std::min(a, b),
          std::min(std::max(1.0F, a), 2.0F),
          (!(a < b) ? 1.0F : 2.0F) + (std::isnan(a) ? 4.0F : 8.0F),
          a * b < b || std::isnan(a * b) ? b : a * b,
          whole,
          static_cast<float>(int{a < 3} + 2 * int{a <= 4} + 4 * int{a == 7} + 8 * int{-1 > a}),
          std::trunc(std::min(std::max(0.0F, a), 0x1p32F)) + std::max(1.0F, a) + std::min(2.0F, a),
          std::sqrt(a),
          std::exp(a),
          std::log(a)};
}

}  // namespace

TEST_CASE("Kernels keep NaN, infinities, signed zeros and the order of operations") {
  constexpr int count = std::size(samples), size = count * count;
  const int piece = GENERATE_COPY(1, size);  // Alone, a point goes to the plain kernel.
  buffer<float, 1> a{size}, b{size};
  buffer<float, 2> out{size, built_fast::formula_count};
  for (int x = 0; x < size; ++x) {
    a(x) = samples[x % count];
    b(x) = samples[x / count];
  }
  for (int x = 0; x < size; x += piece) built_fast::formulas(a, b, out.crop({{x, x + piece}, out.region()[1]}));
  for (int k = 0; k < built_fast::formula_count; ++k)
    for (int x = 0; x < size; ++x) {
      const float expected = formulas_of(a(x), b(x))[k];
      if (!is_within(k < built_fast::formula_count - 2 ? 0 : 4, out(x, k), expected))
        FAIL_CHECK("formula " << k << " of " << a(x) << " and " << b(x) << " is " << out(x, k) << ", for " << expected);
    }
}

TEST_CASE("No data takes an index out of bounds") {
  const int size = GENERATE(1, 131);
  buffer<float, 1> in{size}, table{256}, out{size};
  for (int i = 0; i < 256; ++i) table(i) = static_cast<float>(1000 + i);
  for (int x = 0; x < size; ++x) in(x) = samples[x % std::size(samples)];
  built_fast::look_up(in, table, 255, out);
  for (int x = 0; x < size; ++x) {
    CAPTURE(in(x));
    CHECK(out(x) == 1000 + (std::isnan(in(x)) ? 0 : std::trunc(std::clamp(in(x), 0.0F, 1.0F) * 255)));
  }
}

TEST_CASE("No param takes an index out of bounds") {
  buffer<float, 1> in{20}, table{256}, out{20};
  CHECK_THROWS_WITH(built_fast::look_up(in, table, 256, out), ContainsSubstring("but [0, 257) is needed"));
  for (const float top : {nan_value, endless, -endless, 1e30F})
    CHECK_THROWS_WITH(built_fast::look_up(in, table, top, out), ContainsSubstring("nothing bounds"));

  // A NaN becomes index 0, which this table lacks.
  CHECK_THROWS_WITH(built_fast::look_up(in, table.with_origin({1}), 0, out), ContainsSubstring("but [0, 1) is needed"));
}

TEST_CASE("A long total does not drift") {
  buffer<float, 1> in{5'000'000};
  std::fill_n(in.data(), in.extent(0), 0.1F);
  CHECK(std::abs(built_fast::total_of(in) - 500'000) < 5);
}

TEST_CASE("Bounds allow for a subnormal that is flushed to zero") {
  using namespace pleat::detail;
  STATIC_CHECK(rounded_to(element::f32, {0x1p-130, 1}) == extremes{0, 1});
  STATIC_CHECK(rounded_to(element::f64, {-1, -0x1p-1030}) == extremes{-1, 0});
  STATIC_CHECK(rounded_to(element::f32, {0x1p-126, 1}) == extremes{0x1p-126, 1});
}

TEST_CASE("A zero adjoint adds nothing against an infinite or NaN slope, and a NaN adjoint is not lost") {
  const auto [x, weight, expected] = GENERATE(table<double, double, double>(
      {{4, 2, 0.5}, {0, 0, 0}, {-1, 0, 0}, {0, 1, endless}, {-1, 1, nan_value}, {4, nan_value, nan_value}}));
  double slopes[3];
  built_fast::slopes_of_root(x, weight, slopes);
  CAPTURE(x, weight, slopes);
  for (const double slope : slopes) CHECK(is_within(0, slope, expected));
}

TEST_CASE("A var knows whether it is NaN or infinite") {
  for (const double x : samples) {
    std::array<bool, 3> kinds{};
    built_fast::classify(x, kinds.data());
    CHECK(kinds == std::array{std::isnan(x), std::isinf(x), std::isfinite(x)});
  }
}

TEST_CASE("The user's own code keeps its flags") { CHECK(built_fast::is_own_code_fast()); }
