// The passes from a graph to a plan for a GPU, in order.
#pragma once

#include "../lower/lower_gpu.hpp"
#include "../schedule/gpu_schedule.hpp"
#include "passes.hpp"

namespace pleat::detail {

constexpr machine any_gpu{.vector_bytes = widest_access,
                          .has_fma = true,
                          .is_gpu = true,
                          .max_nodes = node_limit,
                          .max_accesses = access_limit};

constexpr scheduled schedule_for_gpu(program& p, survey& facts, scheduled s) {
  automatic_schedule automatic(p);
  if (!p.refused()) automatic.place_stages(facts, borrowed(s.bounds), s.uniforms);
  s.appraisals = automatic.appraisals();
  if (!p.refused()) s.chosen = gpu_scheduler(p, facts, s.bounds.order).run();
  if (!p.refused()) check_and_inline(p, facts, s.chosen, s.bounds, s.uniforms);
  return s;
}

// The plan is whole only if `p` has not been refused.
constexpr gpu_plan<list> compile_for_gpu(program& p) {
  gpu_plan<list> result;
  survey facts = checked_survey(p);
  if (p.refused()) return result;
  scheduled s = schedule_for_gpu(p, facts, summarized_for_target(p, facts));
  result.common.bounds = static_cast<summaries<list>&&>(s.bounds);
  if (!p.refused()) lower_for_gpu(p, facts, s.chosen, s.uniforms, result);
  return result;
}

}  // namespace pleat::detail
