// The gallery's stencil_chain, compiled apart from its peers.
#include "gallery/stencil_chain.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::stencil_chain<bench::compiled>(int threads, grid<const std::uint16_t, 2> in,
                                                       grid<std::uint16_t, 2> out) {
  pleat::pipeline<as_asked<gallery::stencil_chain>>(on_cpu(threads), view_of(in), view_of(out));
}
