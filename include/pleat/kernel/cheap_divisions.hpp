// Divisions by constants that nvcc would leave slow. The results have the same bits.
#pragma once

#include <bit>

#include "../analysis/affine.hpp"
#include "../ir/traversal.hpp"

namespace pleat::detail {

// A Euclidean quotient or remainder by a power of two, as a shift or a mask; else none.
constexpr node_id as_shift_or_mask(node_table& nodes, const node& n) {
  const auto divisor = static_cast<std::uint64_t>(period_of(nodes, n));
  if (!std::has_single_bit(divisor)) return no_node;
  const bool is_quotient = n.op == opcode::divide;
  const int64 operand = is_quotient ? std::countr_zero(divisor) : static_cast<int64>(divisor - 1);
  const opcode op = is_quotient ? opcode::shift_right : opcode::bit_and;
  return make(nodes, op, n.in[0], make_constant(nodes, n.type, operand));
}

// A float over an odd number, as a product with the reciprocal and one correction; else none. The correction is off by
// far less than any such quotient is from a tie, so it rounds rightly. Over an even number, a subnormal could tie.
constexpr node_id as_corrected_product(node_table& nodes, const node& n) {
  constexpr double largest_divisor = 65535;
  if (nodes[n.in[1]].op != opcode::constant || is_a_nan(from_raw<double>(nodes[n.in[1]].value()))) return no_node;
  const double divisor = from_raw<double>(nodes[n.in[1]].value());
  if (divisor < 3 || divisor > largest_divisor || divisor / 2 - round_down(divisor / 2) != 0.5) return no_node;

  const bool is_single = n.type == element::f32;
  const auto constant = [&](double value) { return make_constant(nodes, n.type, to_raw(value)); };
  const double reciprocal = is_single ? 1 / static_cast<float>(divisor) : 1 / divisor;
  const node_id guess = make(nodes, opcode::multiply, n.in[0], constant(reciprocal));
  const node_id excess = make(nodes, opcode::fma, guess, n.in[1], make(nodes, opcode::negate, n.in[0]));
  // That of an infinity is a NaN, which gives way here.
  const node_id largest = constant(is_single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max());
  return make(nodes, opcode::fma, make(nodes, opcode::min, largest, excess), constant(-reciprocal), guess);
}

constexpr node_id as_cheap_division(node_table& nodes, const node& n) {
  if (n.op == opcode::divide && is_float(n.type)) return as_corrected_product(nodes, n);
  return n.op == opcode::divide || n.op == opcode::modulo ? as_shift_or_mask(nodes, n) : no_node;
}

// `order` is a traversal. Returns its new root.
constexpr node_id with_cheap_divisions(node_table& nodes, const list<node_id>& order) {
  replacements replaced;
  for (const node_id id : order) {
    node n = nodes[id];
    if (n.is_uniform()) continue;
    const bool has_changed = take_operands(n, replaced);
    if (const node_id cheap = as_cheap_division(nodes, n); cheap != none)
      replaced.set(id, cheap);
    else if (has_changed)
      replaced.set(id, remake(nodes, n));
  }
  return replaced[order.back()] == none ? order.back() : replaced[order.back()];
}

}  // namespace pleat::detail
