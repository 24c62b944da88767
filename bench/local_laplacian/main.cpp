// Times the local Laplacian filter on the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/local_laplacian.hpp"

extern "C" bench::twin halide_local_laplacian_argv;

int main() {
  const auto in = bench::photo_rgb<std::uint16_t>();
  const reference::array<std::uint16_t, 3> out(in.extent);
  constexpr int levels = 8;
  constexpr float alpha = 1.0f / (levels - 1), beta = 1;
  const auto variants = bench::variants(
      bench::with_pleat::local_laplacian<bench::by_hand>, bench::with_pleat::local_laplacian<bench::automatic>,
      bench::with_pleat::local_laplacian<bench::profiled>, halide_local_laplacian_argv, reference::local_laplacian<>,
      in, levels, alpha, beta, out);
  // The last bit of a luma can move a pixel to the next entry of the remapping table.
  bench::measure({"images", "local_laplacian", variants, {.absolute = 1, .outliers = 5e-4}});
}
