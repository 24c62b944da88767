// The passes from a graph to a plan for a GPU, in order.
#pragma once

#include "../lower/lower_gpu.hpp"
#include "../schedule/gpu_schedule.hpp"
#include "passes.hpp"

namespace pleat::detail {

// The plan is whole only if `p` has not been refused.
constexpr gpu_plan<list> compile_for_gpu(program& p) {
  gpu_plan<list> result;
  survey facts = checked_survey(p);
  if (p.refused()) return result;
  keep_directives_for_target(p);
  if (lift_reductions(p, facts)) facts = survey_of(p);
  if (p.refused()) return result;

  uniform_list uniforms;
  summaries<list>& bounds = result.common.bounds = summaries_of(p, facts, uniforms);
  const schedule chosen = gpu_scheduler(p, facts, bounds.order).run();
  if (p.refused()) return result;

  check_and_inline(p, facts, chosen, bounds, uniforms);
  if (!p.refused()) lower_for_gpu(p, facts, chosen, uniforms, result);
  return result;
}

}  // namespace pleat::detail
