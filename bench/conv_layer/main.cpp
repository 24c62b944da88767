// Times a convolution layer of 64 channels.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/conv_layer.hpp"

int main() {
  const reference::array<float, 4> in({64, 102, 82, 4}), filter({64, 64, 3, 3}), out({64, 100, 80, 4});
  const reference::array<float, 1> bias({64});
  bench::fill_with_noise(in), bench::fill_with_noise(filter), bench::fill_with_noise(bias);
  const auto variants =
      bench::automatic_variants(bench::with_pleat::conv_layer, reference::conv_layer, in, filter, bias, out);
  bench::measure({"unscheduled", "conv_layer", variants, {.absolute = 1e-3}});
}
