// pipeline<def>: a definition, compiled.
#pragma once

#include <array>
#include <string_view>

#include "../cpu/kernels.hpp"
#include "../lang/graph.hpp"
#include "../run/run_plan.hpp"
#include "../time/steps.hpp"
#include "arguments.hpp"
#include "constant_tables.hpp"
#include "refusal.hpp"
#include "specializations.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// The labels of the stages that the user declared and the outputs need, each followed by a null.
constexpr text labels_in_order(const program& p, const dependence_table& deps) {
  text labels;
  if (p.refused()) return labels;
  for (const stage_id stage : realization_order(p, deps))
    if (p.stages[stage].kind == stage_kind::declared) add_name(labels, p.stages[stage].label);
  return labels;
}

template <class Where> inline constexpr bool says_where = std::same_as<Where, cpu>;

// The first two arguments of a call that takes time steps, as one.
template <class Where> struct stepping {
  Where where;
  steps run;
};

template <class Where> inline constexpr bool says_where<stepping<Where>> = true;
template <class Where> inline constexpr bool is_stepping = false;
template <class Where> inline constexpr bool is_stepping<stepping<Where>> = true;

template <class Given> inline constexpr bool is_steps = std::same_as<std::remove_cvref_t<Given>, steps>;
template <class... Given> inline constexpr bool has_steps = (is_steps<Given> || ...);

inline namespace PLEAT_ISA {

// Evaluates a definition, and gives its graph to `Passes`. Compilers print this name if they cannot; of a lambda, they
// would print every line.
template <auto Passes>
constexpr auto the_definition_and_its_helpers_must_be_constexpr(definition_function define, machine target = host) {
  graph g{target};
  define(g);
  return Passes(access::program_of(g));
}

template <capacities Capacity> constexpr kept_tables<plan<list>, Capacity> planned(program& p) {
  compilation c = start_compilation(std::move(p));
  const text labels = labels_in_order(c.p, c.deps);
  c = run_passes(cpu_passes, std::move(c));
  plan<list> built = make_plan(c);
  built.labels = labels;
  return {built, c.p};
}

template <definition_function Def, capacities Capacity = first_capacity<Def>>
inline constexpr auto plan_within = the_definition_and_its_helpers_must_be_constexpr<planned<Capacity>>(Def);

template <definition_function Def>
inline constexpr const auto& kept_plan = plan_within<Def, plan_within<Def>.capacity_needed>;

template <definition_function Def, label Input, capacities Capacity = first_capacity<Def>>
inline constexpr auto requirement_within = [] {
  graph g{host};
  Def(g);
  program& p = access::program_of(g);
  return kept_tables<summaries<list>, Capacity>(requirement_of(p, Input.view()), p);
}();

template <definition_function Def, label Input>
inline constexpr const auto& kept_requirement =
    requirement_within<Def, Input, requirement_within<Def, Input>.capacity_needed>;

}  // namespace PLEAT_ISA

