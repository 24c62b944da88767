// The gallery's hist, compiled apart from its peers.
#include "gallery/hist.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::hist(int threads, grid<const std::uint8_t, 3> in, grid<std::uint8_t, 3> out) {
  pleat::pipeline<gallery::hist>(pleat::cpu{.threads = threads}, view_of(in), view_of(out));
}
