// Random pipelines, schedules, sizes, origins and strides, against the oracle.
#include <cstdlib>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/fuzzer.hpp"

#ifdef PLEAT_SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

}  // namespace

TEST_CASE("no schedule changes a result") {
#ifdef PLEAT_SANITIZED
  __sanitizer_set_death_callback([] { std::fprintf(stderr, "To repeat it, set PLEAT_FUZZ_SEED=%d\n", current_seed); });
#endif
  const int first = setting("PLEAT_FUZZ_SEED", 0), cases = setting("PLEAT_FUZZ_CASES", 3000);
  const fuzz_result result = fuzz(first, cases);
  REQUIRE(result.report == "");
  CHECK(current_seed - first < 3 * cases + 100);  // Else it would be testing little but refusals.
}

// The planted faults stay inside their storage, so that only a wrong value can give them away.
TEST_CASE("the fuzzer catches a window that slides one row short") {
  const fuzz_result result = fuzz(0, 3000, [](plan<list>& built) {
    for (const visit& v : built.visits) {
      if (!built.stages[v.stage].kept || built.stages[v.stage].folded == 0) continue;
      for (int n = v.footprints.begin; n < v.footprints.end; ++n) {
        const slice spans = built.bounds.footprints[built.numbers[n]].spans;
        for (int i = spans.begin; i < spans.end; ++i)
          if (span& s = built.bounds.spans[i]; (built.stages[v.stage].folded >> s.dimension & 1) != 0 && s.high > s.low)
            --s.high;
      }
    }
  });
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}

TEST_CASE("the fuzzer catches a tail that repeats part of an update") {
  const fuzz_result result = fuzz(0, 3000, [](plan<list>& built) {
    for (plan_kernel& k : built.kernels)
      if (k.lanes > 1 && k.loops.size() == 1 && k.vector_variable == 0) k.may_overlap = true;
  });
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}
