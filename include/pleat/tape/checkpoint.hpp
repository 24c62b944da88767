// A long loop differentiated in a fixed amount of memory, by Griewank's binomial checkpointing.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "deviation.hpp"
#include "rule.hpp"
#include "tape.hpp"

#include "../core/begin.hpp"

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

template <class T> std::vector<T> values_of(const std::vector<ad::var<T>>& xs) {
  std::vector<T> values(xs.size());
  std::ranges::transform(xs, values.begin(), [](const ad::var<T>& x) { return x.value(); });
  return values;
}

template <class Step, class V>
void take_step(const Step& step, std::vector<V>& state, const std::vector<V>& params, std::size_t i) {
  const std::size_t size = state.size();
  step(state, params, i);
  if (state.size() != size)
    fail("step %zu of a checkpointed loop changes the size of the state from %zu to %zu", i, size, state.size());
}

// One step at a time, on a tape of its own. The inputs take the first slots: the state, then the params.
template <class T> struct recorded_step {
  recording<T> tape{most_records};
  std::vector<ad::var<T>> state, params;
  std::vector<slot> results;

  recorded_step() { tape.mark_as_replay(); }

  template <class Step>
  void record(const Step& step, const std::vector<T>& start, const std::vector<T>& param_values, std::size_t i) {
    identity next = tape.append_separate_inputs(start.size() + param_values.size());
    const auto input = [&](const T& value) { return var_access::make(value, next++); };
    const auto slot_of = [&](const ad::var<T>& x) { return tape.slot_for_operand(var_access::id_of(x)); };
    state.resize(start.size());
    params.resize(param_values.size());
    results.resize(start.size());
    std::ranges::transform(start, state.begin(), input);
    std::ranges::transform(param_values, params.begin(), input);
    take_step(step, state, params, i);
    std::ranges::transform(state, results.begin(), slot_of);
    tape.check_has_no_traps();
  }
};

template <class T, class Step> class checkpointed_run {
 public:
  checkpointed_run(recording<T>& tape, std::vector<T> start, std::vector<T> params, std::size_t steps, std::size_t room,
                   Step step)
      : tape_(tape),
        first_result_(tape.head().next_id),
        params_(std::move(params)),
        steps_(steps),
        step_(std::move(step)),
        states_(std::move(start), room) {}

  // Leaves behind the snapshots that the reverse sweep needs first. The last step runs on vars, since plain numbers
  // would not show what it captures, nor mark what it lets out by any way but the state.
  const std::vector<T>& forward() {
    const record_stream::pause no_recording(tape_);
    recorded_step<T> last;
    last.tape.inherit_sources(first_result_, last.tape.base());
    last.record(step_, state_before(steps_ - 1), params_, steps_ - 1);
    tape_.inherit_sources(last.tape, first_result_);
    end_ = values_of(last.state);
    return end_;
  }

  // The adjoints of the inputs are those of the start, then those of the params.
  void operator()(std::span<const T> of_end, std::span<T> of_inputs) {
    const std::size_t size = of_end.size();
    std::ranges::copy(of_end, of_inputs.begin());
    recorded_step<T> replay;
    std::vector<T> expected = end_;
    for (std::size_t i = steps_; i-- > 0;) {
      const std::vector<T>& start = state_before(i);
      replay.tape.clear();
      replay.record(step_, start, params_, i);
      tape_.inherit_sources(replay.tape, first_result_);
      check_repeats(start, expected, replay.state, i);
      expected = start;

      T* const adjoints = replay.tape.fresh_adjoints();
      for (std::size_t j = 0; j < size; ++j) adjoints[replay.results[j]] += of_inputs[j];
      replay.tape.sweep();
      std::copy_n(adjoints + 1, size, of_inputs.begin());
      for (std::size_t j = size; j < of_inputs.size(); ++j) of_inputs[j] += adjoints[j + 1];
    }
  }

 private:
  using real = primal_type<T>;

  void advance(std::vector<T>& state, std::size_t i) const { take_step(step_, state, params_, i); }

  // Not inlined, so that every pass rounds alike.
  [[gnu::noinline]] const std::vector<T>& state_before(std::size_t i) {
    return states_.before(i, [this](std::vector<T>& state, std::size_t step) { advance(state, step); });
  }

  template <class V> static deviation<real> deviation_of(const std::vector<T>& earlier, const std::vector<V>& now) {
    deviation<real> found;
    for (std::size_t j = 0; j < now.size(); ++j) found.add(primal(earlier[j]), primal(now[j]));
    return found;
  }

  // Vars may round otherwise than plain numbers, and a step may magnify that. So a difference that is more than
  // rounding, but still small, is allowed if the step repeats on plain numbers.
  void check_repeats(const std::vector<T>& start, const std::vector<T>& expected, const std::vector<ad::var<T>>& found,
                     std::size_t i) const {
    const auto is_rounding = [&](const deviation<real>& difference) {
      constexpr real rounding = 16 * std::numeric_limits<real>::epsilon();
      return difference.is_within(rounding, expected) || difference.is_within(rounding, start);
    };
    const deviation<real> on_vars = deviation_of(expected, found);
    if (is_rounding(on_vars)) return;

    const real small = std::cbrt(std::numeric_limits<real>::epsilon());
    const bool is_small = on_vars.is_within(small, std::array{real(1)}) || on_vars.is_within(small, expected) ||
                          on_vars.is_within(small, start) || on_vars.is_within(small, params_);
    std::vector<T> again = start;
    advance(again, i);
    if (!is_small || !is_rounding(deviation_of(expected, again))) refuse_unrepeatable_step(i);
  }

  recording<T>& tape_;
  identity first_result_;
  std::vector<T> params_, end_;
  std::size_t steps_;
  Step step_;
  snapshots<std::vector<T>> states_;
};

}  // namespace pleat::detail::taping

namespace pleat::ad {

// Calls `step(state, params, i)` for each i in [0, steps) and returns the last state, as one record that keeps at most
// `snapshots` states. The step must be generic, for it runs on plain numbers to advance and on vars to be reversed.
template <class V, class Step>
std::vector<V> checkpointed_loop(std::vector<V> state, const std::vector<V>& params, std::size_t steps,
                                 std::size_t snapshots, Step step) {
  detail::check_room_for(snapshots);
  if constexpr (detail::recorded<V>) {
    const detail::tape_choice<typename V::value_type> chosen([&](auto& to) {
      for (const V& x : state) to.add_operand(detail::var_access::id_of(x));
      for (const V& x : params) to.add_operand(detail::var_access::id_of(x));
    });
    if (steps > 0 && chosen.tape() != nullptr) {
      detail::checkpointed_run run(*chosen.tape(), detail::values_of(state), detail::values_of(params), steps,
                                   snapshots, std::move(step));
      const std::vector end = run.forward();
      state.insert(state.end(), params.begin(), params.end());
      return array_rule(state, end, std::move(run));
    }
    for (std::size_t i = 0; i < steps; ++i) detail::take_step(step, state, params, i);
  } else {
    for (std::size_t i = 0; i < steps; ++i) std::as_const(step)(state, params, i);
  }
  return state;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
