// Runs random cases, counts what became of each, and shrinks the first that fails.
#pragma once

#include <functional>
#include <map>

#include "choices.hpp"
#include "outcome.hpp"

namespace support {

// Makes a case from its decisions and runs it. It describes the case if given somewhere to.
using case_runner = std::function<outcome(choices&, std::string* description)>;

struct fuzz_result {
  int ran = 0;
  std::map<std::string, int> skipped;  // By reason.
  long long compared = 0;
  long long undecided = 0;
  std::string report;  // Empty if no case failed.

  void count(const outcome& each);
  int skipped_in_all() const;
  std::string counts() const;
};

// Stops at the first failure, once `cases` have run, or once far more than that have been skipped.
fuzz_result fuzz(int first_seed, int cases, const case_runner& run);

// As many cases as PLEAT_FUZZ_CASES asks for, from PLEAT_FUZZ_SEED on. It prints the counts, and returns a report or
// nothing. With PLEAT_FUZZ_SHRINKS=0 a failure is reported as it was found.
std::string fuzz_as_asked(int usual_cases, const case_runner& run);

}  // namespace support
