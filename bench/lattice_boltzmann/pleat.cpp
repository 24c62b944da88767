// The gallery's lattice_boltzmann, compiled apart from its peers.
#include "gallery/lattice_boltzmann.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::lattice_boltzmann(int threads, grid<const float, 3> now, float rate, grid<float, 3> next) {
  pleat::pipeline<gallery::lattice_boltzmann>(pleat::cpu{.threads = threads}, view_of(now), rate, view_of(next));
}
