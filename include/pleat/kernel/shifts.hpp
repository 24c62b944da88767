// Turns division by a power of two into shifts and masks, which nvcc cannot do for a Euclidean quotient.
#pragma once

#include <bit>

#include "../analysis/affine.hpp"
#include "../ir/traversal.hpp"

namespace pleat::detail {

// `order` is a traversal. Returns its new root.
constexpr node_id with_shifts(node_table& nodes, const list<node_id>& order) {
  replacements replaced;
  for (const node_id id : order) {
    node n = nodes[id];
    if (n.is_uniform()) continue;
    const bool has_changed = take_operands(n, replaced);
    const bool divides = (n.op == opcode::divide || n.op == opcode::modulo) && is_integer(n.type);
    const std::uint64_t divisor = divides ? static_cast<std::uint64_t>(period_of(nodes, n)) : 0;
    if (std::has_single_bit(divisor)) {
      const bool is_quotient = n.op == opcode::divide;
      const int64 operand = is_quotient ? std::countr_zero(divisor) : static_cast<int64>(divisor - 1);
      const opcode op = is_quotient ? opcode::shift_right : opcode::bit_and;
      replaced.set(id, make(nodes, op, n.in[0], make_constant(nodes, n.type, operand)));
    } else if (has_changed) {
      replaced.set(id, remake(nodes, n));
    }
  }
  return replaced[order.back()] == none ? order.back() : replaced[order.back()];
}

}  // namespace pleat::detail
