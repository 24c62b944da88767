// A checkpointed loop whose state is a tuple of arrays and vars.
#pragma once

#include <tuple>

#include "../tape/checkpoint.hpp"
#include "../tape/math.hpp"
#include "array.hpp"

namespace pleat::detail::taping {

template <class... Value> auto detached(const std::tuple<Value...>& all) {
  using ad::detach;
  return std::apply([](const Value&... each) { return std::tuple<Value...>{detach(each)...}; }, all);
}

template <class... Value> auto links_to(const std::tuple<Value...>& all) {
  return std::apply([](const Value&... each) { return std::make_tuple(array_access::link_to(each)...); }, all);
}

template <class... Link> bool has_active(const std::tuple<Link...>& links) {
  return std::apply([](const Link&... each) { return ((each.at != 0) || ...); }, links);
}

template <class... Link> auto collect_all(const std::tuple<Link...>& links, adjoint_view<double> adjoints) {
  return std::apply([&](const Link&... each) { return std::make_tuple(each.collect(adjoints)...); }, links);
}

template <class... Link>
void add_all(const std::tuple<Link...>& links, adjoint_view<double> adjoints,
             std::tuple<typename Link::values...> more) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (std::get<I>(links).add(adjoints, std::move(std::get<I>(more))), ...);
  }(std::index_sequence_for<Link...>{});
}

// A snapshot shares its arrays, so taking one copies nothing.
template <class State, class Params, class Step> class checkpointed_arrays {
 public:
  checkpointed_arrays(const State& start, const Params& params, std::size_t steps, std::size_t room, Step step)
      : params_(detached(params)), steps_(steps), step_(std::move(step)), states_(detached(start), room) {}

  State forward() {
    State end = state_before(steps_ - 1);
    advance(end, steps_ - 1);
    return end;
  }

  // From the adjoints of the last state, to those of the first and of the params.
  template <class OfState> auto reverse(OfState of_state) {
    ad::tape<double> tape;
    recording<double>& records = tape_access::recording_of(tape);
    records.is_replay = true;
    const auto inputs = [&]<class... Value>(const std::tuple<Value...>& all) {
      return std::apply([&](const Value&... each) { return std::tuple<Value...>{input_on(tape, each)...}; }, all);
    };
    decltype(collect_all(links_to(params_), {})) of_params{};
    for (std::size_t i = steps_; i-- > 0;) {
      tape.clear();
      const auto [before, params, after] = [&] {
        State state = inputs(state_before(i));
        const Params own = inputs(params_);
        const auto first = links_to(state);
        std::as_const(step_)(state, own, i);
        return std::tuple{first, links_to(own), links_to(state)};
      }();
      const adjoint_view<double> adjoints{records.fresh_adjoints(), 1};
      add_all(after, adjoints, std::move(of_state));
      add_all(params, adjoints, std::move(of_params));
      records.sweep();
      of_state = collect_all(before, adjoints);
      of_params = collect_all(params, adjoints);
    }
    return std::pair{std::move(of_state), std::move(of_params)};
  }

 private:
  static bridge_var input_on(ad::tape<double>& tape, const bridge_var& x) { return tape.input(x.value()); }
  static auto input_on(ad::tape<double>& tape, const auto& array) { return tape.input(array); }

  void advance(State& state, std::size_t i) const {
    step_(state, params_, i);
    if (has_active(links_to(state)))
      fail("step %zu of a checkpointed loop uses an active value from outside; pass that among the params", i);
  }

  const State& state_before(std::size_t i) {
    return states_.before(i, [this](State& state, std::size_t step) { advance(state, step); });
  }

  Params params_;
  std::size_t steps_;
  Step step_;
  snapshots<State> states_;
};

}  // namespace pleat::detail::taping

namespace pleat::ad {

// As for vectors of vars, with tuples of arrays and vars. The step sees the same types whether it advances or is
// recorded.
template <class... S, class... P, class Step>
std::tuple<S...> checkpointed_loop(std::tuple<S...> state, const std::tuple<P...>& params, std::size_t steps,
                                   std::size_t snapshots, Step step) {
  using namespace detail;
  check_room_for(snapshots);
  if (steps == 0) return state;
  const auto of_start = links_to(state);
  const auto of_params = links_to(params);
  const bool is_recorded = has_active(of_start) || has_active(of_params);
  checkpointed_arrays run(state, params, steps, is_recorded ? snapshots : 1, std::move(step));
  state = run.forward();
  if (!is_recorded) return state;

  recording<double>& records = recording<double>::current();
  records.reserve_bulk(sizeof...(S));
  const auto of_end = [&]<detail::slot... I>(std::integer_sequence<detail::slot, I...>) {
    return std::make_tuple(
        array_access::become_result(std::get<I>(state), static_cast<detail::slot>(records.slots) + I)...);
  }(std::make_integer_sequence<detail::slot, sizeof...(S)>{});
  records.append_bulk(sizeof...(S),
                      [=, run = std::move(run)](adjoint_view<double> adjoints, std::size_t, arena&) mutable {
                        auto [first, own] = run.reverse(collect_all(of_end, adjoints));
                        add_all(of_start, adjoints, std::move(first));
                        add_all(of_params, adjoints, std::move(own));
                      });
  return state;
}

}  // namespace pleat::ad
