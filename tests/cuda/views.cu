// Views of the arrays of CUDA's own libraries.
#include "on_gpu.hpp"

#include <thrust/device_vector.h>
#include <cuda/std/mdspan>

#include <pleat/interop/mdspan.hpp>
#include <pleat/interop/thrust.hpp>

using namespace pleat;

namespace {

constexpr void tagged(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const stage<int, 2> out{g, "out"};
  out(x, y) = 100 * input<int, 2>{g, "in"}(x, y) + 10 * x + y;
  g.output(out);
}

}  // namespace

TEST_CASE("a Thrust vector and a cuda::std::mdspan are viewed with their own indices") {
  tested::skip_if_absent();
  std::vector<int> values{1, 2, 3, 4, 5, 6};
  const thrust::device_vector<int> in = values;
  thrust::device_vector<int> out = values;
  static_assert(std::same_as<decltype(device_view_of(in)), device_view<const int, 1>>);

  const cuda::std::mdspan last_index_fastest(out.data().get(), 3, 2);
  pipeline<tagged>(gpu{}, device_view_of(in, {3, 2}), device_view_of(last_index_fastest));
  copy(device_view_of(out), view<int, 1>{values.data(), {6}});
  CHECK(values == std::vector{100, 401, 210, 511, 320, 621});
  CHECK_THROWS_AS(device_view_of(in, {4, 2}), pleat::error);
}
