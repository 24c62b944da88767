// Recovers the four rates of a predator-prey model from noisy counts, by Levenberg-Marquardt through the integrator.
#include <array>
#include <cstdio>
#include <pleat/ad.hpp>
#include <random>

namespace ad = pleat::ad;
using numbers = std::vector<double>;

// The simulation knows nothing of derivatives: it is only a template.
template <class T> std::vector<T> simulate(const std::vector<T>& rates) {
  using populations = std::array<T, 2>;
  const auto growth = [&](const populations& p) -> populations {
    return {p[0] * (rates[0] - rates[1] * p[1]), p[1] * (rates[2] * p[0] - rates[3])};
  };
  const auto moved = [](const populations& p, const populations& rate, double time) -> populations {
    return {p[0] + time * rate[0], p[1] + time * rate[1]};
  };

  const double dt = 0.02;
  populations p = {2, 1};
  std::vector<T> counts;
  for (int step = 1; step <= 300; ++step) {  // Runge-Kutta, of the fourth order.
    const populations a = growth(p), b = growth(moved(p, a, dt / 2)), c = growth(moved(p, b, dt / 2));
    const populations d = growth(moved(p, c, dt));
    for (int i = 0; i < 2; ++i) p[i] += dt / 6 * (a[i] + 2 * (b[i] + c[i]) + d[i]);
    if (step % 10 == 0) counts.insert(counts.end(), p.begin(), p.end());
  }
  return counts;
}

static double misfit(const numbers& rates, const numbers& observed) {
  const numbers counts = simulate(rates);
  double total = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) total += (counts[i] - observed[i]) * (counts[i] - observed[i]);
  return total;
}

// Solves the damped normal equations, by Gauss-Jordan elimination.
static numbers improved(numbers rates, const numbers& observed, double damping) {
  const numbers counts = simulate(rates);
  const std::vector<numbers> slopes = ad::jacobian(simulate<ad::var<double>>, rates);

  double system[4][5] = {};
  for (int i = 0; i < 4; ++i) {
    for (std::size_t k = 0; k < counts.size(); ++k) {
      for (int j = 0; j < 4; ++j) system[i][j] += slopes[k][i] * slopes[k][j];
      system[i][4] += slopes[k][i] * (observed[k] - counts[k]);
    }
    system[i][i] *= 1 + damping;
  }
  for (int pivot = 0; pivot < 4; ++pivot) {
    for (int i = 0; i < 4; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (int j = 0; j < 5; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  for (int i = 0; i < 4; ++i) rates[i] += system[i][4] / system[i][i];
  return rates;
}

int main() {
  const numbers truth = {1.1, 0.4, 0.3, 0.9};
  numbers observed = simulate(truth);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.05);
  for (double& count : observed) count += noise(random);

  numbers rates = {0.7, 0.7, 0.7, 0.7};
  double damping = 1;
  for (int round = 0; round < 20; ++round) {
    const numbers trial = improved(rates, observed, damping);
    const bool better = misfit(trial, observed) < misfit(rates, observed);
    if (better) rates = trial;
    damping *= better ? 0.3 : 5;
    std::printf("round %2d  misfit %10.4f  rates %.4f %.4f %.4f %.4f\n", round, misfit(rates, observed), rates[0],
                rates[1], rates[2], rates[3]);
  }
  std::printf("%35s %.4f %.4f %.4f %.4f\n", "true rates", truth[0], truth[1], truth[2], truth[3]);
  return std::ranges::equal(rates, truth, [](double a, double b) { return std::abs(a - b) < 0.03; }) ? 0 : 1;
}
