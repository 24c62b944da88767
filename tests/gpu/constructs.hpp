// Each construct of the language in compiled GPU kernels, against the oracle. Floats are small whole numbers, whose
// sums are exact in any order. The file that includes this first says what `tested` is.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "definitions.hpp"
#include "support/interpreted.hpp"

namespace {

using pleat::interval;
using support::array, support::element, support::layout;

template <pleat::detail::definition_function Def> std::string mismatch(support::arrays given) {
  pleat::graph as_written{pleat::detail::any_gpu};
  Def(as_written);
  const support::arrays expected = expected_from(pleat::detail::access::program_of(as_written), given);
  tested::run<Def>(given);
  return difference(given, expected);
}

array blank(element type, std::initializer_list<interval> region, layout shape = layout::dense) {
  return {type, support::box_of(region), shape};
}

array filled(element type, std::initializer_list<interval> region, layout shape = layout::dense) {
  return blank(type, region, shape).randomize(7);
}

}  // namespace

TEST_CASE("A GPU launch fails on an image smaller than one tile or taller than the grid allows") {
  tested::skip_if_absent();
  const auto [w, h] =
      GENERATE(std::pair{1, 1}, std::pair{5, 3}, std::pair{33, 9}, std::pair{1, 600000}, std::pair{0, 4});
  pleat::buffer<int, 2> inlined{w, h}, stored{w, h};
  tested::pipeline<defined::two_taps<false>>(pleat::view<int, 2>(inlined));
  tested::pipeline<defined::two_taps<true>>(pleat::view<int, 2>(stored));
  int wrong = 0;
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) wrong += inlined(x, y) != 2 * x + 200 * y + 99 || stored(x, y) != inlined(x, y) ? 1 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("Long float totals drift on a GPU") {
  tested::skip_if_absent();
  constexpr int count = 300'000;
  const std::vector<float> tenths(count, 0.1f);
  float in_a_tree = 0;
  pleat::buffer<float, 1> in_one_thread{1}, scattered{2};
  tested::pipeline<defined::long_totals>(pleat::view<const float, 1>{tenths.data(), {count}},
                                         pleat::view<float, 0>{&in_a_tree, {}}, pleat::view<float, 1>(in_one_thread),
                                         pleat::view<float, 1>(scattered));
  for (const float total : {in_a_tree, in_one_thread(0), scattered(0)})
    CHECK(std::abs(total / (count * double{0.1f}) - 1) < 1e-5);
}

TEST_CASE("stencils through shared memory, at any alignment and with any strides") {
  tested::skip_if_absent();
  const auto [first, w, h] =
      GENERATE(std::tuple{0, 1, 1}, std::tuple{0, 160, 37}, std::tuple{-3, 83, 21}, std::tuple{16, 144, 20});
  const layout shape = GENERATE(layout::dense, layout::padded, layout::transposed, layout::reversed);
  const std::initializer_list<interval> all{{first, first + w}, {first, first + h}};
  CAPTURE(first, w, h, shape);
  CHECK(mismatch<defined::tiled_stencil<std::uint8_t>>({filled(element::u8, all, shape), blank(element::u8, all)}) ==
        "");
  CHECK(mismatch<defined::tiled_stencil<float>>({filled(element::f32, all), blank(element::f32, all, shape)}) == "");
  CHECK(mismatch<defined::resampled>(
            {filled(element::i16, all, shape), array::param(first / 2), blank(element::i16, all)}) == "");
}

TEST_CASE("reductions in warps, blocks and grids") {
  tested::skip_if_absent();
  const auto [w, h] =
      GENERATE(std::pair{0, 3}, std::pair{1, 1}, std::pair{31, 2}, std::pair{700, 45}, std::pair{5, 3000});
  CAPTURE(w, h);
  CHECK(mismatch<defined::totals>({filled(element::f32, {{-2, w - 2}, {0, h}}), blank(element::f32, {}),
                                   blank(element::f32, {{0, h}}), blank(element::i64, {{-2, w - 2}})}) == "");
}

TEST_CASE("scatters of every width, straight to their target and through shared memory") {
  tested::skip_if_absent();
  const int count = GENERATE(0, 50, 9000);
  const auto bins = [](element type) { return blank(type, {{0, 7}}); };
  CHECK(mismatch<defined::histograms>({filled(element::i32, {{0, count}}), bins(element::u8), bins(element::i16),
                                       bins(element::i32), bins(element::i64), bins(element::u32), bins(element::f32),
                                       bins(element::f64), bins(element::boolean)}) == "");
}

TEST_CASE("scans, and scatters whose last write wins") {
  tested::skip_if_absent();
  const auto [w, h] = GENERATE(std::pair{1, 1}, std::pair{70, 33});
  CHECK(mismatch<defined::in_order>({filled(element::i32, {{0, w}, {0, h}}),
                                     blank(element::i32, {{0, w}, {0, h}}, layout::transposed),
                                     blank(element::i32, {{1, 6}})}) == "");
}

TEST_CASE("prefix scans in warps, and over several blocks") {
  tested::skip_if_absent();
  const auto [w, h] = GENERATE(std::pair{1, 1}, std::pair{70, 19}, std::pair{9000, 2});
  CHECK(mismatch<defined::prefixes>({filled(element::i32, {{0, w}, {0, h}}), blank(element::i64, {{0, w}, {0, h}}),
                                     blank(element::i32, {{0, w}})}) == "");
}

TEST_CASE("a matrix product through shared tiles, and with its totals in registers") {
  tested::skip_if_absent();
  const auto [m, n, k] = GENERATE(std::tuple{1, 1, 0}, std::tuple{40, 19, 21});
  const support::arrays given{filled(element::f32, {{0, m}, {0, k}}), filled(element::f32, {{0, k}, {0, n}}),
                              blank(element::f32, {{0, m}, {0, n}})};
  CHECK(mismatch<defined::stepped_product>(given) == "");
  CHECK(mismatch<defined::product_in_registers>(given) == "");
}

TEST_CASE("floats are the same to the bit under different GPU schedules") {
  tested::skip_if_absent();
  pleat::buffer<float, 2> in{75, 21}, inlined{75, 21}, stored{75, 21};
  for (int i = 0; i < 75 * 21; ++i) in.data()[i] = 1.0f / static_cast<float>(3 + i % 97);
  tested::pipeline<defined::rounded<false>>(pleat::view<float, 2>(in), 0.37f, pleat::view<float, 2>(inlined));
  tested::pipeline<defined::rounded<true>>(pleat::view<float, 2>(in), 0.37f, pleat::view<float, 2>(stored));
  CHECK(inlined(5, 5) > 1);
  CHECK(std::memcmp(static_cast<void*>(inlined.data()), static_cast<void*>(stored.data()), sizeof(float) * 75 * 21) ==
        0);
}
