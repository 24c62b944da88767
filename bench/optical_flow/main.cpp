// Times the flow between two planes of the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/optical_flow.hpp"

int main() {
  const auto first = bench::photo_plane<float>();
  const reference::array<float, 2> second(first.extent);
  bench::fill_from_photo(second, 0);
  const reference::array<float, 3> out({1536, 2560, 2});
  const auto variants =
      bench::automatic_variants(bench::with_pleat::optical_flow, reference::optical_flow, first, second, out);
  bench::measure({"unscheduled", "optical_flow", variants, {.absolute = 1e-3, .relative = 1e-3}});
}
