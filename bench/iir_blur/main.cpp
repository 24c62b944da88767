// Times a recursive blur of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/iir_blur.hpp"

extern "C" bench::twin halide_iir_blur_argv, halide_iir_blur_by_gathers_argv, halide_iir_blur_in_square_blocks_argv;

int main() {
  const auto in = bench::photo_rgb<float>();
  const reference::array<float, 3> out(in.extent);
  auto variants = bench::variants(
      bench::with_pleat::iir_blur<bench::by_hand>, bench::with_pleat::iir_blur<bench::automatic>,
      bench::with_pleat::iir_blur<bench::profiled>, halide_iir_blur_argv, reference::iir_blur, in, 0.5f, out);
  for (bench::twin* form : {halide_iir_blur_by_gathers_argv, halide_iir_blur_in_square_blocks_argv})
    bench::add_form(variants, form, reference::grid<float, 3>(in), 0.5f, reference::grid<float, 3>(out));
  bench::measure({"images", "iir_blur", variants, {.absolute = 1e-5}});
}
