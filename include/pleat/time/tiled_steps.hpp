// Takes several time steps, a tile at a time.
#pragma once

#include "record_plan.hpp"
#include "tile_walk.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class tiled_stepper {
 public:
  tiled_stepper(const typical_step& step, const time_tiling& tiling, record_plan& recorded, const team& helpers,
                scratch& notes)
      : tables_(step.tables),
        machine_(step.machine),
        uses_(step.uses),
        tiling_(tiling),
        recorded_(recorded),
        helpers_(helpers),
        size_(step.size()),
        records_(make_items<array_stock>(notes, size_)),
        parts_(make_items<array_argument>(notes, int64{size_} * tiling.parts)),
        supplied_(make_items<array_argument>(notes, tables_.bounds.stages.size())),
        walker_(tiling, helpers, notes) {
    for (int piece = 0; piece < size_; ++piece)
      if (!recorded.part(piece).empty)
        records_[piece] = store_.add(stock_for(summary_at(tables_, piece), recorded.part(piece)), tiling.depth);
    store_.place_at(notes.take(as_size(store_.bytes())));
  }

  // How many steps at the start must be taken whole.
  int count_unsuited(const array_argument* frames, int count) {
    while (count > 0 && recorded_.suits(frames + int64{count - 1} * size_)) --count;
    return count;
  }

  void run(const array_argument* frames, int count) {
    frames_ = frames;
    observes_ = false;
    for (int step = 0; step < count; ++step) observes_ = observes_ || observes(tables_, uses_, frame_of(step));

    walker_.run(count, [this](int step, const region& box, scratch& memory, int worker) {
      compute(step, box, memory, worker);
    });
    for (int step = 0; step < count; ++step)
      if (observes(tables_, uses_, frame_of(step))) observe(step);
  }

 private:
  const array_argument* frame_of(int step) const { return frames_ + int64{step} * size_; }

  void compute(int step, const region& box, scratch& memory, int worker) const {
    keep(step_use::state, step, box);
    array_argument* const part = parts_ + int64{worker} * size_;
    restrict_to_tile(tables_, uses_, frame_of(step), box, part);
    call(tables_, machine_, part, memory, nullptr).run_part_of(frame_of(step), tiling_.surveyed);
    keep(step_use::tiled, step, box);
  }

  void keep(step_use use, int step, const region& box) const {
    for (int piece = 0; piece < size_ && observes_; ++piece) {
      if (uses_[piece] != use || recorded_.part(piece).empty) continue;
      const stage_summary& stage = summary_at(tables_, piece);
      const array_argument to = part_of(store_.at(records_[piece], step), box, size_of(stage.type));
      if (to.extent.empty) continue;
      copy_array(machine_, stage, to, part_of(frame_of(step)[piece], to.extent, size_of(stage.type)));
    }
  }

  void observe(int step) const {
    restrict_to_observed(tables_, uses_, frame_of(step), parts_);
    for (int piece = 0; piece < size_; ++piece) {
      if (recorded_.part(piece).empty) continue;
      array_argument& kept = uses_[piece] == step_use::state ? parts_[piece] : supplied_[stage_at(tables_, piece)];
      kept = store_.at(records_[piece], step);
    }
    call(tables_, machine_, parts_, helpers_.memory().own(), &helpers_)
        .run_part_of(frame_of(step), tiling_.surveyed, recorded_.is_supplied(), supplied_);
  }

  const plan<table>& tables_;
  const back_end& machine_;
  const step_use* uses_;
  time_tiling tiling_;
  record_plan& recorded_;
  const team& helpers_;
  int size_;  // Of a frame.
  array_store store_;
  array_stock* records_;
  array_argument* parts_;     // A frame for each worker slot.
  array_argument* supplied_;  // For each stage.
  tile_walker walker_;

  // Of the steps in hand.
  const array_argument* frames_ = nullptr;
  bool observes_ = false;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
