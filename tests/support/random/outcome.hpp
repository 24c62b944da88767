// What became of one random case.
#pragma once

#include <string>

namespace support {

struct outcome {
  std::string failure = {};      // Empty if there was none.
  std::string skipped_for = {};  // Why nothing was checked; empty if something was.
  int compared = 0;              // Elements that the oracle decided, and those that it left open.
  int undecided = 0;

  bool ran() const { return skipped_for.empty(); }
  bool passed() const { return ran() && failure.empty(); }
};

inline outcome failed(std::string how) { return {std::move(how)}; }
inline outcome skipped(std::string why) { return {{}, std::move(why)}; }

// Thrown by a back end, to give up a case that needs too much work.
struct too_much_work {};

}  // namespace support
