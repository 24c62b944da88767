// Ranks that each have a GPU, through nvcc and the real launch code.
#include <pleat/mpi_cuda.hpp>

#include "ranks.hpp"

using namespace pleat;

namespace {

constexpr void ring(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> now{g, "now"};
  stage<float, 2> next{g, "next"};
  const auto u = edge_wrap(now);
  next(x, y) = u(x - 1, y - 1) + 2 * u(x + 1, y + 2);
  g.carry(now, next);
  g.output(next);
}

constexpr void sum_of_squares(graph& g) {
  input<float, 2> in{g, "in"};
  range rx{g, 0, in.end(0)}, ry{g, 0, in.end(1)};
  stage<float, 0> total{g, "total"};
  total() = sum(rx, ry, in(rx, ry) * in(rx, ry));
  g.output(total);
}

const box<2> whole{{0, 101}, {0, 93}};

bool is_part_of(const device_distributed<float, 2>& array, const buffer<float, 2>& expected) {
  buffer<float, 2> block{array.local().region()};
  copy(array.local(), block);
  return ranks::is_part_of<float, 2>(block, expected);
}

}  // namespace

TEST_CASE("steps, their gradient and a total on several GPUs are those of one processor") {
  const buffer<float, 2> first = ranks::filled<float>(whole);
  buffer<float, 2> last{whole}, slopes{whole};
  float total = 0;
  value_and_gradient<ring, "now">(steps{3}, first, last, first, slopes);
  pipeline<sum_of_squares>(first, total);

  device_distributed<float, 2> u{MPI_COMM_WORLD, whole}, shared_last{MPI_COMM_WORLD, whole},
      shared_slopes{MPI_COMM_WORLD, whole};
  copy(first.crop(u.local().region()), u.local());
  value_and_gradient<ring, "now">(mpi_gpu{MPI_COMM_WORLD}, steps{3}, u, shared_last, u, shared_slopes);
  CHECK(is_part_of(shared_last, last));
  CHECK(is_part_of(shared_slopes, slopes));

  device_buffer<float, 0> on_device;
  buffer<float, 0> shared_total;
  pipeline<sum_of_squares>(mpi_gpu{MPI_COMM_WORLD}, u, on_device);
  copy(on_device, shared_total);
  CHECK(shared_total() == total);
}
