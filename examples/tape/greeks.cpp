// The greeks of a call option: from the Black-Scholes formula, and from a Monte Carlo pricer in one reverse sweep.
#include <cstdio>
#include <pleat/ad.hpp>
#include <random>

namespace ad = pleat::ad;
using std::erfc, std::exp, std::log, std::max, std::sqrt;

enum { spot, volatility, rate, maturity };
constexpr double strike = 105;

template <class T> T black_scholes(const std::vector<T>& market) {
  const auto below = [](const T& x) { return erfc(-x / sqrt(2.0)) / 2; };  // The normal distribution.
  const T spread = market[volatility] * sqrt(market[maturity]);
  const T discounted = strike * exp(-market[rate] * market[maturity]);
  const T moneyness = log(market[spot] / discounted) / spread + spread / 2;
  return market[spot] * below(moneyness) - discounted * below(moneyness - spread);
}

template <class T> T monte_carlo(const std::vector<T>& market) {
  const int paths = 200'000;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const T spread = market[volatility] * sqrt(market[maturity]);
  const T drift = market[rate] * market[maturity] - spread * spread / 2;
  T payoffs = 0;
  for (int path = 0; path < paths; ++path)
    payoffs += max(market[spot] * exp(drift + spread * normal(random)) - strike, T(0));
  return exp(-market[rate] * market[maturity]) * payoffs / paths;
}

int main() {
  const std::vector<double> market = {100, 0.2, 0.03, 1.5};
  const auto formula = [](const auto& m) { return black_scholes(m); };
  const auto [price, slopes] = ad::value_and_gradient(formula, market);
  const auto [sampled_price, sampled] = ad::value_and_gradient(monte_carlo<ad::var<double>>, market);

  bool agree = true;
  const auto show = [&](const char* name, double exact, double estimate) {
    std::printf("%-6s %10.4f %12.4f\n", name, exact, estimate);
    agree = agree && std::abs(estimate - exact) < 0.02 * std::abs(exact);
  };
  std::printf("%17s %12s\n", "formula", "Monte Carlo");
  show("price", price, sampled_price);
  show("delta", slopes[spot], sampled[spot]);
  show("vega", slopes[volatility], sampled[volatility]);
  show("rho", slopes[rate], sampled[rate]);
  show("theta", -slopes[maturity], -sampled[maturity]);

  // The payoff's kink hides curvature from each path, so the second-order greeks come from the formula alone.
  const auto curvature = ad::hessian(formula, market);
  std::printf("gamma  %10.4f\nvanna  %10.4f\nvolga  %10.4f\n", curvature[spot][spot], curvature[spot][volatility],
              curvature[volatility][volatility]);
  return agree ? 0 : 1;
}
