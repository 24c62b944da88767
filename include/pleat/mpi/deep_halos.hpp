// Takes several steps after one round of messages. Each rank also computes the part of its halo that it will still
// read.
#pragma once

#include "../run/call.hpp"
#include "step_reach.hpp"
#include "step_records.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The steps for each halo that make a block quickest. `work` is one step's, in operations.
inline int best_halo_steps(const step_reach& reach, const region& block, double work) {
  constexpr double work_of_a_round = 1 << 18;  // Of messages, with the slabs that wait for them.
  constexpr double work_of_copies = 8;         // For a point, into the deep arrays and out.
  constexpr double least_gain = 0.9;
  int best = 1;
  double least = least_gain * (work + work_of_a_round);
  double points = volume_of(block);
  for (int steps = 2; steps <= max_steps_at_once / 2; ++steps) {
    const double outermost = volume_of(reach.grown(block, steps - 1));
    points += outermost;
    const double cost = (work * points / volume_of(block) + work_of_a_round + work_of_copies * outermost) / steps;
    if (cost < least) best = steps;
    least = lesser(least, cost);
  }
  return best;
}

class deep_halo_stepper {
 public:
  // `call` is of the outputs on the grid.
  deep_halo_stepper(const rank_context& context, const typical_step& step, table<carry_summary> carries,
                    shared_call& call, const step_reach& reach, int depth)
      : context_(context),
        tables_(step.tables),
        machine_(step.machine),
        uses_(step.uses),
        carries_(carries),
        call_(call),
        reach_(reach),
        block_(reach.grid.blocks[context.together.rank()]),
        memory_(context.machine),
        states_(context),
        constants_(context),
        padded_(tables_.arguments.size()),
        part_(step.size()) {
    call.start(step.frame);
    for (int rank = 0; rank < context.together.size(); ++rank)
      add_needs(rank, reach.grown(reach.grid.blocks[rank], depth - 1));
    states_.parcels().allocate();
    constants_.parcels().allocate();
    for (const carry_summary& each : carries) {
      std::vector<array_argument>& turns = results_.emplace_back();
      for (int turn = 0; turn <= carries.size() && each.source == none; ++turn)
        turns.push_back(memory_.take_like_argument(summary_at(tables_, each.argument), reach.grown(block_, depth - 1)));
    }
  }

  // Whether each state is computed, or was another in the step before.
  static bool suits(table<carry_summary> carries, const step_use* uses) {
    return std::ranges::all_of(carries, [&](const carry_summary& each) {
      return uses[each.argument] == step_use::state && (each.source == none || uses[each.source] == step_use::state);
    });
  }

  void run(const array_argument* frames, int count, const step_records& records) {
    fill_halos(frames);
    context_.together.attempt([&] {
      for (int a = 0; a < tables_.arguments.size(); ++a)
        part_[a] = padded_[a].extent.empty ? own_part(frames, a) : padded_[a];
      for (int step = 0; step < count && !block_.empty; ++step) {
        records.keep(step_use::state, step, part_.data(), block_);
        take_step(frames, step, count);
        records.keep(step_use::tiled, step, part_.data(), block_);
      }
    });
  }

 private:
  const spread_array& array_at(int a) const { return call_.divided().arrays[stage_at(tables_, a)]; }
  bool is_spread(int a) const { return stage_at(tables_, a) != none && array_at(a).exists(); }
  fetcher& fetch_for(int a) { return uses_[a] == step_use::state ? states_ : constants_; }

  array_argument own_part(const array_argument* frame, int a) const {
    return is_spread(a) ? held_here(frame[a], array_at(a).format.size) : frame[a];
  }

  // A state that is passed on is read by later steps too.
  void add_needs(int rank, const region& first_box) {
    if (first_box.empty) return;
    call_.bounds().ask(call_.divided().phases[0].target, first_box);
    for (int a = 0; a < tables_.arguments.size(); ++a) {
      if (!is_spread(a)) continue;
      region need = call_.bounds().state().needs[stage_at(tables_, a)];
      if (uses_[a] == step_use::state) need.include(first_box);
      fetch_for(a).add_need(rank, 0, a, array_at(a), need);
      if (rank == context_.together.rank()) padded_[a] = memory_.take_like_argument(summary_at(tables_, a), need);
    }
  }

  void fill_halos(const array_argument* frame) {
    const auto source_of = [&](const parcel& each) { return own_part(frame, each.array); };
    if (!has_constants_) constants_.parcels().start(source_of);
    states_.parcels().start(source_of);
    constants_.parcels().wait();
    states_.parcels().wait();
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (is_spread(a) && (uses_[a] == step_use::state || !has_constants_))
        fetch_for(a).assemble(padded_[a], 0, a, array_at(a), own_part(frame, a));
    has_constants_ = true;
  }

  void take_step(const array_argument* frames, int step, int count) {
    const int size = frame_size(tables_);
    const int inputs = tables_.arguments.size();
    const array_argument* const frame = frames + int64{step} * size;
    for (int piece = inputs; piece < size; ++piece) part_[piece] = left_out(frame[piece]);
    for (int c = 0; c < carries_.size(); ++c)
      if (!results_[c].empty())
        part_[inputs + c] = part_of(results_[c][step % results_[c].size()], reach_.grown(block_, count - 1 - step),
                                    array_at(carries_[c].argument).format.size);
    const team* const helpers = context_.machine.threads();
    call(tables_, machine_, part_.data(), *helpers).run_part_of(frame, call_.bounds().surveyed());

    std::vector<array_argument> next;
    for (int c = 0; c < carries_.size(); ++c) {
      next.push_back(part_[results_[c].empty() ? carries_[c].source : inputs + c]);
      bool is_overwritten = false;
      for (int later = step + 1; later < count; ++later)
        is_overwritten = is_overwritten || frames[int64{later} * size + inputs + c].data == frame[inputs + c].data;
      const point_format format = array_at(carries_[c].argument).format;
      if (!results_[c].empty() && !is_overwritten)
        copy_of(frame[inputs + c], next[c], block_, format.values, format.size).on_host();
    }
    for (int c = 0; c < carries_.size(); ++c) part_[carries_[c].argument] = next[c];
  }

  const rank_context& context_;
  const plan<table>& tables_;
  const back_end& machine_;
  const step_use* uses_;
  table<carry_summary> carries_;
  shared_call& call_;
  const step_reach& reach_;
  region block_;
  machine_memory memory_;
  fetcher states_;
  fetcher constants_;
  std::vector<array_argument> padded_;                // Each spread input, with its halo.
  std::vector<std::vector<array_argument>> results_;  // For each carry, the arrays in which its steps take turns.
  std::vector<array_argument> part_;
  bool has_constants_ = false;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
