// The gallery's iir_blur, compiled apart from its peers.
#include "gallery/iir_blur.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::iir_blur(int threads, grid<const float, 3> in, float a, grid<float, 3> out) {
  pleat::pipeline<gallery::iir_blur>(pleat::cpu{.threads = threads}, view_of(in), a, view_of(out));
}
