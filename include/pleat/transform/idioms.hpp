// Recognises arithmetic that one cheaper instruction does: mostly widening, adding and narrowing again.
#pragma once

#include "../analysis/affine.hpp"

namespace pleat::detail {

// The node of type `narrow` that `id` widens, or is a constant of; else none.
constexpr node_id narrow_form(node_table& nodes, node_id id, element narrow) {
  const node n = nodes[id];
  if (n.op == opcode::constant)
    return wrapped(narrow, n.value()) == n.value() ? make_constant(nodes, narrow, n.value()) : no_node;
  return n.op == opcode::cast && nodes[n.in[0]].type == narrow ? n.in[0] : no_node;
}

constexpr node_id narrow_pair(node_table& nodes, opcode op, node pair, element narrow) {
  const node_id a = narrow_form(nodes, pair.in[0], narrow);
  const node_id b = narrow_form(nodes, pair.in[1], narrow);
  return a == none || b == none ? no_node : make(nodes, op, a, b);
}

// (a + b) / 2 or (a + b + 1) / 2.
constexpr node_id average_in(node_table& nodes, const node& quotient, element narrow) {
  if (constant_divisor(nodes, quotient) != 2 || nodes[quotient.in[0]].op != opcode::add) return no_node;
  const node sum = nodes[quotient.in[0]];
  if (is_offset(nodes, sum) && nodes[sum.in[1]].value() == 1 && nodes[sum.in[0]].op == opcode::add)
    return narrow_pair(nodes, opcode::average_up, nodes[sum.in[0]], narrow);
  return narrow_pair(nodes, opcode::average_down, sum, narrow);
}

// a + b or a - b, clamped to the narrow type's limits.
constexpr node_id saturation_in(node_table& nodes, const node& clamped, element narrow) {
  const auto is_limit = [&](node_id id, opcode from) {
    return nodes[id].op == opcode::constant && nodes[id].value() == identity_of(from, narrow);
  };
  const bool both_ends =
      clamped.op == opcode::clamp && is_limit(clamped.in[1], opcode::max) && is_limit(clamped.in[2], opcode::min);
  const bool top_end = clamped.op == opcode::min && is_limit(clamped.in[1], opcode::min) && !is_signed_integer(narrow);
  if (!both_ends && !top_end) return no_node;
  const node inner = nodes[clamped.in[0]];
  if (inner.op == opcode::add) return narrow_pair(nodes, opcode::add_saturated, inner, narrow);
  const bool is_difference = inner.op == opcode::subtract && both_ends && is_signed_integer(inner.type);
  return is_difference ? narrow_pair(nodes, opcode::subtract_saturated, inner, narrow) : no_node;
}

// Division rounds down, as a shift does. Indices keep theirs, which addressing looks for.
constexpr node_id shift_for(node_table& nodes, node_id quotient) {
  const node n = nodes[quotient];
  if (!is_integer(n.type) || (n.depends & on_data) == 0) return quotient;
  const auto divisor = static_cast<std::uint64_t>(constant_divisor(nodes, n));
  if (!std::has_single_bit(divisor)) return quotient;
  return make(nodes, opcode::shift_right, n.in[0], make_constant(nodes, n.type, std::countr_zero(divisor)));
}

constexpr node_id with_idioms(node_table& nodes, node_id id) {
  if (nodes[id].op == opcode::divide) return shift_for(nodes, id);
  if (nodes[id].op != opcode::cast) return id;
  const element narrow = nodes[id].type;
  const node wide = nodes[nodes[id].in[0]];
  if (!is_integer(narrow) || size_of(narrow) > 2 || !is_integer(wide.type) || !holds(wide.type, narrow)) return id;
  if (const node_id same = narrow_form(nodes, nodes[id].in[0], narrow); same != none) return same;
  if (const node_id average = average_in(nodes, wide, narrow); average != none) return average;
  const node_id saturated = saturation_in(nodes, wide, narrow);
  return saturated != none ? saturated : id;
}

}  // namespace pleat::detail
