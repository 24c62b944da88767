// The first example of docs/language.md is right for a photograph of real size.
#include <algorithm>

#include <catch2/catch_test_macros.hpp>

#include <pleat/pleat.hpp>

using namespace pleat;

namespace {

constexpr void statistics(graph& g) {
  const axis i{g, "i"};
  const input<std::uint8_t, 2> in{g, "in"};
  const range r{g, "r", 0, in.end(0)}, s{g, "s", 0, in.end(1)}, t{g, "t", 1, 256};
  const stage<std::int64_t, 1> counts{g, "counts"}, total{g, "total"};
  const stage<double, 0> mean{g, "mean"};
#include "first_example.inc"
  g.output(total, mean);
}

TEST_CASE("The manual's own mean overflows") {
  buffer<std::uint8_t, 2> photo{4000, 3000};
  std::fill_n(photo.data(), 4000 * 3000, 200);
  buffer<std::int64_t, 1> total{256};
  double mean = 0;
  pipeline<statistics>(photo, total, mean);
  CHECK(mean == 200);
  CHECK(total(255) == 12'000'000);
}

}  // namespace
