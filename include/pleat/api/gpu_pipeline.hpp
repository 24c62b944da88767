// A definition, compiled for a GPU.
#pragma once

#include "../gpu/call.hpp"
#include "../gpu/kernels.hpp"
#include "gpu_passes.hpp"
#include "pipeline.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

constexpr compilation compiled_for_gpu(program& p) {
  compilation c = start_compilation(std::move(p));  // nvcc leaks it if this is nested in the next call.
  c = run_passes(gpu_passes, std::move(c));
  return c;
}

template <capacities Capacity> constexpr kept_tables<gpu_plan<list>, Capacity> planned_for_gpu(program& p) {
  compilation c = compiled_for_gpu(p);
  return {make_gpu_plan(c), c.p};
}

template <definition_function Def, capacities Capacity = first_capacity<Def>>
inline constexpr auto gpu_plan_within =
    the_definition_and_its_helpers_must_be_constexpr<planned_for_gpu<Capacity>>(Def, any_gpu);

template <definition_function Def>
inline constexpr const auto& kept_gpu_plan = gpu_plan_within<Def, gpu_plan_within<Def>.capacity_needed>;

}  // namespace PLEAT_ISA

inline namespace {

template <definition_function Def>
inline constexpr auto gpu_plan_of = constant_tables<gpu_plan<table>, kept_gpu_plan<Def>>();

template <definition_function Def> inline constexpr auto host_part_of = gpu_plan_of<Def>.common;

template <definition_function Def>
inline constexpr auto prologue_of =
    copy_of<host_part_of<Def>.code.size()>(host_part_of<Def>.code, {0, host_part_of<Def>.code.size()});

template <definition_function Def>
inline constexpr back_end on_host{compiled_back_end<host_part_of<Def>, prologue_of<Def>>::run, {}};

template <definition_function Def>
void run_compiled_gpu_plan(const array_argument* arguments, gpu_device& device, gpu_watcher* watch = nullptr) {
  run_gpu_plan(gpu_plan_of<Def>, on_host<Def>, arguments, device, watch);
}

// Calls `run` with the tag of the definition whose schedule suits these arguments.
template <definition_function Def> auto with_gpu_plan_for(const array_argument* given, const auto& run) {
  return with_schedule_for<Def, host_part_of<Def>>(given, on_host<Def>,
                                                   [&]<definition_function Chosen>(definition_tag<Chosen> tag) {
                                                     if constexpr (!is_accepted<kept_gpu_plan<Chosen>>)
                                                       refusal<kept_gpu_plan<Chosen>>();
                                                     else
                                                       run(tag);
                                                   });
}

// `Device` is made from `where`, once the arguments are known to be right. It also says which arrays it takes.
template <definition_function Def, class Device, class... Given> auto call_on_gpu(const auto& where, Given&&... given) {
  if constexpr (!is_evaluated<gpu_plan_within<Def>>) {
    return;
  } else if constexpr (!is_accepted<kept_gpu_plan<Def>>) {
    return refusal<kept_gpu_plan<Def>>();
  } else {
    return with_arguments<host_part_of<Def>, Device::on_device>(
        [&](const array_argument* arguments) {
          with_gpu_plan_for<Def>(arguments, [&]<definition_function Chosen>(definition_tag<Chosen>) {
            auto device = Device::template make<Chosen>(where);
            run_compiled_gpu_plan<Chosen>(arguments, device);
          });
        },
        std::forward<Given>(given)...);
  }
}

}  // namespace
}  // namespace pleat::detail

#include "../core/end.hpp"
