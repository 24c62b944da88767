// Times one call of the README's blur on 8 x 8 pixels, where what counts is the cost of calling.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/readme_blur.hpp"

int main() {
  const auto in = bench::photo_plane<float>(8, 8);
  const reference::array<float, 2> out(in.extent);
  const auto variants =
      bench::loops_and_pleat(bench::with_pleat::readme_blur<bench::by_hand>, reference::readme_blur, in, 2.0f, out);
  bench::measure({"overhead", "small_call", variants, {.absolute = 1e-6}});
}
