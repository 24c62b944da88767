// Times a cubic resize of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/resize.hpp"

int main() {
  const auto in = bench::photo_rgb<float>();
  const reference::array<float, 3> out({1228, 2048, 3});
  const auto variants = bench::automatic_variants(bench::with_pleat::resize, reference::resize, in, 1.25f, out);
  bench::measure({"unscheduled", "resize", variants, {.absolute = 1e-5}});
}
