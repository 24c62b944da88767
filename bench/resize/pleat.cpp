// The gallery's resize, compiled apart from its peers.
#include "gallery/resize.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::resize(int threads, grid<const float, 3> in, float pitch, grid<float, 3> out) {
  pleat::pipeline<gallery::resize>(pleat::cpu{.threads = threads}, view_of(in), pitch, view_of(out));
}
