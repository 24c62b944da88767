// Times non-local means on a plane of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/nl_means.hpp"

int main() {
  const auto in = bench::photo_plane<float>(768, 1280);
  const reference::array<float, 2> out(in.extent);
  const auto variants = bench::automatic_variants(bench::with_pleat::nl_means, reference::nl_means, in, 4.0f, out);
  bench::measure({"unscheduled", "nl_means", variants, {.absolute = 1e-4}});
}
