// The gallery's unsharp, compiled apart from its peers.
#include "gallery/unsharp.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::unsharp(int threads, grid<const float, 3> in, grid<float, 3> out) {
  pleat::pipeline<gallery::unsharp>(pleat::cpu{.threads = threads}, view_of(in), view_of(out));
}
