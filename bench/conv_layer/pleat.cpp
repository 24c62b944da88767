// The gallery's conv_layer, compiled apart from its peers.
#include "gallery/conv_layer.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::conv_layer(int threads, grid<const float, 4> in, grid<const float, 4> filter,
                                   grid<const float, 1> bias, grid<float, 4> out) {
  pleat::pipeline<gallery::conv_layer>(pleat::cpu{.threads = threads}, view_of(in), view_of(filter), view_of(bias),
                                       view_of(out));
}
