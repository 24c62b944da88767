// A part of a call, whose regions have been worked out elsewhere.
#pragma once

#include "../plan/plan.hpp"
#include "erased_array.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

struct planned_part {
  const array_argument* given;   // The inputs and params, then the outputs.
  const array_argument* stored;  // For each stage, any memory that it has already.
  const bounds_evaluator& state;
  const int64* uniforms;

  void copy_to(const plan<table>& tables, bounds_evaluator& own_state, int64* own_uniforms) const {
    const summaries<table>& bounds = tables.bounds;
    for (int i = 0; i < tables.uniforms.size(); ++i) own_uniforms[i] = uniforms[i];
    for (int i = 0; i < bounds.interval_ops.size(); ++i) own_state.values[i] = state.values[i];
    for (int d = 0; d < bounds.definitions.size(); ++d) own_state.boxes[d] = state.boxes[d];
    for (int stage = 0; stage < bounds.stages.size(); ++stage) own_state.needs[stage] = state.needs[stage];
    own_state.surveyed = state.surveyed;
  }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../core/end.hpp"
