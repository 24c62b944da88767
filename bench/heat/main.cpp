// Times 100 steps of the heat equation, from a standing wave whose decay is known exactly.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "pipelines/variants.hpp"
#include "reference/heat.hpp"

extern "C" bench::twin halide_heat_argv;

namespace {

constexpr int size = 256, steps = 100;
constexpr int half_waves[] = {8, 16, 24};  // Along each axis, between the zeros at -1 and at `size`.

double phase_per_cell(int d) { return std::numbers::pi * half_waves[d] / (size + 1); }

std::vector<double> standing_wave() {
  const auto along = [](int d, int at) { return std::sin(phase_per_cell(d) * (at + 1)); };
  std::vector<double> values;
  for (int z = 0; z < size; ++z)
    for (int y = 0; y < size; ++y)
      for (int x = 0; x < size; ++x) values.push_back(along(0, x) * along(1, y) * along(2, z));
  return values;
}

double decay_per_step() {
  double factor = 1;
  for (int d = 0; d < 3; ++d) factor -= 0.4 * std::pow(std::sin(phase_per_cell(d) / 2), 2);
  return factor;
}

}  // namespace

int main() {
  const reference::array<float, 3> start({size, size, size}), odd(start.extent), even(start.extent);
  const std::vector<double> wave = standing_wave();
  std::ranges::copy(wave, start.data);

  const auto step = [](reference::grid<const float, 3> u, reference::grid<float, 3> next) {
    return bench::variants(bench::with_pleat::heat<bench::by_hand>, bench::with_pleat::heat<bench::automatic>,
                           bench::with_pleat::heat<bench::profiled>, halide_heat_argv, reference::heat, u, next);
  };
  const auto first = step(start, odd), back = step(even, odd);
  auto variants = step(odd, even);
  for (std::size_t i = 0; i < variants.size(); ++i)
    variants[i].run = [&, i, forth = variants[i].run](int threads) {
      for (int done = 0; done < steps; done += 2) {
        (done == 0 ? first : back)[i].run(threads);
        forth(threads);
      }
    };

  const auto decayed = [&] {
    std::vector<double> values = wave;
    const double factor = std::pow(decay_per_step(), steps);
    for (double& value : values) value *= factor;
    return values;
  };
  bench::measure(
      {.group = "numerics", .name = "heat", .variants = variants, .allowed = {.absolute = 1e-5}, .exact = decayed});
}
