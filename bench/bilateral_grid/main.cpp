// Times an edge-preserving blur of a plane of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/bilateral_grid.hpp"

extern "C" bench::twin halide_bilateral_grid_argv;

int main() {
  const auto in = bench::photo_plane<float>();
  const reference::array<float, 2> out(in.extent);
  const auto variants = bench::variants(bench::with_pleat::bilateral_grid<bench::by_hand>,
                                        bench::with_pleat::bilateral_grid<bench::automatic>,
                                        bench::with_pleat::bilateral_grid<bench::profiled>, halide_bilateral_grid_argv,
                                        reference::bilateral_grid, in, 0.1f, out);
  bench::measure({"images", "bilateral_grid", variants, {.absolute = 1e-5}});
}
