// Random pipelines, schedules, sizes, origins and strides, against the oracle.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/fuzzer.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("no schedule changes a result") { CHECK(fuzz_as_asked(3000, on_cpu()) == ""); }

// The planted faults stay inside their storage, so that only a wrong value can give them away.
TEST_CASE("the fuzzer catches a window that slides one row short") {
  const fuzz_result result = fuzz(0, 3000, on_cpu([](plan<list>& built) {
                                    for (const visit& v : built.visits) {
                                      if (!built.stages[v.stage].kept || built.stages[v.stage].folded == 0) continue;
                                      for (int n = v.footprints.begin; n < v.footprints.end; ++n) {
                                        const slice spans = built.bounds.footprints[built.numbers[n]].spans;
                                        for (int i = spans.begin; i < spans.end; ++i)
                                          if (span& s = built.bounds.spans[i];
                                              (built.stages[v.stage].folded >> s.dimension & 1) != 0 && s.high > s.low)
                                            --s.high;
                                      }
                                    }
                                  }));
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}

TEST_CASE("the fuzzer catches a tail that repeats part of an update") {
  const fuzz_result result = fuzz(0, 3000, on_cpu([](plan<list>& built) {
                                    for (plan_kernel& k : built.kernels)
                                      if (k.lanes > 1 && k.loops.size() == 1 && k.vector_variable == 0)
                                        k.may_overlap = true;
                                  }));
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}
