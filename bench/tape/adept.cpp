// Times recording and reversing the same scalar code on pleat's tape and on Adept's, and compares their memory.
#include <adept.h>

#include <cstdio>
#include <pleat/ad.hpp>
#include <random>
#include <string>

#include "harness/harness.hpp"
#include "workloads.hpp"

namespace {

namespace ad = pleat::ad;
using numbers = std::vector<double>;

numbers normals(std::size_t count, double mean, double deviation) {
  static std::mt19937 generator(1);
  std::normal_distribution<double> normal(mean, deviation);
  numbers drawn(count);
  for (double& x : drawn) x = normal(generator);
  return drawn;
}

// A tape of each kind, used again for every run.
struct tapes {
  ad::tape<double> pleat;
  adept::Stack adept;

  void compare(const std::string& name, std::vector<bench::variant> variants) const {
    bench::measure({"tape", name, std::move(variants), {.absolute = 1e-9, .relative = 1e-9}, {1}});
    const std::size_t ours = pleat.bytes() + (pleat.records() + 1) * sizeof(double), theirs = adept.memory();
    std::printf("bytes of tape and adjoints: pleat %zu, adept %zu, ratio %.3f\n", ours, theirs,
                static_cast<double>(ours) / static_cast<double>(theirs));
  }
};

template <class F> void measure_gradient(const std::string& name, const numbers& x, const F& f) {
  tapes reused;
  numbers gradient(x.size());
  std::vector<ad::var<double>> ours(x.size());
  std::vector<adept::adouble> theirs(x.size());
  [[maybe_unused]] volatile double value = 0;  // So that the primal is computed.

  const auto pleat = [&](int) {
    reused.pleat.clear();
    for (std::size_t i = 0; i < x.size(); ++i) ours[i] = reused.pleat.input(x[i]);
    reused.pleat.backward(f(ours));
    for (std::size_t i = 0; i < x.size(); ++i) gradient[i] = reused.pleat.grad(ours[i]);
  };
  const auto adept = [&](int) {
    for (std::size_t i = 0; i < x.size(); ++i) theirs[i].set_value(x[i]);
    reused.adept.new_recording();
    const adept::adouble y = f(theirs);
    y.set_gradient(1.0);
    reused.adept.compute_adjoint();
    for (std::size_t i = 0; i < x.size(); ++i) gradient[i] = theirs[i].get_gradient();
  };
  const auto output = [&] { return gradient; };
  reused.compare(name, {{"pleat", pleat, output}, {"primal", [&](int) { value = f(x); }}, {"adept", adept, output}});
}

// A sweep for each row, which on both tapes is faster than their Jacobian drivers when there are only two.
void measure_bundle(int blocks) {
  constexpr int size = workloads::observation_size;
  numbers observations = normals(blocks * size, 0, 0.5), jacobians(2 * observations.size());
  const numbers features = normals(2 * blocks, 0, 1);
  for (int block = 0; block < blocks; ++block) observations[block * size + 13] += 10;  // Away from the camera.
  tapes reused;
  std::array<ad::var<double>, size> ours;
  std::array<adept::adouble, size> theirs;

  const auto pleat = [&](int) {
    for (int block = 0; block < blocks; ++block) {
      reused.pleat.clear();
      for (int i = 0; i < size; ++i) ours[i] = reused.pleat.input(observations[block * size + i]);
      const std::array errors = workloads::reprojection_error(ours.data(), &features[2 * block]);
      for (int row = 0; row < 2; ++row) {
        reused.pleat.backward(errors[row]);
        for (int i = 0; i < size; ++i) jacobians[(2 * block + row) * size + i] = reused.pleat.grad(ours[i]);
      }
    }
  };
  const auto adept = [&](int) {
    for (int block = 0; block < blocks; ++block) {
      for (int i = 0; i < size; ++i) theirs[i].set_value(observations[block * size + i]);
      reused.adept.new_recording();
      const std::array errors = workloads::reprojection_error(theirs.data(), &features[2 * block]);
      for (int row = 0; row < 2; ++row) {
        reused.adept.clear_gradients();
        errors[row].set_gradient(1.0);
        reused.adept.compute_adjoint();
        for (int i = 0; i < size; ++i) jacobians[(2 * block + row) * size + i] = theirs[i].get_gradient();
      }
    }
  };
  const auto primal = [&](int) {
    for (int block = 0; block < blocks; ++block)
      std::ranges::copy(workloads::reprojection_error(&observations[block * size], &features[2 * block]),
                        &jacobians[2 * block]);
  };
  const auto output = [&] { return jacobians; };
  reused.compare("bundle", {{"pleat", pleat, output}, {"primal", primal}, {"adept", adept, output}});
}

}  // namespace

int main() {
  measure_gradient("rosenbrock", normals(100'000, 0, 1), [](const auto& x) { return workloads::rosenbrock(x); });
  measure_gradient("advection", normals(100, 0, 1), [](const auto& x) { return workloads::advection(x, 2000, 0.125); });

  const workloads::mixture model{.dimensions = 10, .components = 25, .points = normals(10 * 1000, 0, 1)};
  measure_gradient("gmm", normals(model.parameter_count(), 0, 0.5),
                   [&](const auto& x) { return workloads::gmm(x, model); });

  measure_bundle(10'000);

  const numbers shocks = normals(10'000 * 50, 0, 1);
  measure_gradient("monte_carlo", {100, 100, 0.05, 0.2, 1},
                   [&](const auto& x) { return workloads::monte_carlo(x, shocks, 50); });
}
