// Times an unsharp mask of the photograph.
#include <span>

#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/unsharp.hpp"

extern "C" bench::twin halide_unsharp_argv;

int main() {
  const auto in = bench::photo_rgb<float>();
  for (float& sample : std::span(in.data, in.size())) sample = (255 * sample + 1) / 256;  // The mask divides by luma.
  const reference::array<float, 3> out(in.extent);
  const auto variants =
      bench::variants(bench::with_pleat::unsharp<bench::by_hand>, bench::with_pleat::unsharp<bench::automatic>,
                      bench::with_pleat::unsharp<bench::profiled>, halide_unsharp_argv, reference::unsharp, in, out);
  bench::measure({"images", "unsharp", variants, {.absolute = 1e-5}});
}
