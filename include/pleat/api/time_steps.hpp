// A pipeline or a gradient that is given steps{n}.
#pragma once

#include "../gradient/time_steps.hpp"
#include "../time/run_steps.hpp"
#include "gradient.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The definitions that a run is made of. `Named` are the positions of a gradient's inputs and params.

template <definition_function Def> constexpr void one_step(graph& g) {
  Def(g);
  turn_into_one_step(access::program_of(g));
}

template <definition_function Def, int... Named> constexpr void backward_step(graph& g) {
  Def(g);
  turn_into_backward_step(access::program_of(g), {Named...});
}

template <definition_function Def> constexpr void outline(graph& g) {
  graph own{host};
  Def(own);
  write_outline(access::program_of(own), access::program_of(g));
}

template <definition_function Def, int... Named> constexpr void totals_of_steps(graph& g) {
  graph own{host};
  Def(own);
  const step_tables<list> tables = step_tables_of(access::program_of(own), {Named...});
  write_totals(access::program_of(own), tables, access::program_of(g));
}

template <capacities Capacity, int... Named> constexpr kept_tables<step_tables<list>, Capacity> tabulated(program& p) {
  const step_tables<list> tables = step_tables_of(p, {Named...});
  return {tables, p};
}

template <definition_function Def, capacities Capacity, int... Named>
inline constexpr auto step_tables_within =
    the_definition_and_its_helpers_must_be_constexpr<tabulated<Capacity, Named...>>(Def);

inline constexpr capacities usual_step_capacity = each_table(16);

template <definition_function Def, int... Named>
inline constexpr const auto& kept_step_tables =
    step_tables_within<Def, step_tables_within<Def, usual_step_capacity, Named...>.capacity_needed, Named...>;

}  // namespace PLEAT_ISA

// How a run's calls are made in one place. Each specialisation has the members of the CPU's.
template <class Where> struct steps_on;

inline namespace {

template <definition_function Def, int... Named>
inline constexpr auto step_tables_for = constant_tables<step_tables<table>, kept_step_tables<Def, Named...>>();

// As step_call::call_elsewhere.
template <definition_function Def, class Where> void call_erased(const void* where, const array_argument* given) {
  compiled_pipeline<Def>{}(*static_cast<const Where*>(where), erased_arguments{given});
}

}  // namespace

template <> struct steps_on<cpu> {
  static constexpr bool on_device = false;

  template <definition_function Def> static constexpr const auto& kept() { return kept_plan<Def>; }

  // `IsMain` says whether it is the plan that a profile should be of.
  template <definition_function Def, bool IsMain> static step_call call_for(const cpu&) {
    step_call call{{&plan_of<Def>, &back_end_of<Def>()}};
    if constexpr (plan_of<Def>.bounds.specializations.size() > 0)
      call.choose = [](const array_argument* given) {
        plan_with_kernels chosen;
        with_plan_for<Def>(given,
                           [&](const plan<table>& tables, const back_end& machine) { chosen = {&tables, &machine}; });
        return chosen;
      };
    return call;
  }

  template <definition_function Step> static int run(const step_job& job, const cpu& where) {
    return run_steps(job, where);
  }
};

inline namespace {

template <class Where> struct elsewhere<stepping<Where>> {
  template <definition_function Def, class... Given> static auto call(const stepping<Where>& first, Given&&... given) {
    if constexpr (!is_host_compiler<Def>) {
      device_code<Where>::template instantiate<one_step<Def>>();
      return 0;
    } else if constexpr (!is_evaluated<step_tables_within<Def, usual_step_capacity>>) {
      return;
    } else if constexpr (!is_accepted<kept_step_tables<Def>>) {
      return refusal<kept_step_tables<Def>>();
    } else if constexpr (!is_accepted<place::template kept<one_step<Def>>()>) {
      return refusal<place::template kept<one_step<Def>>()>();
    } else {
      step_job job{&step_tables_for<Def>, nullptr, nullptr, first.run,
                   place::template call_for<one_step<Def>, true>(first.where)};
      return run<Def, outline<Def>>(job, first.where, std::forward<Given>(given)...);
    }
  }

  // `given` are in the order of gradient_definition.
  template <definition_function Def, bool KeepsOutputs, std::uint64_t Accumulated, int... Named, class... Given>
  static auto call_gradient(const stepping<Where>& first, Given&&... given) {
    constexpr definition_function whole = gradient_definition<outline<Def>, KeepsOutputs, Accumulated, Named...>;
    constexpr definition_function forward = one_step<Def>;
    constexpr definition_function backward = backward_step<Def, Named...>;
    constexpr definition_function totals = totals_of_steps<Def, Named...>;
    if constexpr (!is_host_compiler<Def>) {
      device_code<Where>::template instantiate<forward>();
      device_code<Where>::template instantiate<backward>();
      device_code<Where>::template instantiate<totals>();
      return 0;
    } else if constexpr (!is_accepted<kept_step_tables<Def, Named...>>) {
      return refusal<kept_step_tables<Def, Named...>>();
    } else if constexpr (!is_accepted<kept_plan<whole>>) {
      return refusal<kept_plan<whole>>();
    } else if constexpr (!is_accepted<place::template kept<forward>()>) {
      return refusal<place::template kept<forward>()>();
    } else if constexpr (!is_accepted<place::template kept<backward>()>) {
      return refusal<place::template kept<backward>()>();
    } else {
      step_job job{&step_tables_for<Def, Named...>,
                   nullptr,
                   nullptr,
                   first.run,
                   place::template call_for<forward, false>(first.where),
                   place::template call_for<backward, true>(first.where),
                   place::template call_for<totals, false>(first.where),
                   KeepsOutputs,
                   Accumulated};
      return run<Def, whole>(job, first.where, std::forward<Given>(given)...);
    }
  }

 private:
  using place = steps_on<Where>;

  // Its result is deduced, so that clang instantiates it at once and a refusal names the user's line.
  template <definition_function Def, definition_function Outline, class... Given>
  static auto run(step_job& job, const Where& where, Given&&... given) {
    int taken = 0;
    const auto take_steps = [&](const array_argument* arguments) {
      job.outline = &plan_of<Outline>;
      job.given = arguments;
      taken = place::template run<one_step<Def>>(job, where);
    };
    with_arguments<plan_of<Outline>, place::on_device>(take_steps, std::forward<Given>(given)...);
    return taken;
  }
};

}  // namespace
}  // namespace pleat::detail

#include "../core/end.hpp"
