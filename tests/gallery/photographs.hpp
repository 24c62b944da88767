// The gallery's pipelines that index by data, against plain loops. A last bit can move a bin, so a few outliers pass.
// The file that includes this first says what `tested` is.
#pragma once

#include "gallery/bilateral_grid.hpp"
#include "gallery/camera_pipe.hpp"
#include "gallery/hist.hpp"
#include "gallery/local_laplacian.hpp"
#include "reference/bilateral_grid.hpp"
#include "reference/camera_pipe.hpp"
#include "reference/hist.hpp"
#include "reference/local_laplacian.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "compare.hpp"

using pleat::box;
using support::disagreement, support::noise;

inline void check_photographs(int w, int h) {
  tested::skip_if_absent();
  using std::uint16_t, std::uint8_t;
  const box<3> colour{{0, w}, {0, h}, {0, 3}};
  CHECK(disagreement<float>(tested::pipeline<gallery::bilateral_grid>, reference::bilateral_grid,
                            box<2>{{0, w}, {0, h}}, 1e-5, noise<float>(-0.1, 1.1, w, h), 0.1f) < 1e-3);
  CHECK(disagreement<uint8_t>(tested::pipeline<gallery::hist>, reference::hist, colour, 1,
                              noise<uint8_t>(0, 256, w, h, 3)) < 1e-3);
  CHECK(disagreement<uint16_t>(tested::pipeline<gallery::local_laplacian_of<3>>, reference::local_laplacian<3>, colour,
                               2, noise<uint16_t>(0, 65536, w, h, 3), 8, 1.0f / 7, 1.0f) < 5e-3);
  CHECK(disagreement<uint8_t>(tested::pipeline<gallery::camera_pipe>, reference::camera_pipe, colour, 2,
                              noise<uint16_t>(0, 1024, w + 32, h + 48), noise<float>(-0.5, 1.5, 4, 3),
                              noise<float>(0, 1, 4, 3), 3700.0f, 2.0f, 50.0f, 1.0f, 25, 1023) < 1e-3);
}

TEST_CASE("photographs") {
  const auto [w, h] = GENERATE(std::pair{1, 1}, std::pair{7, 5}, std::pair{301, 139});
  check_photographs(w, h);
}

TEST_CASE("photographs on aligned rows", "[counted]") { check_photographs(512, 128); }
