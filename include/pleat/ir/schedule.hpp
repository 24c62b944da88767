// A schedule with nothing left open: each definition's loops, and each stage's place.
#pragma once

#include <array>

#include "program.hpp"

namespace pleat::detail {

// How a loop's iterations run.
enum class loop_mode : std::uint8_t { serial, parallel, vector, unrolled, blocks, threads };

inline constexpr int64 max_step = int64{1} << 40;

// A loop cuts a piece of its track into pieces of `step`. The last may be short, so nothing ever runs past an end.
struct loop {
  variable_id name = no_variable;
  int track = none;
  int coarser = none;  // The loop whose piece this one cuts; none for the whole track.
  int64 step = 1;
  loop_mode mode = loop_mode::serial;
  int factor = 0;      // Lanes or copies, if the schedule says how many.
  int min_points = 0;  // If not 0, `step` is multiplied at run time until a piece has about this many points.
};

// What loops run along: one of the definition's variables, or the iterations of two loops that were fused.
struct track {
  int variable = none;
  int inner = none;
  int outer = none;
};

// The loops of one definition.
struct nest {
  list<track> tracks;  // The variables' come first, in their order.
  list<loop> loops;
  list<int> order;  // Innermost first. Loops that were fused are not here.

  constexpr int position_of(variable_id name) const {
    for (int position = 0; position < order.size() && name != none; ++position)
      if (loops[order[position]].name == name) return position;
    return none;
  }

  // None if the loop was made by fusing.
  constexpr int variable_of(int l) const { return tracks[loops[l].track].variable; }

  constexpr int finer_than(int l) const {
    for (int other = 0; other < loops.size(); ++other)
      if (loops[other].coarser == l) return other;
    return none;
  }

  // `l` becomes the inner loop. Returns the outer, which takes its name, mode and place.
  constexpr int split(int l, int64 factor) {
    loop outer = loops[l];
    outer.step = factor > max_step / outer.step ? max_step : outer.step * factor;
    loops[l] = {no_variable, outer.track, loops.size(), loops[l].step};
    order.insert(order.find(l) + 1, loops.size());
    return loops.push(outer);
  }

  constexpr int fuse(int inner, int outer) {
    const int fused = loops.push({no_variable, tracks.push({none, inner, outer})});
    order[order.find(inner)] = fused;
    order.erase(order.find(outer));
    return fused;
  }

  // The given loops trade places among themselves.
  constexpr void reorder(const list<int>& innermost_first) {
    int next = 0;
    for (int& l : order)
      if (innermost_first.contains(l)) l = innermost_first[next++];
  }

  // The loops over variables that `l` stands for, innermost first.
  constexpr list<int> unfused(int l) const {
    const track& t = tracks[loops[l].track];
    if (t.variable != none) return {l};
    list<int> parts = unfused(t.inner);
    parts.append(unfused(t.outer));
    return parts;
  }
};

// A loop of a stage, or the root.
struct loop_level {
  stage_id stage = no_stage;
  variable_id name = no_variable;

  constexpr bool is_root() const { return stage == none; }
  friend constexpr bool operator==(loop_level, loop_level) = default;
};

constexpr void refuse_level(program& p, stage_id stage, loop_level at, const auto&... why) {
  refuse_stage(p, stage, "is computed at ", variable_name(p, at.name), " of ", stage_name(p, at.stage), ", ", why...);
}

inline constexpr int max_copies = 256;

// `copies` is 0 if the variable's extent is not known.
constexpr void refuse_unrolling(program& p, stage_id stage, variable_id variable, int64 copies) {
  if (copies != 0) return refuse_stage(p, stage, "is unrolled into more than ", max_copies, " copies; unroll it less");
  refuse_stage(p, stage, "unrolls ", variable_name(p, variable),
               ", whose extent has no constant bound; give unroll a factor, or bound the axis");
}

// Where a stage is computed and stored, and how it lies in memory.
struct placement {
  bool inlined = false;
  bool is_alongside = false;  // An output that is computed piece by piece, in a loop of another.
  loop_level compute = {};
  loop_level store = {};
  list<int> storage_order = {};            // Dimensions, innermost first.
  std::array<int64, max_rank> folds = {};  // 0 where the schedule gives none.
};

struct schedule {
  per_stage<placement> placements;
  per_definition<nest> nests;
  per_definition<list<variable_id>> unrolled;  // The ranges whose reductions are written out.
};

}  // namespace pleat::detail
