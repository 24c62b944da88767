#include "fuzzer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/sanitized.hpp"

#ifdef IS_SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

namespace support {
namespace {

// The seed of the case that is running, for when a sanitizer ends the program.
int current_seed = 0;

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

// Drops and lowers decisions for as long as the case still fails.
std::vector<int> shrunk(std::vector<int> decisions, const case_runner& run) {
  bool has_shrunk = setting("PLEAT_FUZZ_SHRINKS", 1) != 0;
  const auto keep_if_it_fails = [&](const std::vector<int>& candidate) {
    choices pick(candidate);
    if (run(pick, nullptr).failure.empty()) return;
    decisions = candidate;
    has_shrunk = true;
  };
  const auto count = [&] { return static_cast<int>(decisions.size()); };
  while (std::exchange(has_shrunk, false)) {
    for (const int length : {64, 16, 4, 2, 1})
      for (int at = count() - length; at >= 0; at = std::min(at - 1 - length / 8, count() - length)) {
        std::vector<int> candidate = decisions;
        candidate.erase(candidate.begin() + at, candidate.begin() + at + length);
        keep_if_it_fails(candidate);
      }
    for (int at = 0; at < count(); ++at)
      for (const int lower : {0, decisions[at] - 1}) {
        std::vector<int> candidate = decisions;
        candidate[at] = lower;
        if (lower >= 0 && lower < decisions[at]) keep_if_it_fails(candidate);
      }
  }
  return decisions;
}

}  // namespace

void fuzz_result::count(const outcome& each) {
  ++(each.ran() ? ran : skipped[each.skipped_for]);
  compared += each.compared;
  undecided += each.undecided;
}

int fuzz_result::skipped_in_all() const {
  int all = 0;
  for (const auto& [reason, count] : skipped) all += count;
  return all;
}

std::string fuzz_result::counts() const {
  std::string text = std::to_string(ran) + " checked, on " + std::to_string(compared) + " elements, with " +
                     std::to_string(undecided) + " left open; " + std::to_string(skipped_in_all()) + " skipped";
  for (const auto& [reason, count] : skipped) text += "; " + reason + ": " + std::to_string(count);
  return text;
}

fuzz_result fuzz(int first_seed, int cases, const case_runner& run) {
  fuzz_result result;
  for (current_seed = first_seed; result.ran < cases && result.skipped_in_all() < 2 * cases + 100; ++current_seed) {
    choices pick(static_cast<std::uint64_t>(current_seed));
    const outcome first = run(pick, nullptr);
    result.count(first);
    if (first.failure.empty()) continue;
    choices smallest(shrunk(pick.made, run));
    std::string description;
    const std::string failure = run(smallest, &description).failure;
    result.report.append("seed " + std::to_string(current_seed)).append(", shrunk to:\n" + description).append(failure);
    break;
  }
  return result;
}

std::string fuzz_as_asked(int usual_cases, const case_runner& run) {
#ifdef IS_SANITIZED
  __sanitizer_set_death_callback([] { std::fprintf(stderr, "To repeat it, set PLEAT_FUZZ_SEED=%d\n", current_seed); });
#endif
  const int first = setting("PLEAT_FUZZ_SEED", 0), cases = setting("PLEAT_FUZZ_CASES", usual_cases);
  const fuzz_result result = fuzz(first, cases, run);
  std::printf("From seed %d: %s\n", first, result.counts().c_str());
  if (!result.report.empty()) return result.report;
  if (result.ran < cases) return "most cases were skipped, so little was tested";
  const bool is_mostly_open = cases >= usual_cases && 4 * result.undecided > result.compared;
  return is_mostly_open ? "the oracle left over a fifth of the elements open, so little was tested" : "";
}

}  // namespace support
