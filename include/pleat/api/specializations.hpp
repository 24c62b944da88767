// Picks among a definition's specialised schedules, each of which is compiled as a definition of its own.
#pragma once

#include <utility>

#include "../lang/graph.hpp"
#include "../run/uniforms.hpp"

namespace pleat::detail {

using definition_function = void (*)(graph&);

template <definition_function Def, int Number> constexpr void specialized(graph& g) {
  access::program_of(g).chosen_schedule = Number;
  Def(g);
}

template <definition_function Def> struct definition_tag {};

inline namespace {

// Calls `run` with the tag of the definition that suits these arguments. `Plan` and `machine` are of `Def`.
template <definition_function Def, const plan<table>& Plan>
auto with_schedule_for(const array_argument* given, const back_end& machine, const auto& run) {
  constexpr int count = Plan.bounds.specializations.size();
  if constexpr (count == 0) {
    run(definition_tag<Def>{});
  } else {
    int64 uniforms[static_cast<std::size_t>(Plan.uniforms.size()) + 1] = {};
    const int chosen = schedule_for(Plan, machine, given, uniforms);
    if (chosen == 0) run(definition_tag<Def>{});
    const auto run_specialized = [&]<int... I>(std::integer_sequence<int, I...>) {
      ((chosen == I + 1 ? run(definition_tag<specialized<Def, I + 1>>{}) : void()), ...);
    };
    run_specialized(std::make_integer_sequence<int, count>{});
  }
}

}  // namespace
}  // namespace pleat::detail
