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

// Whether the element that an update writes depends on `variable`.
constexpr bool moves_target(const program& p, definition_id d, variable_id variable) {
  for (const node_id id : traversal{}(p.nodes, p.nodes[p.definitions[d].root].in[0]))
    if (p.nodes[id].op == opcode::variable && p.nodes[id].variable() == variable) return true;
  return false;
}

constexpr bool ranges_move_target(const program& p, definition_id d, const dependences& deps) {
  for (const free_variable v : deps.variables)
    if (!v.independent && moves_target(p, d, v.id)) return true;
  return false;
}

// Whether an update's ranges all work on one element and read no other of its stage, so a register can hold it.
constexpr bool works_on_one_element(const program& p, definition_id d, const dependences& deps) {
  return deps.self_reads.empty() && !ranges_move_target(p, d, deps);
}

}  // namespace pleat::detail
