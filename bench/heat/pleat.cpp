// The gallery's heat, compiled apart from its peers.
#include "gallery/heat.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::heat(int threads, grid<const float, 3> u, grid<float, 3> next) {
  pleat::pipeline<gallery::heat>(pleat::cpu{.threads = threads}, view_of(u), view_of(next));
}
