// Questions about how a definition's variables move through memory, which the automatic choices share.
#pragma once

#include "dependences.hpp"

namespace pleat::detail {

inline constexpr int max_short_extent = 4;
inline constexpr int max_few_points = 256;  // So few cannot fill lanes and threads, so ranges must.

// Or none.
constexpr int64 constant_extent_of(const program& p, variable_id range) {
  const node& begin = p.nodes[p.variables[range].begin];
  const node& end = p.nodes[p.variables[range].end];
  if (begin.op != opcode::constant || end.op != opcode::constant) return none;
  return greater<int64>(end.value() - begin.value(), 0);
}

constexpr bool is_long_range(const program& p, variable_id range) {
  const int64 extent = constant_extent_of(p, range);
  return extent == none || extent >= 32;
}

// Whether stepping `variable` steps through the first dimension of one of `reads`, by at most `stride`.
constexpr bool runs_along_rows(const program& p, const list<node_id>& reads, variable_id variable,
                               int64 stride = INT_MAX) {
  for (const node_id id : reads) {
    if (p.nodes[id].count == 0) continue;
    const affine form = index_form_of(p.nodes, p.nodes[id].in[0]).numerator;
    for (int i = 0; i < form.count; ++i)
      if (const node& atom = p.nodes[form.atoms[i]];
          atom.op == opcode::variable && atom.variable() == variable && form.coefficients[i] <= stride)
        return true;
  }
  return false;
}

// Those of `reads` that move with one of `variables`.
constexpr list<node_id> reads_along(const node_table& nodes, const list<node_id>& reads,
                                    const list<variable_id>& variables) {
  list<node_id> found;
  traversal walk;
  for (const node_id read : reads) {
    const list<node_id> walked = walk(nodes, read);
    for (const node_id id : walked)
      if (nodes[id].op == opcode::variable && variables.contains(nodes[id].variable())) found.include(read);
  }
  return found;
}

// Of a constant edge, in one kernel. Each costs a comparison at every step, and more would cost more than the border.
inline constexpr int max_masked_reads = 8;

constexpr bool can_mask_loads_of(const machine& target, const stage_info& source) {
  return target.masks_loads() && source.value_count == 1 && source.stored_type() == source.type &&
         size_of(source.type) >= 4;
}

// Whether the definition has a loop that takes different steps at different points.
constexpr bool has_uneven_loops(const node_table& nodes, const dependences& deps) {
  for (const node_id id : deps.nodes)
    if (nodes[id].op == opcode::between || may_end_early(nodes, nodes[id])) return true;
  return false;
}

// Whether data say where a range starts as `variable` moves. Its points had better not run side by side, since each
// would then take the steps of all.
constexpr bool starts_ranges_by_data(const node_table& nodes, const dependences& deps, variable_id variable) {
  for (const node_id id : deps.nodes)
    if (const node& n = nodes[id]; n.op == opcode::between && (nodes[n.in[1]].depends & on_data) != 0)
      if (!reads_along(nodes, {n.in[1]}, {variable}).empty()) return true;
  return false;
}

// The variables that decide which elements some assignments write.
constexpr list<variable_id> variables_in_targets(const node_table& nodes, const list<assignment>& all) {
  list<variable_id> found;
  traversal walk;
  for (const assignment& each : all) {
    const list<node_id> walked = walk(nodes, each.target);
    for (const node_id id : walked)
      if (nodes[id].op == opcode::variable) found.include(nodes[id].variable());
  }
  return found;
}

constexpr bool ranges_move_target(const program& p, definition_id d, const dependences& deps) {
  const list<variable_id> moving = variables_in_targets(p.nodes, p.assignments_of(d));
  for (const free_variable v : deps.variables)
    if (!v.independent && moving.contains(v.id)) return true;
  return false;
}

// Whether each assignment keeps to one element all along the ranges, and reads no other, so a register can hold it.
constexpr bool works_on_one_element(const program& p, definition_id d, const dependences& deps) {
  return deps.self_reads.empty() && !deps.targets_may_meet && !ranges_move_target(p, d, deps);
}

}  // namespace pleat::detail
