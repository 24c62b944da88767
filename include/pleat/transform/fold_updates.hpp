// Writes an update that concerns each element alone as an expression, so that its stage can be inlined.
#pragma once

#include "../analysis/dependences.hpp"

namespace pleat::detail {

// The stage's value after the plain update `d`, in the axes of its first definition, given its value `before`.
constexpr node_id value_after_update(program& p, definition_id d, const dependences& deps, node_id before) {
  node_table& nodes = p.nodes;
  const node first = p.target_of(p.stages[p.definitions[d].stage].definitions[0]);
  const node_id target = nodes[p.definitions[d].root].in[0];
  replacements renamed;
  list<node_id> ranges;
  for (const free_variable v : deps.variables)
    renamed.set(make_variable(nodes, v.id), v.dimension != none
                                                ? first.in[v.dimension]
                                                : ranges[ranges.push(make_copy_of(p, v.id, variable_kind::reduced))]);
  renamed.set(target, ranges.empty() ? before : make_constant(nodes, first.type, neutral_of(deps.combine, first.type)));

  const node value = nodes[p.value_of(d)];
  const bool is_fused = !ranges.empty() && value.op == opcode::fma && value.in[2] == target;
  const node_id step = is_fused ? make(nodes, opcode::multiply, value.in[0], value.in[1]) : p.value_of(d);
  node_id total = substitute(nodes, traversal{}(nodes, step), renamed);
  for (const node_id range : ranges)
    total = make_reduce(nodes, deps.combine, range, total, is_fused && range == ranges[0]);
  return ranges.empty() ? total : make(nodes, deps.combine, before, total);
}

}  // namespace pleat::detail
