// The gallery's harris, compiled apart from its peers.
#include "gallery/harris.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::harris(int threads, grid<const float, 3> in, grid<float, 2> out) {
  pleat::pipeline<gallery::harris>(pleat::cpu{.threads = threads}, view_of(in), view_of(out));
}
