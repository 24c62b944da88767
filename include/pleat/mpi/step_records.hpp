// Keeps a rank's share of what a record_plan asks for, and computes from that the outputs that are not on the grid.
#pragma once

#include "../time/record_plan.hpp"
#include "step_calls.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class step_records {
 public:
  step_records(const rank_context& context, const typical_step& step, const extremes* surveyed, const step_calls& calls)
      : tables_(step.tables),
        uses_(step.uses),
        plan_(step, surveyed, context.on_host),
        memory_(context.machine),
        observed_(step.size()),
        supplied_(tables_.bounds.stages.size()),
        calls_(calls.with_supplied(supplied_)) {
    for (const plan_uniform& u : tables_.uniforms)
      if (part_bounds::is_period(u)) plan_.keep_all_along(u.argument, u.end.dimension);
    for (int piece = 0; piece < step.size(); ++piece) {
      if (plan_.part(piece).empty) continue;
      record& made = records_.emplace_back(record{piece, layout_of(step.frame[piece])});
      made.layout.margins = {};
      made.layout.here = intersection(plan_.part(piece), block_on(step.frame[piece], context.together.rank()));
    }
  }

  bool is_sparse() const { return plan_.is_sparse(); }
  bool suits(const array_argument* frame) { return plan_.suits(frame); }

  void reserve(int depth) {
    for (record& each : records_)
      for (int step = 0; step < depth; ++step)
        each.of_each_step.push_back(memory_.take_like_argument(summary_at(tables_, each.piece), each.layout.here));
  }

  // The states are kept before the step is computed on that box, and the outputs after. Threads may call it at once.
  void keep(step_use use, int step, const array_argument* frame, const region& box) const {
    for (const record& each : records_) {
      const region part = intersection(each.layout.here, box);
      if (uses_[each.piece] != use || part.empty) continue;
      const point_format format = point_format_of(summary_at(tables_, each.piece));
      copy_of(each.of_each_step[step], frame[each.piece], part, format.values, format.size).on_host();
    }
  }

  void observe(int step, const array_argument* frame, const step_call& call) {
    if (!observes(tables_, uses_, frame)) return;
    restrict_to_observed(tables_, uses_, frame, observed_.data());
    for (const record& each : records_) {
      const int stage = stage_at(tables_, each.piece);
      const int size = size_of(tables_.bounds.stages[stage].type);
      array_argument& kept = uses_[each.piece] == step_use::state ? observed_[each.piece] : supplied_[stage];
      kept = seen_as_whole(each.of_each_step[step], frame[each.piece].extent, &each.layout, size);
    }
    calls_.run(call, observed_.data());
  }

 private:
  struct record {
    int piece;
    block_layout layout;  // As the array's, but with memory only for what is kept.
    std::vector<array_argument> of_each_step = {};
  };

  const plan<table>& tables_;
  const step_use* uses_;
  record_plan plan_;
  machine_memory memory_;
  std::deque<record> records_;
  std::vector<array_argument> observed_;
  std::vector<array_argument> supplied_;  // For each stage.
  step_calls calls_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
