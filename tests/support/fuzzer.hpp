// Random graphs, schedules and calls, through the real lowering and driver and the interpreter.
#pragma once

#include <cstdlib>
#include <functional>

#include "describe.hpp"
#include "random_call.hpp"
#include "random_schedule.hpp"

#ifdef PLEAT_SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

namespace support {

// Damages a plan, to show that the fuzzer would notice.
using sabotage = std::function<void(plan<list>&)>;

inline outcome run_case(choices& pick, const sabotage& damage, std::string* description) {
  const machine target{pick.among({16, 32, 64, 0}), pick.one_in(2), false, 50000, pick.among({32, 32, 1}),
                       pick.among({1, 1, 256, 2}),  pick.below(2)};
  program as_written{target}, scheduled{target};
  choices again = pick;
  add_random_graph(as_written, again);
  add_random_graph(scheduled, pick);
  add_random_schedule(scheduled, pick);
  if (description != nullptr)
    *description = describe(scheduled) +
                   string_of(joined("vectors of ", target.vector_bytes, " bytes, runs of ", target.min_run, "\n"));

  plan<list> built = plan_for(scheduled);
  if (scheduled.refused()) return {};
  if (damage) damage(built);
  return check_random_call(as_written, borrowed(built), interpreting_back_end(), pick);
}

// Makes a case from its decisions and runs it. It describes the case if given somewhere to.
using case_runner = std::function<outcome(choices&, std::string* description)>;

inline case_runner on_cpu(const sabotage& damage = {}) {
  return [damage](choices& pick, std::string* description) { return run_case(pick, damage, description); };
}

// Drops and lowers decisions for as long as the case still fails.
inline list<int> shrunk(list<int> decisions, const case_runner& run) {
  const auto still_fails = [&](const list<int>& candidate) {
    choices pick(candidate);
    const bool fails = !run(pick, nullptr).failure.empty();
    if (fails) decisions = candidate;
    return fails;
  };
  for (bool progress = true; progress;) {
    progress = false;
    for (const int length : {16, 8, 4, 2, 1})
      for (int at = decisions.size() - length; at >= 0; at = lesser(at - 1, decisions.size() - length)) {
        list<int> candidate = decisions;
        for (int i = 0; i < length; ++i) candidate.erase(at);
        progress = still_fails(candidate) || progress;
      }
    for (int at = 0; at < decisions.size(); ++at)
      for (const int lower : {0, decisions[at] - 1}) {
        list<int> candidate = decisions;
        candidate[at] = lower;
        progress = (lower >= 0 && lower < decisions[at] && still_fails(candidate)) || progress;
      }
  }
  return decisions;
}

struct fuzz_result {
  int ran = 0;
  std::string report;  // Empty if no case failed.
};

// The seed of the case that is running, for when a sanitizer ends the program.
inline int current_seed = none;

// Stops at the first failure, or once `cases` have run.
inline fuzz_result fuzz(int first_seed, int cases, const case_runner& run) {
  fuzz_result result;
  for (current_seed = first_seed; result.ran < cases; ++current_seed) {
    choices pick(static_cast<std::uint64_t>(current_seed));
    const outcome first = run(pick, nullptr);
    result.ran += first.ran ? 1 : 0;
    if (first.failure.empty()) continue;
    choices smallest(shrunk(pick.made, run));
    std::string description;
    const std::string failure = run(smallest, &description).failure;
    result.report.append("seed " + std::to_string(current_seed)).append(", shrunk to:\n" + description).append(failure);
    break;
  }
  return result;
}

inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

// As many cases as the environment asks for, from the seed that it gives. Returns a report, or nothing.
inline std::string fuzz_as_asked(int usual_cases, const case_runner& run) {
#ifdef PLEAT_SANITIZED
  __sanitizer_set_death_callback([] { std::fprintf(stderr, "To repeat it, set PLEAT_FUZZ_SEED=%d\n", current_seed); });
#endif
  const int first = setting("PLEAT_FUZZ_SEED", 0), cases = setting("PLEAT_FUZZ_CASES", usual_cases);
  const std::string report = fuzz(first, cases, run).report;
  return current_seed - first < 3 * cases + 100 ? report : report + "most cases were refused, so little was tested";
}

}  // namespace support
