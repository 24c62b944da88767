// Finds what a part of a time step needs, by working out its bounds.
#pragma once

#include <utility>

#include "../run/admission.hpp"
#include "../run/raw_elements.hpp"
#include "arrays.hpp"
#include "borrowed_bounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

inline constexpr int64 sparse_share = 8;  // What is at most one part in this many of the grid is sparse.

inline double volume_of(const region& box) {
  double points = box.empty ? 0 : 1;
  for (int d = 0; d < box.rank; ++d) points *= static_cast<double>(box.of[d].extent());
  return points;
}

// Roughly, in operations.
inline double work_in(const plan<table>& tables, const bounds_evaluator& state) {
  double all = 0;
  for (const int stage : tables.bounds.order)
    for (const int d : state.definitions_of(stage))
      if (const plan_definition& each = tables.definitions[d]; each.kernels.size() > 0)
        all += volume_of(state.boxes[d]) * each.cost;
  return all;
}

// A step, and what its arguments are to the others.
struct typical_step {
  const plan<table>& tables;
  const back_end& machine;
  const array_argument* frame;
  const step_use* uses;

  int size() const { return frame_size(tables); }
  bool is_on_grid(int piece) const { return uses[piece] == step_use::state || uses[piece] == step_use::tiled; }
};

// `part` becomes a step's frame with only the outputs on the grid, and only what lies in `box` of those.
inline void restrict_to_tile(const plan<table>& tables, const step_use* uses, const array_argument* frame,
                             const region& box, array_argument* part) {
  for (int piece = 0; piece < frame_size(tables); ++piece) {
    if (uses[piece] == step_use::tiled)
      part[piece] = part_of(frame[piece], box, size_of(summary_at(tables, piece).type));
    else
      part[piece] = uses[piece] == step_use::observed ? left_out(frame[piece]) : frame[piece];
  }
}

// Likewise, with only the other outputs.
inline void restrict_to_observed(const plan<table>& tables, const step_use* uses, const array_argument* frame,
                                 array_argument* part) {
  for (int piece = 0; piece < frame_size(tables); ++piece)
    part[piece] = uses[piece] == step_use::tiled ? left_out(frame[piece]) : frame[piece];
}

// Whether it has any of those.
inline bool observes(const plan<table>& tables, const step_use* uses, const array_argument* frame) {
  for (int piece = 0; piece < frame_size(tables); ++piece)
    if (uses[piece] == step_use::observed && !frame[piece].extent.empty) return true;
  return false;
}

inline extremes extremes_in(const array_argument& array, element type, int value) {
  extremes found{infinity, -infinity};
  for_each_point(array.extent, [&](const point& at) {
    int64 offset = value * array.strides[array.extent.rank];
    for (int d = 0; d < array.extent.rank; ++d) offset += (int64{at[d]} - array.extent.of[d].begin) * array.strides[d];
    found = hull(found, exactly(type, read_element(type, moved_by(array, offset * size_of(type)).data)));
  });
  return found;
}

inline bool can_survey(const array_argument& input, int64 most_points) {
  return !input.extent.empty && input.extent.points() <= most_points && input.held == nullptr;
}

// For each interval op that reads a constant input, what that input holds. So sources and receivers are known to lie
// where they do. An input of more than `most_points` is taken to hold anything.
inline const extremes* survey(const typical_step& step, int64 most_points, scratch& notes) {
  const table<interval_op> ops = step.tables.bounds.interval_ops;
  auto* const found = make_items<extremes>(notes, ops.size());
  for (int i = 0; i < ops.size(); ++i) {
    found[i] = ops[i].known;
    for (int a = 0; a < step.tables.arguments.size() && ops[i].op == opcode::read; ++a) {
      const array_argument& input = step.frame[a];
      if (step.tables.arguments[a].stage == ops[i].in[0] && can_survey(input, most_points))
        found[i] = extremes_in(input, ops[i].type, ops[i].in[1]);
    }
  }
  return found;
}

class step_probe {
 public:
  step_probe(const typical_step& step, const extremes* surveyed, scratch& notes)
      : step_(step), regions_(step.tables, notes), part_(make_items<array_argument>(notes, step.size())) {
    admission(step.tables, step.frame, regions_.state, regions_.uniforms).check_shapes(step.machine);
    regions_.state.surveyed = surveyed;
  }

  // To another step, which has passed the checks.
  void turn_to(const array_argument* frame) {
    step_.frame = frame;
    const extremes* const surveyed = std::exchange(regions_.state.surveyed, nullptr);
    admission(step_.tables, frame, regions_.state, regions_.uniforms).find_uniforms(step_.machine);
    regions_.state.surveyed = surveyed;
  }

  void ask_for_tile(const region& box) {
    restrict_to_tile(step_.tables, step_.uses, step_.frame, box, part_);
    find_needs();
  }
  void ask_for_observed(const bool* is_supplied) {
    restrict_to_observed(step_.tables, step_.uses, step_.frame, part_);
    regions_.state.is_supplied = is_supplied;
    find_needs();
    regions_.state.is_supplied = nullptr;
  }

  const region& need_of(int piece) const { return regions_.state.needs[stage_at(step_.tables, piece)]; }

  double work() const { return work_in(step_.tables, regions_.state); }

 private:
  void find_needs() const {
    admission(step_.tables, part_, regions_.state, regions_.uniforms).find_regions(step_.machine);
  }

  typical_step step_;
  borrowed_bounds regions_;
  array_argument* part_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
