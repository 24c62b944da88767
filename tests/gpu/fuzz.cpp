// Random pipelines, GPU schedules, sizes, origins and strides, against the oracle.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "on_emulator.hpp"
#include "support/interpreted_gpu.hpp"
#include "support/random/runners.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

case_runner on_gpu(const std::function<void(gpu_plan<list>&)>& damage = {}) {
  return [damage](choices& pick, std::string* description) -> outcome {
    machine target = test_gpu;
    target.has_fma = pick.one_in(2);
    const model::pipeline written = model::random_pipeline(pick);
    program scheduled = model::program_for(written, target);
    add_random_schedule(scheduled, pick);
    if (description != nullptr) *description = source_of(written) + source_of_schedule(scheduled);

    gpu_plan<list> built = gpu_plan_for(scheduled);
    if (scheduled.refused()) return skipped("refused");
    if (damage) damage(built);
    const emulator where{{48 << 10, pick.among({INT_MAX, INT_MAX, 3}), pick.among({2048, 4})}};
    const runner call = [&](arrays& given) { run_within_budget(borrowed(built), given, where); };
    return check_random_call(written, call, target.has_fma, pick);
  };
}

constexpr void coordinates_in_cells(pleat::graph& g) {
  pleat::axis x{g}, y{g};
  pleat::stage<int, 2> out{g};
  out(x, y) = x * x + 1000 * y * y;
  out.vectorize(x, 4).unroll(y, 2).gpu_tile(x, y, 2, 2);
  g.output(out);
}

}  // namespace

// The interpreter counts the points of a cell for itself, so only compiled code shows this.
TEST_CASE("each point of a compiled cell has its own coordinates") {
  pleat::buffer<int, 2> out{19, 9};
  tested::pipeline<coordinates_in_cells>(out);
  for (int y = 0; y < 9; ++y)
    for (int x = 0; x < 19; ++x) CHECK(out(x, y) == x * x + 1000 * y * y);
}

TEST_CASE("no GPU schedule changes a result") { CHECK(fuzz_as_asked(2000, on_gpu()) == ""); }

TEST_CASE("the fuzzer catches a missing barrier") {
  const fuzz_result result = fuzz(0, 2000, on_gpu([](gpu_plan<list>& built) {
                                    for (const gpu_kernel& k : built.kernels)
                                      if (built.sources.passes[k.passes.end - 1].shares == sharing::never)
                                        built.sources.passes[k.passes.end - 1].waits = false;
                                  }));
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}
