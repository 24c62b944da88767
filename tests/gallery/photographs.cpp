#include "support/on_cpu.hpp"

#include "photographs.hpp"

TEST_CASE("equalising over 2^31 pixels does not overflow their count", "[.large]") {
  // Every row and channel is the same memory. A quarter of it is dark, and the rest light.
  constexpr int width = 65536, height = 50000;
  std::vector<std::uint8_t> row(width, 200);
  std::fill_n(row.begin(), width / 4, 50);
  pleat::buffer<std::uint8_t, 3> out{width, 1, 3};
  pleat::pipeline<gallery::hist>(pleat::view<const std::uint8_t, 3>{row.data(), {width, height, 3}, {1, 0, 0}}, out);
  CHECK(int{out(0, 0, 1)} == 63);
  CHECK(int{out(width - 1, 0, 1)} >= 254);
}
