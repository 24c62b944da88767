// Profiles, traces and reports in a file that nvcc compiles.
#include <catch2/catch_test_macros.hpp>

#include <pleat/inspect.hpp>

#include "on_gpu.hpp"

using namespace pleat;

namespace {

constexpr void roots(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<float, 2> in{g, "in"};
  const stage<float, 2> f{g, "f"}, out{g, "out"};
  f(x, y) = sqrt(in(x, y));
  out(x, y) = f(x, y) + f(x, y + 1);
  f.compute_root();
  g.output(out);
}

}  // namespace

TEST_CASE("CUDA events time each kernel, and a trace reads the device") {
  tested::skip_if_absent();
  buffer<float, 2> host{512, 257};
  host(3, 4) = 9, host(7, 5) = -1;
  device_buffer<float, 2> in{512, 257}, out{512, 256};
  copy(host, in);

  profile figures;
  pipeline<roots>(profiled(figures, gpu{}), in, out);
  CHECK(figures["f"].seconds > 0);
  CHECK(figures["out"].seconds > 0);
  CHECK(figures["f"].heap_peak == 512 * 257 * 4);

  trace seen{"f"};
  pipeline<roots>(traced(seen, gpu{}), in, out);
  CHECK(seen.values<float, 2>("f")(3, 4) == 3);
  CHECK(seen.first_nan() == nan_place{"f", {7, 5}});
}

TEST_CASE("with no device, a profiled call throws and leaves its profile empty") {
  if (support::has_device()) SKIP("there is a CUDA device");
  const device_view<float, 2> nothing;
  profile figures;
  CHECK_THROWS_AS(pipeline<roots>(profiled(figures, gpu{}), nothing, nothing), error);
  CHECK(figures.calls == 0);
}

TEST_CASE("a .cu file can make a report") {
  CHECK(gpu_report(pipeline<roots>).loop_nest().starts_with("store f in global memory\n"));
}
