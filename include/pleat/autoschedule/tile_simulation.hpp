// Simulates a few steps of a root definition's loop on the estimated call, to see what each of its producers would have
// to compute and hold there. Resampling, transposes and indices from data then need no rules of their own.
#pragma once

#include "../analysis/pieces.hpp"
#include "size_estimates.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// The pieces of the loop that are simulated: one, the next, and the first again with other variables cut to a quarter.
enum simulated_tile : std::uint8_t {
  first_tile,
  next_tile,
  short_rows,
  few_of_second,
  few_of_the_rest,
  simulated_tiles
};

// Holds the boxes and needs of each simulated tile.
class tile_simulation {
 public:
  constexpr explicit tile_simulation(const size_estimates& estimates)
      : whole_(estimates.state),
        boxes_(simulated_tiles * whole_.tables->definitions.size(), {}),
        needs_(simulated_tiles * whole_.tables->stages.size(), {}) {}

  constexpr region& box(int tile, definition_id d) { return at(tile).boxes[d]; }
  constexpr const region& need(int tile, stage_id stage) { return at(tile).needs[stage]; }

  // Sets the boxes of a stage that is computed in the loop. If it `is_kept` from step to step, it may slide along those
  // dimensions.
  constexpr void ask(stage_id stage, bool is_kept, unsigned slidable, int count) {
    region fresh = need(next_tile, stage);
    if (is_kept) fresh = missing_part(need(first_tile, stage), fresh, slidable);
    for (int tile = 0; tile < count; ++tile) at(tile).ask(stage, tile == next_tile ? fresh : need(tile, stage));
  }

  // Once it has been asked. Updates may touch more than is needed.
  constexpr double computed(int tile, stage_id stage) { return volume(at(tile).stored(stage)); }
  constexpr double held(stage_id stage) { return greater(computed(next_tile, stage), volume(need(next_tile, stage))); }

  constexpr void pass_on(const footprint& f, int count) {
    for (int tile = 0; tile < count; ++tile) {
      const bounds_evaluator state = at(tile);
      state.needs[f.stage].include(state.touched(f, state.boxes[f.definition]));
    }
  }

 private:
  constexpr bounds_evaluator at(int tile) {
    const summaries<table>& tables = *whole_.tables;
    return {&tables, whole_.values, &boxes_[tile * tables.definitions.size()], &needs_[tile * tables.stages.size()]};
  }

  const bounds_evaluator& whole_;
  list<region> boxes_;
  list<region> needs_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
