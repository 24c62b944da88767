// Times what works on more than a statement at once: bulk records, sweeps on lanes and the checkpointed loop.
#include <Eigen/Dense>
#include <pleat/eigen.hpp>

#include "harness/harness.hpp"
#include "workloads.hpp"

namespace {

namespace ad = pleat::ad;
using Eigen::MatrixXd;
using real = ad::var<double>;
using matrix = Eigen::Matrix<real, Eigen::Dynamic, Eigen::Dynamic>;
using numbers = std::vector<double>;

// From making the inputs to reading their gradients, against Eigen's forward work alone.
template <class Recorded, class Plain>
void measure_matrices(const char* name, int columns, const Recorded& recorded, const Plain& plain) {
  constexpr int n = 256;
  const MatrixXd a = MatrixXd::Random(n, n), b = MatrixXd::Random(n, columns), seeds = MatrixXd::Random(n, columns);
  ad::tape<double> tape;
  matrix left, right, result(n, columns);
  MatrixXd values(n, columns), of_a, of_b;
  const auto pleat = [&](int) {
    tape.clear();
    ad::inputs(tape, a, left);
    ad::inputs(tape, b, right);
    recorded(result, left, right);
    tape.backward({result.data(), result.data() + result.size()}, {seeds.data(), seeds.data() + seeds.size()});
    of_a = ad::grads(tape, left);
    of_b = ad::grads(tape, right);
  };
  const auto pleat_output = [&] {
    const MatrixXd plain_result = result.cast<double>();
    return numbers(plain_result.data(), plain_result.data() + plain_result.size());
  };
  const bench::variant eigen{"eigen", [&](int) { plain(values, a, b); },
                             [&] { return numbers(values.data(), values.data() + values.size()); }};
  bench::measure({"tape_bulk", name, {{"pleat", pleat, pleat_output}, eigen}, {.absolute = 1e-8}, {1}});
}

void measure_jacobian() {
  constexpr int n = 64;
  ad::tape<double> tape;
  const std::vector start = tape.inputs(numbers(n, 0.5));
  std::vector<real> end = start, flux(n - 1);
  for (int step = 0; step < 200; ++step) workloads::advect(end, flux, 0.125);

  numbers rows(n * n);
  const auto by_rows = [&](int) {
    for (int i = 0; i < n; ++i) {
      tape.backward(end[i]);
      for (int j = 0; j < n; ++j) rows[i * n + j] = tape.grad(start[j]);
    }
  };
  const auto output = [&] { return rows; };
  const bench::variant lanes{"pleat", [&](int) { ad::jacobian(tape, end, start, rows); }, output};
  bench::measure({"tape_lanes", "jacobian", {lanes, {"by_rows", by_rows, output}}, {.absolute = 1e-12}, {1}});
}

void measure_checkpointing() {
  constexpr int n = 100, steps = 10'000;
  numbers start(n), gradient;
  for (int i = 0; i < n; ++i) start[i] = std::sin(0.3 * i);
  const auto step = []<class V>(std::vector<V>& q, const std::vector<V>&, std::size_t) {
    std::vector<V> flux(n - 1);
    workloads::advect(q, flux, 0.125);
  };
  ad::tape<double> tape;
  const auto variant = [&](const char* name, const auto& loop) {
    const auto run = [&, loop](int) {
      tape.clear();
      const std::vector x = tape.inputs(start);
      tape.backward(loop(x)[n / 2]);
      gradient = tape.grads(x);
    };
    return bench::variant{name, run, [&] { return gradient; }};
  };
  const auto checkpointed = [&](const std::vector<real>& q) { return ad::checkpointed_loop(q, {}, steps, 50, step); };
  const auto plain = [&](std::vector<real> q) {
    for (int i = 0; i < steps; ++i) step(q, {}, i);
    return q;
  };
  bench::measure({"tape_checkpoints",
                  "advection_10000",
                  {variant("pleat", checkpointed), variant("plain_tape", plain)},
                  {.absolute = 1e-12},
                  {1}});
}

}  // namespace

int main() {
  const auto product = [](auto& out, const auto& a, const auto& b) { out.noalias() = a * b; };
  const auto solve = [](auto& out, const auto& a, const auto& b) { out = ad::solve(a, b); };
  const auto by_lu = [](auto& out, const auto& a, const auto& b) { out = a.partialPivLu().solve(b); };
  measure_matrices("product", 256, product, product);
  measure_matrices("solve", 1, solve, by_lu);
  measure_matrices("solve_256", 256, solve, by_lu);
  measure_matrices("lu_then_solve", 1, by_lu, by_lu);
  measure_jacobian();
  measure_checkpointing();
}
