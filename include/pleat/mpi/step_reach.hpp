// How far a step reads its states across the cuts between ranks.
#pragma once

#include "shared_call.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct step_reach {
  spread_array grid;
  std::array<int64, max_rank> along = {};  // 0 in a dimension that is not cut.

  // A block, with the points that so many more steps read.
  region grown(region block, int steps) const {
    for (int d = 0; d < block.rank && !block.empty; ++d)
      block.set(d, greater<int64>(block.of[d].begin - steps * along[d], grid.whole.of[d].begin),
                lesser<int64>(block.of[d].end + steps * along[d], grid.whole.of[d].end));
    return block;
  }

  // What is left of a box in a block once so many steps have been taken with no messages.
  region shrunk(region box, const region& block, int steps) const {
    for (int d = 0; d < box.rank && !box.empty; ++d) {
      const int64 before = is_open(block, d, false) ? steps * along[d] : 0;
      const int64 after = is_open(block, d, true) ? steps * along[d] : 0;
      if (before + after >= box.of[d].extent()) return {box.rank};
      box.set(d, box.of[d].begin + before, box.of[d].end - after);
    }
    return box;
  }

  // Whether another block lies across that side.
  bool is_open(const region& block, int d, bool at_end) const {
    const bool is_wall = at_end ? block.of[d].end == grid.whole.of[d].end : block.of[d].begin == grid.whole.of[d].begin;
    return !is_wall || (grid.periodic >> d & 1) != 0;
  }
};

// Each rank tries every slice of its block, since an edge may reach further than the middle does. It is collective.
inline step_reach reach_of(const typical_step& step, shared_call& call, const spread_array& grid,
                           collective& together) {
  constexpr int64 most_slices = 512;
  step_reach reach{grid};
  const region& block = grid.blocks[together.rank()];
  call.start(step.frame);
  for (int d = 0; d < grid.whole.rank && !block.empty; ++d) {
    if (!grid.is_cut_along(d)) continue;
    const int64 thickness = ceil_divide(block.of[d].extent(), most_slices);
    for (int64 begin = block.of[d].begin; begin < block.of[d].end; begin += thickness) {
      const region slice = with_interval(block, d, begin, lesser<int64>(begin + thickness, block.of[d].end));
      call.bounds().ask(call.divided().phases[0].target, slice);
      for (int piece = 0; piece < step.size(); ++piece) {
        if (step.uses[piece] != step_use::state) continue;
        if (const region& need = call.bounds().state().needs[stage_at(step.tables, piece)]; !need.empty)
          reach.along[d] =
              std::max({reach.along[d], slice.of[d].end - 1 - int64{need.of[d].begin}, need.of[d].end - 1 - begin});
      }
    }
  }
  together.agree();
  together.ranks().keep_greatest(reach.along);
  return reach;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
