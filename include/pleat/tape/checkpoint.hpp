// A long loop differentiated in a fixed amount of memory, by Griewank's binomial checkpointing.
#pragma once

#include <algorithm>
#include <vector>

#include "rule.hpp"
#include "tape.hpp"

namespace pleat::detail::taping {

// How far to go before the next snapshot, to reverse `steps` steps with the fewest repeats. `snapshots` counts the one
// just taken. With s snapshots and no step advanced more than r times, the reach is (s + r)! / (s! r!) steps.
constexpr std::size_t next_stride(std::size_t steps, std::size_t snapshots) {
  if (snapshots == 1) return steps - 1;
  snapshots = std::min(snapshots, steps);
  std::size_t reach = 1, shorter_reach = 0;  // For r - 1 repeats, and r - 2.
  for (std::size_t r = 1;; ++r) {
    const std::size_t further = reach * (snapshots + r) / r;
    if (further >= steps) return std::min(reach, steps - (reach - shorter_reach));
    shorter_reach = std::exchange(reach, further);
  }
}

inline void check_room_for(std::size_t snapshots) {
  if (snapshots == 0) fail("a checkpointed loop needs room for at least 1 snapshot, not 0");
}

// Gives a loop's states from the last to the first, keeping at most `room` of them.
template <class State> class snapshots {
 public:
  snapshots(State start, std::size_t room) : room_(room) { kept_.push_back(current_ = {0, std::move(start)}); }

  // The state before step `target`. On the way it takes the snapshots that serve best to reverse the steps up to there.
  template <class Advance> const State& before(std::size_t target, Advance advance) {
    if (current_.step == target) return current_.state;
    while (kept_[count_ - 1].step > target) --count_;
    snapshot moving = std::move(current_);
    current_.step = SIZE_MAX;  // If a step throws, no state is left half done.
    moving = kept_[count_ - 1];
    while (target > moving.step) {  // nvcc would take `step <` for a template.
      const std::size_t stop = moving.step + next_stride(target + 1 - moving.step, room_ - count_ + 1);
      for (; stop > moving.step; ++moving.step) advance(moving.state, moving.step);
      if (moving.step == target) break;
      if (count_ == kept_.size())
        kept_.push_back(moving);
      else
        kept_[count_] = moving;
      ++count_;
    }
    return (current_ = std::move(moving)).state;
  }

 private:
  struct snapshot {
    std::size_t step;
    State state;
  };

  std::size_t room_;
  snapshot current_;
  std::vector<snapshot> kept_;  // Those past count_ are spent, and held only for their memory.
  std::size_t count_ = 1;
};

template <class T, class Step> class checkpointed_run {
 public:
  checkpointed_run(std::vector<T> start, std::vector<T> params, std::size_t steps, std::size_t room, Step step)
      : params_(std::move(params)), steps_(steps), step_(std::move(step)), states_(std::move(start), room) {}

  // Leaves behind the snapshots that the reverse sweep needs first.
  std::vector<T> forward() {
    std::vector<T> end = state_before(steps_ - 1);
    take_step(end, params_, steps_ - 1);
    return end;
  }

  // The adjoints of the inputs are those of the start, then those of the params.
  void operator()(std::span<const T> of_end, std::span<T> of_inputs) {
    const std::span<T> of_state = of_inputs.first(of_end.size()), of_params = of_inputs.subspan(of_end.size());
    std::ranges::copy(of_end, of_state.begin());
    ad::tape<T> tape;
    std::vector<ad::var<T>> before(of_state.size()), after, params(params_.size());
    const auto input = [&](const T& value) { return tape.input(value); };
    for (std::size_t i = steps_; i-- > 0;) {
      tape.clear();
      std::ranges::transform(state_before(i), before.begin(), input);
      std::ranges::transform(params_, params.begin(), input);
      take_step(after = before, params, i);
      tape.backward(after, of_state);
      for (std::size_t j = 0; j < before.size(); ++j) of_state[j] = tape.grad(before[j]);
      for (std::size_t j = 0; j < params.size(); ++j) of_params[j] += tape.grad(params[j]);
    }
  }

 private:
  const std::vector<T>& state_before(std::size_t i) {
    return states_.before(i, [this](std::vector<T>& state, std::size_t step) { take_step(state, params_, step); });
  }

  template <class V> void take_step(std::vector<V>& state, const std::vector<V>& params, std::size_t i) {
    const std::size_t size = state.size();
    std::as_const(step_)(state, params, i);
    if (state.size() != size)
      fail("step %zu of a checkpointed loop changes the size of the state from %zu to %zu", i, size, state.size());
  }

  std::vector<T> params_;
  std::size_t steps_;
  Step step_;
  snapshots<std::vector<T>> states_;
};

template <class T> std::vector<T> values_of(const std::vector<ad::var<T>>& xs) {
  std::vector<T> values(xs.size());
  std::ranges::transform(xs, values.begin(), [](const ad::var<T>& x) { return x.value(); });
  return values;
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// Calls `step(state, params, i)` for each i in [0, steps) and returns the last state, as one record that keeps at most
// `snapshots` states. The step must be generic, for it runs on plain numbers to advance and on vars to be reversed.
template <class V, class Step>
std::vector<V> checkpointed_loop(std::vector<V> state, const std::vector<V>& params, std::size_t steps,
                                 std::size_t snapshots, Step step) {
  detail::check_room_for(snapshots);
  if constexpr (detail::recorded<V>) {
    if (steps == 0) return state;
    detail::checkpointed_run run(detail::values_of(state), detail::values_of(params), steps, snapshots,
                                 std::move(step));
    const std::vector end = run.forward();
    state.insert(state.end(), params.begin(), params.end());
    return array_rule(state, end, std::move(run));
  } else {
    for (std::size_t i = 0; i < steps; ++i) std::as_const(step)(state, params, i);
    return state;
  }
}

}  // namespace pleat::ad
