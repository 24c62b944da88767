// Times histogram equalisation of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/hist.hpp"

extern "C" bench::twin halide_hist_argv;

int main() {
  const auto in = bench::photo_rgb<std::uint8_t>();
  const reference::array<std::uint8_t, 3> out(in.extent);
  const auto variants =
      bench::variants(bench::with_pleat::hist<bench::by_hand>, bench::with_pleat::hist<bench::automatic>,
                      bench::with_pleat::hist<bench::profiled>, halide_hist_argv, reference::hist, in, out);
  // The last bit of a luma can move a pixel to the next bin.
  bench::measure({"images", "hist", variants, {.absolute = 1, .outliers = 1e-4}});
}
