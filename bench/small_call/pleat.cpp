// The gallery's readme_blur, compiled apart from its peers.
#include "gallery/readme_blur.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::readme_blur(int threads, grid<const float, 2> in, float gain, grid<float, 2> out) {
  pleat::pipeline<gallery::readme_blur>(pleat::cpu{.threads = threads}, view_of(in), gain, view_of(out));
}
