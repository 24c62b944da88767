// Time steps on a GPU.
#pragma once

#include "../gpu/step_device.hpp"
#include "gpu_pipeline.hpp"
#include "time_steps.hpp"

namespace pleat::detail {

template <class Where> struct steps_on {
  static constexpr bool on_device = elsewhere<Where>::on_device;

  template <definition_function Def> static constexpr const auto& kept() { return kept_gpu_plan<Def>; }

  template <definition_function Def, bool IsMain> static step_call call_for(const Where& where) {
    step_call call{{&host_part_of<Def>, &on_host<Def>}, nullptr, call_erased<Def, Where>, &where};
    if constexpr (host_part_of<Def>.bounds.specializations.size() > 0)
      call.choose = [](const array_argument* given) {
        plan_with_kernels chosen;
        with_gpu_plan_for<Def>(given, [&]<definition_function Chosen>(definition_tag<Chosen>) {
          chosen = {&host_part_of<Chosen>, &on_host<Chosen>};
        });
        return chosen;
      };
    return call;
  }

  template <definition_function Step> static int run(const step_job& job, const Where& where) {
    auto memory = elsewhere<Where>::template make<Step>(where);
    typename elsewhere<Where>::recorder recorder(where);
    return run_steps_on_gpu(job, memory, recorder, &where);
  }
};

}  // namespace pleat::detail
