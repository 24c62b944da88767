// The gallery's iir_blur, compiled apart from its peers.
#include "gallery/iir_blur.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::iir_blur<bench::compiled>(int threads, grid<const float, 3> in, float a, grid<float, 3> out) {
  pleat::pipeline<as_asked<gallery::iir_blur>>(on_cpu(threads), view_of(in), a, view_of(out));
}
