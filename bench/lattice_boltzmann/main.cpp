// Times a lattice-Boltzmann step.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/lattice_boltzmann.hpp"

int main() {
  const reference::array<float, 3> now({1024, 1024, 9}), out(now.extent);
  bench::fill_with_noise(now, 0.1f, 0.2f);
  const auto variants =
      bench::automatic_variants(bench::with_pleat::lattice_boltzmann, reference::lattice_boltzmann, now, 1.25f, out);
  bench::measure({"unscheduled", "lattice_boltzmann", variants, {.absolute = 1e-5}});
}