// What is named after a definition, and reaches the object file, is local to that file. Another file or plug-in may
// have another definition of the same name. The oversized tables are not local, or unoptimised g++ would write them
// out.
inline namespace {

// Unless its type must be deduced, nvcc lets it be a template argument before it has a value.
template <definition_function Def>
inline constexpr auto plan_of = constant_tables<plan<table>, kept_plan<Def>, table_count<kept_plan<Def>> - 1>();

template <definition_function Def> inline constexpr auto code_of = last_table<kept_plan<Def>>();

template <definition_function Def> constexpr const back_end& back_end_of() {
  return compiled_back_end<plan_of<Def>, code_of<Def>>::machine;
}

// Calls `run` with the plan and the kernels of the schedule that suits these arguments.
template <definition_function Def> auto with_plan_for(const array_argument* given, const auto& run) {
  const auto run_chosen = [&]<definition_function Chosen>(definition_tag<Chosen>) {
    if constexpr (!is_accepted<kept_plan<Chosen>>)
      refusal<kept_plan<Chosen>>();
    else
      run(plan_of<Chosen>, back_end_of<Chosen>());
  };
  return with_schedule_for<Def, plan_of<Def>>(given, back_end_of<Def>(), run_chosen);
}

template <definition_function Def, label Input>
inline constexpr summaries<table> requirement = constant_tables<summaries<table>, kept_requirement<Def, Input>>();

template <const plan<table>& Plan> constexpr auto labels_of() {
  constexpr std::size_t count = [] {
    std::size_t nulls = 0;
    for (const char c : Plan.labels) nulls += c == '\0' ? 1 : 0;
    return nulls;
  }();
  std::array<std::string_view, count> names;
  const char* next = Plan.labels.begin();
  for (std::string_view& name : names) next += (name = next).size() + 1;
  return names;
}

// Another back end's header specialises this, and says_where, for the type of its first argument.
template <class Where> struct elsewhere;

// All that nvcc's own compilers need of a call is its kernels for a device, if it has any.
template <class Where> struct device_code {
  template <definition_function> static void instantiate() {}
};

// Calls f again, with steps{} and whatever says where made one argument.
template <class Function, class First, class Second, class... Given>
auto with_steps_joined(const Function& f, First&& first, Second&& second, Given&&... given) {
  using Where = std::remove_cvref_t<First>;
  constexpr bool is_in_order =
      !has_steps<Given...> && (is_steps<First> ? !says_where<std::remove_cvref_t<Second>> && !is_steps<Second>
                                               : says_where<Where> && is_steps<Second>);
  static_assert(is_in_order, "pleat: steps{} comes before the inputs, and after any cpu{} or gpu{}");
  if constexpr (is_in_order && is_steps<First>)
    return f(stepping<cpu>{{}, first}, std::forward<Second>(second), std::forward<Given>(given)...);
  else if constexpr (is_in_order)
    return f(stepping<Where>{first, second}, std::forward<Given>(given)...);
}

template <definition_function Def> struct compiled_pipeline {
  template <class... Given>
  auto operator()(Given&&... given) const
    requires has_steps<Given...>
  {
    return with_steps_joined(*this, std::forward<Given>(given)...);
  }

  template <class... Given>
  auto operator()(cpu where, Given&&... given) const
    requires(!has_steps<Given...>)
  {
    if constexpr (!is_host_compiler<Def>) {
      return;
    } else if constexpr (!is_evaluated<plan_within<Def>>) {
      return;
    } else if constexpr (!is_accepted<kept_plan<Def>>) {
      return refusal<kept_plan<Def>>();
    } else {
      // Calls on the way to an error are kept to one line, since g++ prints each in full.
      const auto run = [&where](const array_argument* arguments) {
        const auto run_chosen = [&](const plan<table>& tables, const back_end& machine) {
          run_plan(tables, machine, arguments, where);
        };
        with_plan_for<Def>(arguments, run_chosen);
      };
      return with_arguments<plan_of<Def>, false>(run, std::forward<Given>(given)...);
    }
  }

  // It refuses for itself, since each call that it passed a refusal through would add lines to the error.
  template <class First, class... Given>
  auto operator()(First&& first, Given&&... given) const
    requires(!std::same_as<std::remove_cvref_t<First>, cpu> && !has_steps<First, Given...>)
  {
    constexpr bool is_misplaced = (says_where<std::remove_cvref_t<Given>> || ...);
    static_assert(!is_misplaced, "pleat: cpu{} or gpu{} says where the pipeline runs; make it the first argument");
    if constexpr (says_where<std::remove_cvref_t<First>>)
      return elsewhere<std::remove_cvref_t<First>>::template call<Def>(first, std::forward<Given>(given)...);
    else if constexpr (!is_host_compiler<Def>)
      return;
    else if constexpr (!is_evaluated<plan_within<Def>>)
      return;
    else if constexpr (!is_accepted<kept_plan<Def>>)
      return refusal<kept_plan<Def>>();
    else if constexpr (!is_misplaced)
      return (*this)(cpu{}, std::forward<First>(first), std::forward<Given>(given)...);
  }

  // The labels of the declared stages that the outputs need, producers first.
  static constexpr auto order() {
    if constexpr (!is_evaluated<plan_within<Def>>)
      return std::array<std::string_view, 1>{};
    else if constexpr (!is_accepted<kept_plan<Def>>)
      return refusal<kept_plan<Def>>();
    else
      return labels_of<plan_of<Def>>();
  }

  // The box of that input which these boxes of the outputs need.
  template <label Input, int... N> static constexpr auto required(const box<N>&... outputs) {
    if constexpr (!is_accepted<kept_requirement<Def, Input>>) {
      return refusal<kept_requirement<Def, Input>>();
    } else {
      constexpr const summaries<table>& tables = requirement<Def, Input>;
      constexpr bool matches = [] {
        const int ranks[] = {0, N...};
        bool same = sizeof...(N) + 1 == tables.outputs.size();
        for (int i = 1; same && i < tables.outputs.size(); ++i)
          same = ranks[i] == tables.stages[tables.outputs[i]].rank;
        return same;
      }();
      static_assert(matches, "pleat: give required<> one box for each output, of that output's rank");
      return required_box<tables.stages[tables.outputs[0]].rank>(tables, {region_of(outputs)...});
    }
  }
};

}  // namespace
}  // namespace detail

// Takes the inputs and params as they were declared, then the outputs. cpu{} or gpu{} may come first, then steps{}.
template <detail::definition_function Def> static constexpr detail::compiled_pipeline<Def> pipeline{};

}  // namespace pleat

#include "../core/end.hpp"
