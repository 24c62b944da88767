// Recognises updates that only combine terms into their target, and whose steps may therefore be regrouped.
#pragma once

#include "../ir/node.hpp"

namespace pleat::detail {

// The operation that may be regrouped when `n` takes a running total as its operand `side`.
constexpr opcode regroupable_as(const node& n, int side) {
  switch (n.op) {
    case opcode::add:
    case opcode::multiply:
    case opcode::bit_and:
    case opcode::bit_or:
    case opcode::bit_xor: return n.op;
    case opcode::min:
    case opcode::max: return side == 0 || !is_float(n.type) ? n.op : opcode::assign;  // A NaN first would stick.
    case opcode::subtract: return side == 0 ? opcode::add : opcode::assign;
    case opcode::fma: return side == 2 ? opcode::add : opcode::assign;
    default: return opcode::assign;
  }
}

// The min or max that select(e > total, e, total) and its like amount to, with the total in the arm `side`.
constexpr opcode extremum_chosen_by(const node_table& nodes, const node& choice, int side) {
  const node& test = nodes[choice.in[0]];
  const node_id total = choice.in[side];
  const node_id term = choice.in[3 - side];
  const bool takes_term_if_true = side == 2;
  if (!takes_term_if_true && is_float(choice.type)) return opcode::assign;  // It would take a NaN term.

  const bool term_is_left = test.in[0] == term && test.in[1] == total;
  const bool term_is_right = test.in[0] == total && test.in[1] == term;
  const bool ties_are_alike = !is_float(choice.type);  // 0 and -0 are not.
  const bool is_less = test.op == opcode::less || (test.op == opcode::less_equal && ties_are_alike);
  const bool is_greater = test.op == opcode::greater || (test.op == opcode::greater_equal && ties_are_alike);
  if (!(term_is_left || term_is_right) || !(is_less || is_greater)) return opcode::assign;
  const bool is_true_if_term_is_less = term_is_left == is_less;
  return is_true_if_term_is_less == takes_term_if_true ? opcode::min : opcode::max;
}

// What an update does to its target, if it only combines terms into it.
struct combination {
  opcode op = opcode::assign;  // If the update does more than combine.
  int terms = 0;               // That one step combines, at most.
};

// Whether `value` is `target` combined with terms that do not depend on it. `order` is a traversal that includes both.
constexpr combination combination_of(const node_table& nodes, const list<node_id>& order, node_id target,
                                     node_id value) {
  list<node_id> totals{target};  // The target, with some of the terms.
  list<node_id> tests;           // Comparisons with a total.
  combination found;
  for (const node_id id : order) {
    const node& n = nodes[id];
    int side = 0;
    int total_operands = 0;
    for (int i = 0; i < n.count && n.op != opcode::assign; ++i) {
      if (tests.contains(n.in[i]) && (n.op != opcode::select || i != 0)) return {};
      if (!totals.contains(n.in[i])) continue;
      side = i;
      ++total_operands;
    }
    const bool chooses_by_total = n.op == opcode::select && (tests.contains(n.in[0]) || totals.contains(n.in[0]));
    if (total_operands == 0 && !chooses_by_total) continue;
    if (is_comparison(n.op)) {
      tests.push(id);
      continue;
    }
    totals.push(id);
    if (n.op == opcode::select && !chooses_by_total && total_operands == 2) continue;  // It only skips some terms.

    if (total_operands != 1 || (chooses_by_total && side == 0)) return {};
    const opcode op = chooses_by_total ? extremum_chosen_by(nodes, n, side) : regroupable_as(n, side);
    if (op == opcode::assign || (found.op != opcode::assign && op != found.op)) return {};
    found = {op, found.terms + 1};
  }
  return totals.contains(value) ? found : combination{};
}

}  // namespace pleat::detail
