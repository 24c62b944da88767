// cpu{} in a file that nvcc compiles.
#include "support/on_cpu.hpp"

#include "gallery/stencils.hpp"

namespace {

using namespace pleat;

// It does not compile if a compiler other than the host's evaluates it.
template <int Any> constexpr void waves(graph& g) {
  if (!detail::is_host_compiler<Any>) throw 0;
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};
  out(x) = exp(-in(x)) * sin(in(x)) + static_cast<float>(g.target().lanes<float>());
  g.output(out);
}

}  // namespace

TEST_CASE("a .cu file has vectors and their functions on the CPU, and only the host's compiler plans for it") {
  buffer<float, 1> in{100}, out{100};
  for (int x = 0; x < 100; ++x) in(x) = 0.1f * static_cast<float>(x);
  pipeline<waves<0>>(in, out);
  const float lanes = out(0);
  CHECK(lanes >= 4);
  for (int x = 0; x < 100; ++x) CHECK(std::abs(out(x) - lanes - std::exp(-in(x)) * std::sin(in(x))) < 1e-5f);
}
