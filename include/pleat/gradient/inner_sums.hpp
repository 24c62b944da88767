// Sums adjoints over the loops that do not move the element which they are owed to.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

inline constexpr int64 max_short_sum = 32;

// Short ranges go innermost, so that a sum runs through its arrays once.
constexpr int count_short_ranges(const builder& b, const loop_list& loops) {
  int count = 0;
  while (count < loops.size() && loops[count].is_range && b.constant_extent(loops[count].over) != none) ++count;
  return count;
}

// Reads of a stage that holds `totals` as its values. It has a dimension for each of `used`, which are among `loops`.
constexpr node_list stored_sums(builder& b, const node_list& totals, const loop_list& loops, node_list used) {
  constexpr int64 max_promised = 1024;
  const stage_id stage = b.as_stage("a sum in the adjoint of ", make_sequence(b.p.nodes, totals), used);
  for (int d = 0; d < used.size(); ++d) {
    const loop_variable each = loops[ids_of(loops).find(used[d])];
    if (!each.is_range) continue;
    used[d] = b.kept_inside(each.id, each.over);
    if (const int64 extent = b.constant_extent(each.over); extent > 0 && extent <= max_promised)
      b.promise(stage, d, each.over);
  }
  return make_reads(b.p, stage, used);
}

// `adjoints` are owed to numbers of the element at `indices`, and share their loops. Those are taken out of `loops`.
// Long sums become a stage, so that they are taken once and can be scheduled.
constexpr node_list sum_over_unused(builder& b, loop_list& loops, const node_list& indices, const node_list& adjoints) {
  node_list used;
  bool is_one_to_one = true;
  for (const node_id index : indices) {
    const node_list own = b.variables_in(index);
    is_one_to_one = is_one_to_one && own.size() <= 1;
    for (const node_id v : own) used.include(v);
  }
  loop_list kept;
  loop_list summed;
  int64 terms = 1;
  for (const loop_variable& each : loops) {
    const int64 extent = b.constant_extent(each.over);
    if (used.contains(each.id)) {
      kept.push(each);
    } else if (extent == none || extent > max_short_sum) {
      summed.push(each);
      terms = max_short_sum + 1;
    } else {
      summed.insert(each.is_range ? count_short_ranges(b, summed) : summed.size(), each);
      terms = lesser(terms * extent, max_short_sum + 1);
    }
  }
  loops = kept;
  node_list totals = b.reduced_together(opcode::add, summed, adjoints);
  if (terms <= max_short_sum || !is_one_to_one || !b.can_stand_alone(make_sequence(b.p.nodes, totals))) return totals;
  return stored_sums(b, totals, loops, used);
}

}  // namespace pleat::detail
