// A wave in a cube of 160, and the gradient of its misfit in the speeds.
#include "gallery/acoustic.hpp"

#include "time/simulation.hpp"

using namespace pleat;

constexpr int size = 160, count = 100;
using cube = gallery::acoustic<size, 11, 28>;

static constexpr void acoustic_loss(graph& g) {
  const auto heard = cube::step(g);
  const input<float, 3> observed{g, "observed"};
  const range x{g, "column", 0, size}, y{g, "row", 0, size};
  const stage<float, 0> loss{g, "loss"};
  const auto miss = heard(x, y) - observed(x, y, g.step());
  loss() = sum(x, y, miss * miss) / 2;
  g.output_each_step(loss);
}

int main() {
  using namespace bench;
  using volume = buffer<float, 3>;
  const volume at_rest{size, size, size};
  volume damping{size, size, size}, truth{size, size, size}, guess{size, size, size};
  volume observed{size, size, count}, slopes{size, size, size};
  cube::fill_damping(damping);
  cube::fill_rock(truth, 0.03f, 20);
  cube::fill_rock(guess, 0, 20);
  buffer<float, 1> ones{count};
  std::fill_n(ones.data(), count, 1.0f);
  save("acoustic_truth", truth);
  save("acoustic_guess", guess);
  save("acoustic_damping", damping);

  measure_simulation(
      "acoustic",
      [&](int threads) {
        pipeline<cube::definition>(flushing(threads), steps{count}, at_rest, at_rest, truth, damping, observed);
      },
      observed);
  const std::size_t as_devito_keeps = (count + 2) * sizeof(float) * size * size * size;
  measure_simulation(
      "acoustic_gradient",
      [&](int threads) {
        gradient<acoustic_loss, "speed">(flushing(threads), steps{count, as_devito_keeps}, at_rest, at_rest, guess,
                                         damping, observed, ones, slopes);
      },
      slopes);
}
