// Times a V-cycle.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/multigrid.hpp"

int main() {
  const auto guess = bench::photo_plane<float>();
  const reference::array<float, 2> source(guess.extent), out(guess.extent);
  bench::fill_with_noise(source);
  const auto variants =
      bench::automatic_variants(bench::with_pleat::multigrid, reference::multigrid, guess, source, out);
  bench::measure({"unscheduled", "multigrid", variants, {.absolute = 1e-4}});
}
