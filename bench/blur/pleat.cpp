// The gallery's blur, compiled apart from its peers.
#include "gallery/blur.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::blur(int threads, grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out) {
  pleat::pipeline<gallery::blur>(pleat::cpu{.threads = threads}, view_of(in), view_of(out));
}
