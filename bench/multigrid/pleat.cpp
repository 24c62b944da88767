// The gallery's multigrid, compiled apart from its peers.
#include "gallery/multigrid.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::multigrid(int threads, grid<const float, 2> guess, grid<const float, 2> source,
                                  grid<float, 2> out) {
  pleat::pipeline<gallery::multigrid>(pleat::cpu{.threads = threads}, view_of(guess), view_of(source), view_of(out));
}
