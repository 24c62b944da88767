// The gallery's readme_blur, compiled apart from its peers.
#include "gallery/readme_blur.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::readme_blur<bench::compiled>(int threads, grid<const float, 2> in, float gain,
                                                     grid<float, 2> out) {
  pleat::pipeline<as_asked<gallery::readme_blur>>(pleat::cpu{.threads = threads}, view_of(in), gain, view_of(out));
}
