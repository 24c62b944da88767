// The gallery's blur, compiled apart from its peers.
#include "gallery/blur.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::blur<bench::compiled>(int threads, grid<const std::uint16_t, 2> in,
                                              grid<std::uint16_t, 2> out) {
  pleat::pipeline<as_asked<gallery::blur>>(on_cpu(threads), view_of(in), view_of(out));
}
