// Compounds and short floats in compiled kernels. The file that includes this first says what `tested` is.
#pragma once

#include <algorithm>

#include <catch2/catch_test_macros.hpp>

#include <pleat/pleat.hpp>

namespace defined {

constexpr void rotations(pleat::graph& g) {
  using namespace pleat;
  const axis i{g, "i"};
  const input<mat<float, 3, 3>, 1> in{g, "in"};
  const stage<mat<float, 3, 3>, 1> out{g, "out"};
  out(i) = polar(in(i)).get<0>();
  g.output(out);
}

constexpr void half_squares(pleat::graph& g) {
  using namespace pleat;
  const axis i{g, "i"};
  const input<float16, 1> in{g, "in"};
  const stage<bfloat16, 1> out{g, "out"};
  out(i) = cast<bfloat16>(in(i)*in(i));
  g.output(out);
  g.specialize(in.extent(0) > 40, [&] { out.gpu_tile(i, 32); });
}

constexpr void shifted_colours(pleat::graph& g) {
  using namespace pleat;
  const axis x{g, "x"}, y{g, "y"};
  const auto in = edge_clamp(input<vec<std::uint8_t, 3>, 2>{g, "in"});
  const stage<vec<std::uint8_t, 3>, 2> out{g, "out"};
  out(x, y) = vec{in(x + 1, y)[2], in(x, y)[0], in(x - 2, y)[1]};
  g.output(out);
}

constexpr void place_of_least(pleat::graph& g) {
  using namespace pleat;
  const input<float, 1> in{g, "in"};
  const range r{g, "r", 0, in.extent(0)};
  const stage<int, 0> place{g, "place"};
  place() = argmin(r, in(r)).get<0>();
  g.output(place);
}

}  // namespace defined

TEST_CASE("compiled kernels find the rotation in a matrix") {
  tested::skip_if_absent();
  using pleat::vec;
  using matrix = pleat::mat<float, 3, 3>;
  const matrix turn = columns(vec{0.6f, 0.8f, 0.0f}, vec{0.0f, 0.0f, 1.0f}, vec{0.8f, -0.6f, 0.0f});
  pleat::buffer<matrix, 1> in{37}, out{37};
  for (int i = 0; i < 37; ++i)
    in(i) = turn * columns(vec{1.0f + static_cast<float>(i), 0.5f, 0}, vec{0.5f, 2, 0}, vec{0.0f, 0, 3});
  tested::pipeline<defined::rotations>(pleat::view<const matrix, 1>(in), pleat::view<matrix, 1>(out));
  for (int i = 0; i < 37; ++i)
    for (int k = 0; k < 9; ++k) REQUIRE(std::abs(out(i)(k % 3, k / 3) - turn(k % 3, k / 3)) < 1e-5);
}

TEST_CASE("compiled kernels read, write and differentiate floats of 16 bits") {
  tested::skip_if_absent();
  using pleat::bfloat16, pleat::float16, pleat::view;
  for (const int count : {33, 70}) {
    pleat::buffer<float16, 1> in{count}, slope{count};
    pleat::buffer<bfloat16, 1> out{count};
    for (int i = 0; i < count; ++i) in(i) = float16(static_cast<float>(i) / 4);
    tested::pipeline<defined::half_squares>(view<const float16, 1>(in), view<bfloat16, 1>(out));
    tested::gradient<defined::half_squares, "in">(view<const float16, 1>(in), view<const bfloat16, 1>(out),
                                                  view<float16, 1>(slope));
    for (int i = 0; i < count; ++i) {
      REQUIRE(float(out(i)) == float(bfloat16(float(in(i)) * float(in(i)))));
      REQUIRE(float(slope(i)) == float(float16(2 * float(in(i)) * float(out(i)))));
    }
  }
}

TEST_CASE("compiled kernels move interleaved bytes, however their rows are aligned") {
  tested::skip_if_absent();
  using byte = std::uint8_t;
  using rgb = pleat::vec<byte, 3>;
  for (const auto& [in_width, out_width] : {std::pair{48, 48}, {48, 35}, {35, 32}}) {
    pleat::buffer<rgb, 2> in{in_width, 4}, out{out_width, 4};
    const auto at = [&, last = in_width - 1](int x, int y, int c) {
      return static_cast<byte>(3 * std::clamp(x, 0, last) + c + 29 * y);
    };
    for (int y = 0; y < 4; ++y)
      for (int x = 0; x < in_width; ++x) in(x, y) = rgb{at(x, y, 0), at(x, y, 1), at(x, y, 2)};
    tested::pipeline<defined::shifted_colours>(pleat::view<const rgb, 2>(in), pleat::view<rgb, 2>(out));
    for (int y = 0; y < 4; ++y)
      for (int x = 0; x < out_width; ++x) REQUIRE(out(x, y) == rgb{at(x + 1, y, 2), at(x, y, 0), at(x - 2, y, 1)});
  }
}

TEST_CASE("compiled kernels find the first of the least among many") {
  tested::skip_if_absent();
  pleat::buffer<float, 1> in{100'003};
  for (const int first : {100'002, 70'001, 129}) {
    in(first) = -1;
    int place = 0;
    tested::pipeline<defined::place_of_least>(pleat::view<const float, 1>(in), pleat::view<int, 0>{&place, {}});
    CHECK(place == first);
  }
}
