// Arrays on a tape, wherever `tested_array` keeps them and `tested_place` computes them.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <pleat/bridge.hpp>

namespace {

constexpr void mix(pleat::graph& g) {
  using namespace pleat;
  const axis i{g};
  const input<float, 1> a{g, "a"}, b{g, "b"};
  const param<float> k{g, "k"};
  const range all{g, a.begin(0), a.end(0)};
  const stage<float, 1> out{g};
  const stage<float, 0> total{g};
  out(i) = k * a(i) * b(i);
  total() = sum(all, out(all));
  g.output(out, total);
}

using real = pleat::ad::var<double>;
using line = tested_array<float, 1>;
constexpr pleat::box<1> three{{0, 3}};

// The same step on vars alone.
real mixed(std::vector<real>& a, const std::vector<real>& b, const real& k) {
  real total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += a[i] = k * a[i] * b[i];
  return total;
}

}  // namespace

TEST_CASE("a checkpointed loop of pipelines gives the gradient of the same loop on vars") {
  namespace ad = pleat::ad;
  tested::skip_if_absent();
  for (const auto& [steps, snapshots] : {std::pair{0, 1}, {1, 1}, {9, 1}, {9, 3}, {9, 20}}) {
    ad::tape<double> tape;
    const std::vector<real> x = tape.inputs(std::vector{1.0, 0.9, -1.1, 1.0, 1.2, 0.8, 0.95});
    std::vector<real> a(x.begin(), x.begin() + 3);
    const std::vector<real> b(x.begin() + 3, x.begin() + 6);

    const auto [last, sum] = ad::checkpointed_loop(
        std::tuple{line{three, a}, real{x[0]}}, std::tuple{line{three, b}, x[6]}, steps, snapshots,
        [](auto& state, const auto& params, std::size_t i) {
          auto& [now, total] = state;
          real more;
          ad::pipeline<mix>(tested_place{}, now, std::get<0>(params), std::get<1>(params), now, more);
          total += more * (i + 1);
        });
    const real loss = sum + last.vars()[2];
    tape.backward(loss);
    const std::vector<double> got = tape.grads(x);

    real expected = x[0];
    for (int i = 0; i < steps; ++i) expected += mixed(a, b, x[6]) * (i + 1);
    tape.backward(expected += a[2]);
    CAPTURE(steps, snapshots);
    CHECK(std::abs(loss.value() - expected.value()) < 1e-4);
    for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(got[i] - tape.grad(x[i])) <= 1e-5 * std::abs(got[i]));
  }
}
