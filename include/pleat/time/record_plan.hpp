// While several steps are taken at once, each overwrites what the one before it wrote. This plans what to keep of each
// for the outputs that are not on the grid, which are computed afterwards.
#pragma once

#include "../run/call.hpp"
#include "probe.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class record_plan {
 public:
  record_plan(const typical_step& step, const extremes* surveyed, scratch& notes)
      : step_(step),
        probe_(step, surveyed, notes),
        is_supplied_(make_items<bool>(notes, step.tables.bounds.stages.size())),
        parts_(make_items<region>(notes, step.size())) {
    choose_supplied_outputs();
    for (int piece = 0; piece < step.size(); ++piece)
      if (is_kept(piece)) parts_[piece] = probe_.need_of(piece);
  }

  // For each stage, whether it is an output on the grid that is kept, and so not computed again from the states.
  const bool* is_supplied() const { return is_supplied_; }

  // What to keep of a state before the step, or of an output after it.
  const region& part(int piece) const { return parts_[piece]; }

  void keep_all_along(int piece, int d) {
    if (!parts_[piece].empty) parts_[piece].of[d] = step_.frame[piece].extent.of[d];
  }

  // Whether the parts would cost little to keep.
  bool is_sparse() const {
    double most_kept = 0;
    double grid = 0;
    for (int piece = 0; piece < step_.size(); ++piece) {
      most_kept = greater(most_kept, volume_of(parts_[piece]));
      if (step_.is_on_grid(piece)) grid = greater(grid, volume_of(step_.frame[piece].extent));
    }
    return most_kept * sparse_share <= grid;
  }

  // Whether the parts hold all that this step needs. The typical step may need less, as one does after a source ends.
  bool suits(const array_argument* frame) {
    if (!observes(step_.tables, step_.uses, frame)) return true;
    probe_.turn_to(frame);
    probe_.ask_for_observed(is_supplied_);
    for (int piece = 0; piece < step_.size(); ++piece)
      if (is_kept(piece) && !contains(parts_[piece], probe_.need_of(piece))) return false;
    return true;
  }

 private:
  bool is_kept(int piece) const {
    return step_.uses[piece] == step_use::state || (step_.uses[piece] == step_use::tiled && is_supplied_at(piece));
  }
  bool& is_supplied_at(int piece) const { return is_supplied_[stage_at(step_.tables, piece)]; }

  // An output that is read beyond its own extent is computed again, which may ask more of the others.
  void choose_supplied_outputs() {
    for (int piece = 0; piece < step_.size(); ++piece) {
      if (step_.uses[piece] != step_use::tiled || step_.frame[piece].extent.empty) continue;
      const array_stock like = stock_for(summary_at(step_.tables, piece), step_.frame[piece].extent);
      is_supplied_at(piece) = can_compute_in(step_.tables, stage_at(step_.tables, piece), like.first);
    }
    for (bool has_changed = true; has_changed;) {
      probe_.ask_for_observed(is_supplied_);
      has_changed = false;
      for (int piece = step_.tables.arguments.size(); piece < step_.size(); ++piece) {
        if (!is_kept(piece) || contains(step_.frame[piece].extent, probe_.need_of(piece))) continue;
        is_supplied_at(piece) = false;
        has_changed = true;
      }
    }
  }

  typical_step step_;  // Its frame lasts only until the first step.
  step_probe probe_;
  bool* is_supplied_;
  region* parts_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
