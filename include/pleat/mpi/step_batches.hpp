// Takes several steps at once across ranks.
//
// A small block is slowed most by its messages, and gets deep halos. A large one is slowed most by memory: it first
// takes all the steps on tiles of an interior that shrinks, and then fills in the rest a step at a time.
#pragma once

#include "../time/tile_walk.hpp"
#include "deep_halos.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class batch_stepper {
 public:
  batch_stepper(const rank_context& context, const step_call& call, step_calls& calls, const step_use* uses)
      : context_(context),
        together_(context.together),
        call_(call),
        tables_(*call.usual.tables),
        calls_(calls),
        uses_(uses),
        size_(frame_size(tables_)),
        on_grid_(size_) {}

  // Returns how many steps to take at once, which is the same on every rank. `halo_steps` is the user's, or 0.
  int prepare(const array_argument* frame, table<carry_summary> carries, int count, int halo_steps) {
    if (!find_grid({tables_, *call_.usual.machine, frame, uses_})) return 1;
    const typical_step step{tables_, *call_.usual.machine, restricted_to_grid(frame), uses_};
    step_ = calls_.make(call_, call_.usual, step.frame);
    if (!step_->is_one_phase() || step_->may_copy_inputs()) return 1;
    records_.emplace(context_, typical_step{tables_, step.machine, frame, uses_}, step_->bounds().surveyed(), calls_);
    if (!records_->is_sparse()) return 1;
    for (int piece = 0; piece < size_; ++piece)
      if (uses_[piece] == step_use::state)
        reach_.grid.periodic |= step_->divided().arrays[stage_at(tables_, piece)].periodic;
    reach_ = reach_of(step, *step_, reach_.grid, together_);

    const bool may_be_deep = !step_->has_periods() && deep_halo_stepper::suits(carries, uses_);
    int depth = may_be_deep ? lesser(count, halo_steps != 0 ? halo_steps : chosen_halo_steps()) : 1;
    if (depth > 1)
      deep_.emplace(context_, step, carries, *step_, reach_, depth);
    else
      depth = choose_tiles(step, count);
    records_->reserve(depth > 1 ? depth : 0);
    return depth;
  }

  void run(const array_argument* frames, int count) {
    int unlike = count;
    while (unlike > 0 && suits(frames + int64{unlike - 1} * size_)) --unlike;
    for (int step = 0; step < unlike; ++step) calls_.run(call_, frames + int64{step} * size_);
    frames += int64{unlike} * size_;
    count -= unlike;
    if (count == 0) return;

    if (deep_)
      deep_->run(frames, count, *records_);
    else
      run_tiles(frames, count);
    for (int step = 0; step < count; ++step) records_->observe(step, frames + int64{step} * size_, call_);
  }

 private:
  const region& block() const { return reach_.grid.blocks[together_.rank()]; }

  bool suits(const array_argument* frame) {
    return step_->suits(call_.usual, restricted_to_grid(frame)) && records_->suits(frame);
  }

  // Returns whether all the arrays on the grid have the same blocks.
  bool find_grid(const typical_step& step) {
    spread_array& grid = reach_.grid;
    for (const plan_stage& each : tables_.stages)
      if (each.external.exists) return false;
    for (int piece = 0; piece < size_; ++piece) {
      const array_argument& array = step.frame[piece];
      if (!step.is_on_grid(piece) || (array.extent.empty && uses_[piece] == step_use::tiled)) continue;
      if (array.held == nullptr || array.extent.empty) return false;
      if (!grid.exists()) grid = {array.extent, blocks_of(array, together_.size())};
      if (grid.whole.rank != array.extent.rank || grid.blocks != blocks_of(array, together_.size())) return false;
    }
    return grid.exists();
  }

  const array_argument* restricted_to_grid(const array_argument* frame) {
    restrict_to_tile(tables_, uses_, frame, reach_.grid.whole, on_grid_.data());
    return on_grid_.data();
  }

  int chosen_halo_steps() {
    int steps = max_steps_at_once;
    if (!block().empty) {
      step_->bounds().ask(step_->divided().phases[0].target, block());
      steps = best_halo_steps(reach_, block(), work_in(tables_, step_->bounds().state()));
    }
    return together_.size() == 1 ? 1 : together_.agree_on_least(steps);
  }

  int choose_tiles(const typical_step& step, int count) {
    interior_ = intersection(step_->interior(), reach_.shrunk(block(), block(), 1));
    time_tiling tiling;
    if (!interior_.empty)
      tiling = tiling_chooser(step, count, *context_.machine.threads(), context_.on_host)
                   .run_within(interior_, step_->bounds().surveyed());
    tiling.depth = best_depth_up_to(tiling.depth);
    const int depth = together_.agree_on_least(block().empty ? max_steps_at_once : tiling.depth);
    if (depth < tiling_chooser::least_depth) return 1;
    if (!block().empty) walker_.emplace(tiling, *context_.machine.threads(), context_.on_host);
    parts_.resize(static_cast<std::size_t>(size_) * tiling.parts);
    return depth;
  }

  // Every step on a tile but the first finds it in the cache, and each leaves more of the block to be done without
  // tiles. This is the depth at which most points are found there.
  int best_depth_up_to(int deepest) const {
    double most = 0.4;  // A smaller share does not repay the calls.
    double in_tiles = volume_of(interior_);
    int best = 1;
    for (int depth = 2; depth <= deepest; ++depth) {
      in_tiles += volume_of(done_by_tiles(depth - 1));
      const double share = in_tiles / (depth * volume_of(block())) * (depth - 1) / depth;
      if (share > most) best = depth;
      most = greater(most, share);
    }
    return best;
  }

  region done_by_tiles(int step) const { return reach_.shrunk(interior_, block(), step); }

  void run_tiles(const array_argument* frames, int count) {
    if (walker_)
      together_.attempt([&] {
        walker_->run(count, [&](int step, const region& tile, scratch& memory, int worker) {
          compute_tile(frames + int64{step} * size_, step, intersection(tile, done_by_tiles(step)), memory, worker);
        });
      });
    for (int step = 0; step < count; ++step) {
      const array_argument* const frame = frames + int64{step} * size_;
      const std::vector<region> slabs = slabs_around(block(), done_by_tiles(step));
      for (const region& slab : slabs) records_->keep(step_use::state, step, frame, slab);
      step_->run(restricted_to_grid(frame), done_by_tiles(step));
      for (const region& slab : slabs) records_->keep(step_use::tiled, step, frame, slab);
    }
  }

  void compute_tile(const array_argument* frame, int step, const region& box, scratch& memory, int worker) {
    if (box.empty) return;
    records_->keep(step_use::state, step, frame, box);
    array_argument* const part = &parts_[static_cast<std::size_t>(worker) * size_];
    restrict_to_tile(tables_, uses_, frame, box, part);
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (part[a].held != nullptr) part[a] = held_here(part[a], size_of(summary_at(tables_, a).type));
    call(tables_, *call_.usual.machine, part, memory, nullptr).run_part_of(frame, step_->bounds().surveyed());
    records_->keep(step_use::tiled, step, frame, box);
  }

  const rank_context& context_;
  collective& together_;
  const step_call& call_;
  const plan<table>& tables_;
  step_calls& calls_;
  const step_use* uses_;
  int size_;  // Of a frame.
  std::vector<array_argument> on_grid_;
  std::unique_ptr<shared_call> step_;  // With only the outputs on the grid.
  std::optional<step_records> records_;
  step_reach reach_;
  std::optional<deep_halo_stepper> deep_;
  region interior_;
  std::optional<tile_walker> walker_;
  std::vector<array_argument> parts_;  // A frame for each worker slot.
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
