// The parts of a region that one step of a loop works on.
#pragma once

#include "../ir/schedule.hpp"
#include "dependences.hpp"
#include "regions.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// One piece from the middle of `whole`, as the loops from `position` outwards cut it.
constexpr region piece_at(const nest& n, int position, region whole, bool next = false) {
  list<int> entered;
  for (int i = position; i < n.order.size(); ++i) entered.push(n.order[i]);
  for (int t = n.tracks.size() - 1; t >= 0; --t) {
    int64 step = max_step;
    int finest = none;
    for (const int l : entered)
      if (n.loops[l].track == t && (n.loops[l].coarser == none || entered.contains(n.loops[l].coarser)) &&
          n.loops[l].step <= step) {
        step = n.loops[l].step;
        finest = l;
      }
    const track& each = n.tracks[t];
    if (each.variable == none && step == 1) entered.append({each.inner, each.outer});
    if (each.variable == none || step >= whole.of[each.variable].extent()) continue;
    const int64 begin = whole.of[each.variable].begin + (whole.of[each.variable].extent() / 2 - 1) / step * step +
                        (next && n.unfused(n.order[position])[0] == finest ? step : 0);
    whole.set(each.variable, begin, begin + step);
  }
  return whole;
}

// A bit for each dimension that no update moves along.
constexpr unsigned slidable_dimensions(const program& p, const dependence_table& deps, stage_id stage) {
  unsigned all = ~0U;
  for (const definition_id d : p.stages[stage].definitions) {
    unsigned pure = 0;
    for (const free_variable v : deps[d].variables) pure |= v.dimension == none ? 0 : 1U << v.dimension;
    all &= pure;
  }
  return all;
}

// The part of `need` that is not `valid` yet. If that is not one slab at an end, it is all of it.
constexpr region missing_part(const region& valid, const region& need, unsigned slidable) {
  if (need.empty || valid.empty) return need;
  region fresh = need;
  int moved = 0;
  for (int d = 0; d < need.rank; ++d) {
    const interval have = valid.of[d];
    const interval want = need.of[d];
    if (covers(have, want)) continue;
    if (++moved > 1 || (slidable >> d & 1) == 0) return need;
    if (want.begin >= have.begin && want.begin < have.end)
      fresh.of[d].begin = have.end;
    else if (want.end <= have.end && want.end > have.begin)
      fresh.of[d].end = have.begin;
    else
      return need;
  }
  fresh.empty = moved == 0;
  return fresh;
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../core/end.hpp"
