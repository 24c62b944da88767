// Times a 3 x 3 box blur of random 12-bit values.
#include <algorithm>
#include <random>

#include "pipelines/variants.hpp"
#include "reference/blur.hpp"

extern "C" bench::twin halide_blur_argv;

int main() {
  const reference::array<std::uint16_t, 2> in({2568, 1922}), out({2560, 1920});
  std::generate_n(in.data, in.size(), [random = std::mt19937()]() mutable { return random() % 4096; });
  const auto variants =
      bench::variants(bench::with_pleat::blur<bench::by_hand>, bench::with_pleat::blur<bench::automatic>,
                      bench::with_pleat::blur<bench::profiled>, halide_blur_argv, reference::blur, in, out);
  bench::measure({"images", "blur", variants});
}
