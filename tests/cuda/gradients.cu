#include "on_gpu.hpp"

#include <pleat/bridge.hpp>

template <class T, int N> using tested_array = pleat::ad::device_array<T, N>;
using tested_place = pleat::gpu;

#include "bridge/loops.hpp"
#include "gradient/calls.hpp"

namespace {

constexpr void dot_product(pleat::graph& g) {
  using namespace pleat;
  const input<float, 1> a{g, "a"}, b{g, "b"};
  const range each{g, "each", 0, a.extent(0)};
  const stage<float, 0> total{g, "total"};
  total() = sum(each, a(each) * b(each));
  g.output(total);
}

}  // namespace

TEST_CASE("a tape on a device leaves alone an error of the user's own") {
  using namespace pleat;
  tested::skip_if_absent();
  buffer<float, 1> host{3};
  host(1) = 5;
  device_buffer<float, 1> weights{3};
  copy(host, weights);
  void* too_much = nullptr;
  REQUIRE(cudaMalloc(&too_much, std::size_t{1} << 50) == cudaErrorMemoryAllocation);

  ad::tape<double> tape;
  const ad::device_array<float, 1> in = tape.input(ad::device_array<float, 1>{weights.region()});
  ad::var<double> total;
  ad::pipeline<dot_product>(gpu{}, in, ad::borrow(device_view<const float, 1>(weights)), total);
  tape.backward(total);
  copy(tape.grad(in), host);
  CHECK(host(1) == 5);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
}
