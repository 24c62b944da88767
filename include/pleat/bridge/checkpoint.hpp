// A checkpointed loop whose state is a tuple of arrays and vars.
#pragma once

#include <tuple>

#include <boost/hana/ext/std/tuple.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/transform.hpp>

#include "../tape/checkpoint.hpp"
#include "../tape/math.hpp"
#include "fingerprints.hpp"
#include "repeats.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class... Tuple> recording<double>* tape_for(const Tuple&... tuples) {
  const tape_choice<double> chosen([&](auto& to) {
    const auto add = [&](const auto& each) { to.add_operand(array_access::id_of(each)); };
    (boost::hana::for_each(tuples, add), ...);
  });
  return chosen.tape();
}

template <class Tuple> Tuple unrecorded(const Tuple& all, identity id) {
  return boost::hana::transform(all, [&](const auto& each) { return array_access::unrecorded(each, id); });
}

template <class Tuple> Tuple inputs_on(recording<double>& records, const Tuple& all) {
  return boost::hana::transform(all, [&](const auto& each) { return array_access::input_on(records, each); });
}

auto links_on(recording<double>& records, const auto& all) {
  auto links = boost::hana::transform(all, [](const auto& each) { return array_access::link_to(each); });
  boost::hana::for_each(links, [&](auto& each) { each.attach(records); });
  return links;
}

auto collect_all(const auto& links, adjoint_view<double> adjoints) {
  return boost::hana::transform(links, [&](const auto& each) { return each.collect(adjoints); });
}

template <class... Link>
void add_all(const std::tuple<Link...>& links, adjoint_view<double> adjoints,
             std::tuple<typename Link::values...> more) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (std::get<I>(links).add(adjoints, std::move(std::get<I>(more))), ...);
  }(std::index_sequence_for<Link...>{});
}

[[noreturn]] inline void refuse_capturing_step(std::size_t step) {
  fail("step %zu of a checkpointed loop uses an active value from outside; pass that among the params", step);
}

// A snapshot shares its arrays, so taking one copies nothing. While it advances, its values count as results that the
// tape could not record, so that a sweep throws if it needs one that a step let out by any way but the state.
template <class State, class Params, class Step> class checkpointed_arrays {
 public:
  checkpointed_arrays(recording<double>& tape, const State& start, const Params& params, std::size_t steps,
                      std::size_t room, Step step)
      : tape_(tape),
        first_result_(tape.head().next_id),
        params_(unrecorded(params, unrecorded_id())),
        steps_(steps),
        step_(std::move(step)),
        states_(unrecorded(start, unrecorded_id()), room),
        end_(unrecorded(start, unrecorded_id())) {}

  const State& forward() {
    const loop_pass pass;
    end_ = state_before(steps_ - 1);
    advance(end_, steps_ - 1);
    return end_;
  }

  // From the adjoints of the last state, to those of the first and of the params.
  template <class OfState> auto reverse(OfState of_state) {
    const loop_pass pass;
    recording<double> replay(most_records);
    replay.mark_as_replay();
    decltype(collect_all(links_on(replay, params_), {})) of_params{};
    State expected = end_;
    for (std::size_t i = steps_; i-- > 0;) {
      replay.clear();
      const auto [before, params, after] = record_step(replay, i, expected);
      const adjoint_view<double> adjoints{replay.fresh_adjoints(), 1};
      add_all(after, adjoints, std::move(of_state));
      add_all(params, adjoints, std::move(of_params));
      replay.sweep();
      of_state = collect_all(before, adjoints);
      of_params = collect_all(params, adjoints);
    }
    return std::pair{std::move(of_state), std::move(of_params)};
  }

 private:
  identity unrecorded_id() const { return first_result_ | unrecorded_bit; }

  // Gives links to the state before the step, to the params and to the state after it. That state must be `expected`,
  // which then becomes the one before.
  auto record_step(recording<double>& replay, std::size_t i, State& expected) {
    const State& start = state_before(i);
    State state = inputs_on(replay, start);
    const Params params = inputs_on(replay, params_);
    const auto before = links_on(replay, state);
    take_step(state, params, i);
    const auto after = links_on(replay, state);
    replay.check_has_no_traps();
    tape_.inherit_sources(replay, first_result_);
    if (!is_repeated(start, expected, state, params)) refuse_unrepeatable_step(i);
    expected = start;
    return std::tuple{before, links_on(replay, params), after};
  }

  // Not inlined, so that every call rounds alike.
  [[gnu::noinline]] void take_step(State& state, const Params& params, std::size_t i) const { step_(state, params, i); }

  void advance(State& state, std::size_t i) {
    take_step(state, params_, i);
    boost::hana::for_each(state, [&](const auto& each) {
      const identity id = array_access::id_of(each);
      if (tape_.slot_of(id) != 0) refuse_capturing_step(i);
      tape_.inherit_sources(id, first_result_);
    });
    state = unrecorded(state, unrecorded_id());
  }

  const State& state_before(std::size_t i) {
    return states_.before(i, [this](State& state, std::size_t step) { advance(state, step); });
  }

  recording<double>& tape_;
  identity first_result_;
  Params params_;
  std::size_t steps_;
  Step step_;
  snapshots<State> states_;
  State end_;
};

// For a loop with nothing to differentiate. A value that a step captures from an outer tape is a constant to the
// newest one, but a value of the newest would have every step recorded in full.
template <class State, class Params, class Step>
void run_passive_loop(State& state, const Params& params, std::size_t steps, const Step& step) {
  for (std::size_t i = 0; i < steps; ++i) {
    step(state, params, i);
    const recording<double>* const tape = tape_for(state);
    if (tape != nullptr && tape->is_newest()) refuse_capturing_step(i);
  }
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// As for vectors of vars, with tuples of arrays and vars. The step sees the same types whether it advances or is
// recorded.
template <class... S, class... P, class Step>
std::tuple<S...> checkpointed_loop(std::tuple<S...> state, const std::tuple<P...>& params, std::size_t steps,
                                   std::size_t snapshots, Step step) {
  using namespace detail;
  check_room_for(snapshots);
  recording<double>* const chosen = tape_for(state, params);
  if (steps == 0 || chosen == nullptr) {
    run_passive_loop(state, params, steps, step);
    return state;
  }

  recording<double>& records = *chosen;
  const auto of_start = links_on(records, state);
  const auto of_params = links_on(records, params);
  checkpointed_arrays run(records, state, params, steps, snapshots, std::move(step));
  state = run.forward();

  records.reserve_bulk(sizeof...(S));
  const auto of_end = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::make_tuple(array_access::become_result(std::get<I>(state), records, I)...);
  }(std::index_sequence_for<S...>{});
  records.append_bulk(sizeof...(S),
                      [=, run = std::move(run)](adjoint_view<double> adjoints, std::size_t, arena&) mutable {
                        auto [first, own] = run.reverse(collect_all(of_end, adjoints));
                        add_all(of_start, adjoints, std::move(first));
                        add_all(of_params, adjoints, std::move(own));
                      });
  return state;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
