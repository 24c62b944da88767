// Ranges of one step or none, for work that only some calls need.
#pragma once

#include "program.hpp"

namespace pleat::detail {

// Its end is 1 if the uniform `condition` holds, and else 0.
constexpr node_id make_optional_range(program& p, node_id condition) {
  const node_id begin = make_constant(p.nodes, element::i32, 0);
  const node_id end = make_cast(p.nodes, element::i32, condition);
  return make_variable(p.nodes, add_variable(p, {{}, variable_kind::range, no_variable, begin, end}));
}

// The end of a reduction's range, if that is optional; else none.
constexpr node_id optional_steps_of(const program& p, const node& n) {
  if (n.op != opcode::reduce || is_fold(n)) return no_node;
  const variable_info& range = p.variables[reduced_variable(p.nodes, n)];
  const auto is = [&](node_id id, int64 value) {
    return p.nodes[id].op == opcode::constant && p.nodes[id].value() == value;
  };
  const node& end = p.nodes[range.end];
  return is(range.begin, 0) && end.op == opcode::select && is(end.in[1], 1) && is(end.in[2], 0) ? range.end : no_node;
}

}  // namespace pleat::detail
