// Runs the loop levels on sample calls, to see which extents are constant and which storage can be folded.
#pragma once

#include "../analysis/pieces.hpp"
#include "../analysis/sample_calls.hpp"
#include "../plan/plan.hpp"

namespace pleat::detail {

// For each definition, the loop level at each position of its nest, or none.
using level_positions = per_definition<list<int>>;

// What one sample call sees: where each definition runs, and how much of each stage is needed, at a time and in all.
struct sampled_regions {
  per_definition<region> boxes;
  per_stage<region> windows;
  per_stage<region> next_windows;  // One step of the loop later.
  per_stage<region> needs;
};

constexpr void look_inside(const plan<table>& tables, const schedule& chosen, const level_positions& levels,
                           const bounds_evaluator& state, int level, sampled_regions& seen) {
  const table<visit> visits = tables.visits[tables.levels[level].visits];
  for (const visit& v : visits) {
    if (level != 0) state.ask(v.stage, need_at(tables, state, v));
    if (!v.computed) continue;
    seen.windows[v.stage] = state.stored(v.stage);
    for (const definition_id d : state.definitions_of(v.stage)) seen.boxes[d] = state.boxes[d];
  }
  for (const visit& v : visits)
    for (const definition_id d : v.computed ? state.definitions_of(v.stage) : table<definition_id>{})
      for (int position = 0; position < levels[d].size(); ++position) {
        if (levels[d][position] == none) continue;
        state.boxes[d] = piece_at(chosen.nests[d], position, seen.boxes[d], true);
        for (const visit& inner :
             seen.next_windows.empty() ? table<visit>{} : tables.visits[tables.levels[levels[d][position]].visits]) {
          state.ask(inner.stage, need_at(tables, state, inner));
          if (inner.computed) seen.next_windows[inner.stage] = state.stored(inner.stage);
        }
        state.boxes[d] = piece_at(chosen.nests[d], position, seen.boxes[d]);
        look_inside(tables, chosen, levels, state, levels[d][position], seen);
      }
}

// What two sample calls agree on. It may guide a choice, but only `certain_window` may decide a refusal.
class windows {
 public:
  constexpr windows(const program& p, const plan<list>& built, const uniform_list& uniforms, const schedule& chosen,
                    const level_positions& levels) {
    const plan<table> tables = borrowed(built);
    for (const interval_op& entry : tables.bounds.interval_ops)
      if (entry.op == opcode::uniform && p.nodes[uniforms[entry.in[0]]].op != opcode::shape)
        bounds_use_arguments_ = true;
    for (int t = 0; t < 2; ++t) {
      const owned_bounds_evaluator state(tables.bounds);
      evaluate_sample_call(p, uniforms, &sample_calls[t], sample_calls[t].output, state);
      seen_[t] = {per_definition<region>(p.definitions.size(), {}),
                  per_stage<region>(p.stages.size(), {}),
                  per_stage<region>(t * p.stages.size(), {}),
                  {}};
      for (stage_id s{}; s < p.stages.size(); ++s) seen_[t].needs.push(state.needs[s]);
      look_inside(tables, chosen, levels, state, 0, seen_[t]);
    }
  }

  // The extent of a definition's variable, if it is the same in any call; else 0. Kernels check it before relying on
  // it.
  constexpr int64 constant_extent(definition_id d, int v) const {
    const region& a = seen_[0].boxes[d];
    const region& b = seen_[1].boxes[d];
    return a.empty || b.empty ? 1 : a.of[v].extent() == b.of[v].extent() ? a.of[v].extent() : 0;
  }

  constexpr interval constant_interval(definition_id d, int v) const {
    const region& a = seen_[0].boxes[d];
    const region& b = seen_[1].boxes[d];
    return !a.empty && !b.empty && a.of[v] == b.of[v] ? a.of[v] : interval{};
  }

  // How much of a dimension must be held at once; or 0, if the call's arguments might make that less.
  constexpr int64 certain_window(stage_id stage, int dimension) const {
    const region& a = seen_[0].windows[stage];
    const region& b = seen_[1].windows[stage];
    if (a.empty || b.empty || bounds_use_arguments_) return 0;
    return a.of[dimension].extent() == b.of[dimension].extent() ? a.of[dimension].extent() : 0;
  }

  constexpr bool moves(stage_id stage, int dimension) const {
    const region& part = seen_[1].windows[stage];
    return !part.empty && part.of[dimension].extent() < seen_[1].needs[stage].of[dimension].extent();
  }

  constexpr bool steps_along(stage_id stage, int dimension) const {
    return first_window(stage).of[dimension] != next_window(stage).of[dimension];
  }

  constexpr const region& first_window(stage_id stage) const { return seen_[1].windows[stage]; }
  constexpr const region& next_window(stage_id stage) const { return seen_[1].next_windows[stage]; }

 private:
  list<sampled_regions> seen_ = list<sampled_regions>(2, {});
  bool bounds_use_arguments_ = false;  // Other than the ends of inputs, which differ between the sample calls.
};

}  // namespace pleat::detail
