// Makes arithmetic on 8 and 16 bits, and marks where the user has said whether it may wrap. wrap_check.hpp reads the
// marks.
#pragma once

#include "../ir/program.hpp"

namespace pleat::detail {

constexpr bool is_narrow(element type) { return is_integer(type) && size_of(type) <= 2; }

constexpr bool can_overflow(opcode op) {
  return op == opcode::add || op == opcode::subtract || op == opcode::multiply || op == opcode::divide ||
         op == opcode::negate || op == opcode::abs || op == opcode::shift_left;
}

constexpr bool is_wrap_mark(opcode op) { return op == opcode::may_wrap || op == opcode::must_not_wrap; }

// Constants that wrap are not folded, so that the check still sees them.
constexpr node_id make_narrow(program& p, opcode op, node_id a, node_id b = no_node) {
  p.has_narrow_arithmetic = true;
  const node_id result = make(p.nodes, op, a, b);
  if (p.nodes[result].op != opcode::constant) return result;
  const int64 operands[] = {p.nodes[a].value(), b == none ? 0 : p.nodes[b].value()};
  if (entry_of(op).on_integers(operands) == p.nodes[result].value()) return result;
  return p.nodes.intern({op, p.nodes[a].type, b == none ? 1 : 2, {a, b}, 0, 0, 0});
}

constexpr node_id make_wrap_mark(program& p, opcode mark, node_id value) {
  if (!p.has_narrow_arithmetic || !is_elementwise(p.nodes[value].op)) return value;
  return p.nodes.intern({mark, p.nodes[value].type, 1, {value}, 0, 0, 0});
}

}  // namespace pleat::detail
