// The gallery's stencils and numerics, against plain loops: at one point, less than a vector, and with partial vectors.
// The file that includes this first says what `tested` is.
#pragma once

#include "gallery/blur.hpp"
#include "gallery/harris.hpp"
#include "gallery/heat.hpp"
#include "gallery/iir_blur.hpp"
#include "gallery/matmul.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/stencil_chain.hpp"
#include "gallery/unsharp.hpp"
#include "reference/blur.hpp"
#include "reference/harris.hpp"
#include "reference/heat.hpp"
#include "reference/iir_blur.hpp"
#include "reference/matmul.hpp"
#include "reference/readme_blur.hpp"
#include "reference/stencil_chain.hpp"
#include "reference/unsharp.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "compare.hpp"

using pleat::box;
using support::disagreement, support::noise;

// An input that must be wider than the output is so by at least `margin`.
inline void check_stencils(int w, int h, int margin) {
  tested::skip_if_absent();
  const box<2> plane{{0, w}, {0, h}};
  const box<3> colour{{0, w}, {0, h}, {0, 3}};
  CHECK(disagreement<float>(tested::pipeline<gallery::readme_blur>, reference::readme_blur, plane, 1e-6,
                            noise<float>(0, 1, w, h), 2.0f) == 0);
  CHECK(disagreement<std::uint16_t>(tested::pipeline<gallery::blur>, reference::blur, plane, 0,
                                    noise<std::uint16_t>(0, 4096, std::max(w + 2, w + margin), h + 2)) == 0);
  CHECK(disagreement<float>(tested::pipeline<gallery::harris>, reference::harris, box<2>{{3, w + 3}, {3, h + 3}}, 1e-6,
                            noise<float>(0, 1, std::max(w + 6, w + margin), h + 6, 3)) == 0);
  CHECK(disagreement<float>(tested::pipeline<gallery::unsharp>, reference::unsharp, colour, 1e-4,
                            noise<float>(0.1, 1, w, h, 3)) == 0);
  CHECK(disagreement<float>(tested::pipeline<gallery::iir_blur>, reference::iir_blur, colour, 1e-5,
                            noise<float>(0, 1, w, h, 3), 0.3f) == 0);
  CHECK(disagreement<std::uint16_t>(tested::pipeline<gallery::stencil_chain_of<13>>, reference::stencil_chain<13>,
                                    plane, 0, noise<std::uint16_t>(0, 65536, w, h)) == 0);
}

inline void check_numerics(int m, int n, int k) {
  tested::skip_if_absent();
  CHECK(disagreement<float>(tested::pipeline<gallery::heat>, reference::heat, box<3>{{0, m}, {0, n}, {0, k}}, 1e-6,
                            noise<float>(0, 1, m, n, k)) == 0);
  CHECK(disagreement<float>(tested::pipeline<gallery::matmul>, reference::matmul, box<2>{{0, m}, {0, n}}, 1e-5,
                            noise<float>(-1, 1, m, k), noise<float>(0, 1, k, n)) == 0);
}

TEST_CASE("stencils") {
  const auto [w, h] = GENERATE(std::pair{1, 1}, std::pair{7, 5}, std::pair{301, 139});
  check_stencils(w, h, 0);
}

TEST_CASE("numerics") {
  const auto [m, n, k] = GENERATE(std::tuple{1, 1, 1}, std::tuple{7, 5, 3}, std::tuple{150, 37, 29});
  check_numerics(m, n, k);
}

TEST_CASE("stencils and numerics on aligned rows", "[counted]") {
  check_stencils(512, 128, 8);
  check_numerics(128, 64, 32);
}
