// Times 32 stencils in a row, on a plane of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/stencil_chain.hpp"

extern "C" bench::twin halide_stencil_chain_argv, halide_stencil_chain_columns_first_argv;

int main() {
  const auto in = bench::photo_plane<std::uint16_t>();
  const reference::array<std::uint16_t, 2> out(in.extent);
  auto variants = bench::variants(bench::with_pleat::stencil_chain<bench::by_hand>,
                                  bench::with_pleat::stencil_chain<bench::automatic>,
                                  bench::with_pleat::stencil_chain<bench::profiled>, halide_stencil_chain_argv,
                                  reference::stencil_chain<>, in, out);
  using plane = reference::grid<std::uint16_t, 2>;
  bench::add_form(variants, halide_stencil_chain_columns_first_argv, plane(in), plane(out));
  bench::measure({"images", "stencil_chain", variants});
}
