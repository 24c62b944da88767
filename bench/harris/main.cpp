// Times the Harris corner response of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/harris.hpp"

extern "C" bench::twin halide_harris_argv;

int main() {
  const auto in = bench::photo_rgb<float>();
  const reference::array<float, 2> out({in.extent[0] - 6, in.extent[1] - 6}, {3, 3});
  const auto variants =
      bench::variants(bench::with_pleat::harris<bench::by_hand>, bench::with_pleat::harris<bench::automatic>,
                      bench::with_pleat::harris<bench::profiled>, halide_harris_argv, reference::harris, in, out);
  bench::measure({"images", "harris", variants, {.absolute = 1e-7, .relative = 1e-4}});
}
