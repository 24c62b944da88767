// profiled() and traced(): first arguments that have a call watched.
#pragma once

#include "../inspect/cpu_profiler.hpp"
#include "../inspect/gpu_profiler.hpp"
#include "../inspect/tracers.hpp"
#include "gpu_time_steps.hpp"

#ifdef __CUDACC__
#include "../cuda/instruments.hpp"
#include "cuda_pipeline.hpp"
#endif

namespace pleat {
namespace detail {

template <class Record, class Where> struct watched {
  Record* record;
  Where where;
};

template <class Record, class Where> inline constexpr bool says_where<watched<Record, Where>> = true;

template <definition_function Def> constexpr void with_every_stage_stored(graph& g) {
  Def(g);
  store_every_stage(access::program_of(g));
}

template <class Record, definition_function Def> inline constexpr definition_function definition_for = Def;
template <definition_function Def>
inline constexpr definition_function definition_for<trace<>, Def> = with_every_stage_stored<Def>;

#ifdef __CUDACC__
template <> struct instruments_for<gpu> {
  static constexpr bool on_device = true;

  template <definition_function Def> static cuda_instruments make(gpu where) {
    return {where, kernel_addresses<Def>()};
  }
};
#endif

inline namespace {

template <class Record, class Where> struct device_code<watched<Record, Where>> {
  template <definition_function Def> static void instantiate() {
    device_code<Where>::template instantiate<Def>();  // Not every call in a run of steps is watched.
    device_code<Where>::template instantiate<definition_for<Record, Def>>();
  }
};

template <class Record, class Where> struct elsewhere<watched<Record, Where>> {
  template <definition_function Def, class... Given>
  static auto call(const watched<Record, Where>& first, Given&&... given) {
    if constexpr (is_host_compiler<Def>)
      return run<definition_for<Record, Def>>(*first.record, first.where, std::forward<Given>(given)...);
    else
      device_code<watched<Record, Where>>::template instantiate<Def>();
  }

 private:
  template <definition_function Def, class... Given> static auto run(Record& record, cpu where, Given&&... given) {
    if constexpr (!is_accepted<kept_plan<Def>>) {
      return refusal<kept_plan<Def>>();
    } else {
      return with_arguments<plan_of<Def>, false>(
          [&](const array_argument* arguments) {
            with_plan_for<Def>(arguments, [&](const plan<table>& tables, const back_end& machine) {
              run_watched(record, tables, machine, arguments, where);
            });
          },
          std::forward<Given>(given)...);
    }
  }

  template <definition_function Def, class... Given>
  static auto run(Record& record, const Where& where, Given&&... given)
    requires(!std::same_as<Where, cpu>)
  {
    if constexpr (!is_accepted<kept_gpu_plan<Def>>) {
      return refusal<kept_gpu_plan<Def>>();
    } else {
      return with_arguments<host_part_of<Def>, instruments_for<Where>::on_device>(
          [&](const array_argument* arguments) {
            with_gpu_plan_for<Def>(arguments, [&]<definition_function Chosen>(definition_tag<Chosen>) {
              auto device = elsewhere<Where>::template make<Chosen>(where);
              auto instruments = instruments_for<Where>::template make<Chosen>(where);
              run_watched(record, gpu_plan_of<Chosen>, instruments,
                          [&](gpu_watcher* watch) { run_compiled_gpu_plan<Chosen>(arguments, device, watch); });
            });
          },
          std::forward<Given>(given)...);
    }
  }
};

}  // namespace

// Each step is a call of its own, and that of a gradient's is the one that is watched.
template <class Record, class Where> struct steps_on<watched<Record, Where>> : steps_on<Where> {
  template <definition_function Def, bool IsMain> static step_call call_for(const watched<Record, Where>& first) {
    step_call call = steps_on<Where>::template call_for<Def, IsMain>(first.where);
    if constexpr (IsMain) {
      call.call_elsewhere = call_erased<Def, watched<Record, Where>>;
      call.where = &first;
    }
    return call;
  }

  template <definition_function Step> static int run(const step_job& job, const watched<Record, Where>& first) {
    return steps_on<Where>::template run<Step>(job, first.where);
  }
};

}  // namespace detail

// In place of cpu{} or gpu{}: the call runs there, and adds its figures to the profile.
template <class Where = cpu> detail::watched<profile, Where> profiled(profile& figures, Where where = {}) {
  return {&figures, where};
}

// In place of cpu{} or gpu{}: the call runs there with every stage stored, and fills the trace afresh.
template <class Where = cpu> detail::watched<trace<>, Where> traced(trace<>& seen, Where where = {}) {
  return {&seen, where};
}

}  // namespace pleat
