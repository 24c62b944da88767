// Times the product of two 1,024 x 1,024 matrices, made of the photograph's planes.
#include <Eigen/Core>

#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/matmul.hpp"

extern "C" bench::twin halide_matmul_argv;

int main() {
  constexpr int size = 1024;
  const reference::array<float, 2> a({size, size}), b(a.extent), c(a.extent);
  bench::fill_from_photo(a, 0);
  bench::fill_from_photo(b, 2);

  const auto with_eigen = [&](int threads) {
    const auto matrix = [](reference::grid<float, 2> m) {
      return Eigen::MatrixXf::MapAligned(m.data, m.extent[0], m.extent[1]);
    };
    Eigen::setNbThreads(threads);
    matrix(c).noalias() = matrix(a) * matrix(b);
  };
  auto variants =
      bench::variants(bench::with_pleat::matmul<bench::by_hand>, bench::with_pleat::matmul<bench::automatic>,
                      bench::with_pleat::matmul<bench::profiled>, halide_matmul_argv, reference::matmul, a, b, c);
  variants.push_back({"eigen", with_eigen, variants.front().output});
  bench::measure({"numerics", "matmul", variants, {.relative = 1e-4}});
}
