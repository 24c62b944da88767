// Plays a few steps of a root definition's loop on the likely call, to see what each of its producers would have to
// compute and hold there. Resampling, transposes and indices from data then need no rules of their own.
#pragma once

#include "../analysis/pieces.hpp"
#include "likely_call.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// The pieces of the loop that are played: one, the next, and the first again with other variables cut to a quarter.
enum take { first_take, next_take, short_rows, few_of_second, few_of_the_rest, takes };

class rehearsal {
 public:
  constexpr explicit rehearsal(const likely_call& likely)
      : whole_(likely.state),
        boxes_(takes * whole_.tables->definitions.size(), {}),
        needs_(takes * whole_.tables->stages.size(), {}) {}

  constexpr region& box(int take, int d) { return at(take).boxes[d]; }
  constexpr const region& need(int take, int stage) { return at(take).needs[stage]; }

  // Sets the boxes of a stage that is computed in the loop, and may slide along those dimensions.
  constexpr void ask(int stage, unsigned slidable, int count) {
    const region fresh = missing_part(need(first_take, stage), need(next_take, stage), slidable);
    for (int take = 0; take < count; ++take) at(take).ask(stage, take == next_take ? fresh : need(take, stage));
  }

  // Once it has been asked. Updates may touch more than is needed.
  constexpr double computed(int take, int stage) { return volume(at(take).stored(stage)); }
  constexpr double held(int stage) { return greater(computed(next_take, stage), volume(need(next_take, stage))); }

  constexpr void pass_on(const footprint& f, int count) {
    for (int take = 0; take < count; ++take) {
      const demand state = at(take);
      state.needs[f.stage].include(state.touched(f, state.boxes[f.definition]));
    }
  }

 private:
  constexpr demand at(int take) {
    const summaries<table>& tables = *whole_.tables;
    return {&tables, whole_.values, &boxes_[take * tables.definitions.size()], &needs_[take * tables.stages.size()]};
  }

  const demand& whole_;
  list<region> boxes_;
  list<region> needs_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
