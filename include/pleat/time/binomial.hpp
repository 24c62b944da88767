// Where to keep checkpoints, so that the fewest steps are computed again. The method is Griewank's (1992).
#pragma once

#include "arrays.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// A stretch of steps is reversed from its first state, with room for some more. Either all its states fit in that room,
// or it is cut in two: the later part is reversed from a checkpoint, with one state's room less, and then the earlier.
class binomial_schedule {
 public:
  binomial_schedule(int steps_in_a_state, int most_states, scratch& notes)
      : steps_in_a_state_(steps_in_a_state), longest_(make_items<int64>(notes, most_states + 1)) {}

  // The longest stretch that need not be cut. The pool has one array to spare, and the last step is not computed.
  static int64 longest_whole(int64 states, int steps_in_a_state) { return states * steps_in_a_state + 2; }
  int64 longest_whole(int states) const { return longest_whole(states, steps_in_a_state_); }

  // The length of the earlier part, for a stretch that must be cut.
  int cut(int length, int states) const {
    // After each round, longest_[s] is the longest stretch for s states in which no step is computed more often.
    for (int s = 0; s <= states; ++s) longest_[s] = longest_whole(s);
    int64 two_rounds_ago = 1;
    for (;;) {
      const int64 last_round = longest_[states];
      for (int s = 1; s <= states; ++s) longest_[s] = lesser<int64>(longest_[s] + longest_[s - 1], INT_MAX);
      if (longest_[states] >= length) return static_cast<int>(greater(two_rounds_ago, length - longest_[states - 1]));
      two_rounds_ago = last_round;
    }
  }

 private:
  int steps_in_a_state_;
  int64* longest_;
};

// How many states to make room for, of which one is the step in hand and the rest are checkpoints.
inline int states_for(const steps& run, int64 bytes_of_a_state, int steps_in_a_state) {
  constexpr int64 ample_bytes = int64{64} << 20;  // With no cap, this much is used if it spares any step.
  constexpr int64 most_bytes = int64{2} << 30;    // No more is, to spare a third pass.
  constexpr int64 ample_states = 1024;
  constexpr int64 least_states = 8;
  constexpr int64 most_states = 1 << 22;
  const int64 for_all = lesser(greater<int64>(ceil_divide(run.count - 2, steps_in_a_state), 1), most_states);
  if (run.memory != 0) {
    const auto checkpoints = static_cast<int64>(lesser<std::uint64_t>(run.memory, INT64_MAX)) / bytes_of_a_state;
    if (checkpoints == 0 && for_all > 1)
      fail("steps{.memory = %zu} has no room for a checkpoint, which takes %lld bytes", run.memory,
           static_cast<long long>(bytes_of_a_state));
    return static_cast<int>(lesser(for_all, checkpoints + 1));
  }
  int64 for_two_passes = 0;
  for (int64 longest = 2; longest < run.count;)
    longest += binomial_schedule::longest_whole(++for_two_passes, steps_in_a_state);
  const int64 wanted = greater(lesser(for_two_passes, most_bytes / bytes_of_a_state), least_states);
  return static_cast<int>(lesser(for_all, greater(wanted, lesser(ample_bytes / bytes_of_a_state, ample_states))));
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
