// The fuzzer's random pipelines and GPU schedules, compiled to real kernels. The file that includes this first says
// what `tested` is.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "support/describe.hpp"
#include "support/random_call.hpp"
#include "support/random_schedule.hpp"

#ifndef PLEAT_COMPILED_CASES
#define PLEAT_COMPILED_CASES 10
#endif
#ifndef PLEAT_FIRST_COMPILED_CASE
#define PLEAT_FIRST_COMPILED_CASE 6
#endif

namespace random_cases {

using namespace support;

template <int Seed> constexpr void definition(pleat::graph& g) {
  choices pick(Seed);
  add_random_graph(pleat::detail::access::program_of(g), pick);
  add_random_schedule(pleat::detail::access::program_of(g), pick);
}

// Returns how many calls were checked.
inline int check(int seed, void (*run)(arrays&)) {
  choices pick(static_cast<std::uint64_t>(seed));
  program as_written{any_gpu};
  add_random_graph(as_written, pick);
  int ran = 0;
  for (int call = 0; call < 20; ++call) {
    const outcome result = check_random_call(as_written, run, pick);
    if (!result.failure.empty())
      FAIL("seed " << seed << ", call " << call << "\n" << describe(as_written) << result.failure);
    ran += result.ran ? 1 : 0;
  }
  return ran;
}

template <int Seed> int check_compiled() {
  if constexpr (is_accepted<kept_gpu_plan<definition<Seed>>>)
    return check(Seed, tested::run<definition<Seed>>);
  else
    return 0;
}

template <int... Case> int check_all(std::integer_sequence<int, Case...>) {
  return (check_compiled<PLEAT_FIRST_COMPILED_CASE + Case>() + ...);
}

}  // namespace random_cases

TEST_CASE("compiled GPU kernels agree with the oracle") {
  tested::skip_if_absent();
  CHECK(random_cases::check_all(std::make_integer_sequence<int, PLEAT_COMPILED_CASES>{}) > 4 * PLEAT_COMPILED_CASES);
}
