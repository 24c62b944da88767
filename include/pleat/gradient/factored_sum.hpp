// A sum of adjoints. Terms with one slope are added first, and so are those under one condition, so that each group
// pays for one product and one select.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

class factored_sum {
 public:
  constexpr void add(builder& b, node_id term) { add(b, term, {}, 0); }

  // Or none.
  constexpr node_id total(builder& b) const {
    node_list conditions;
    node_list totals;
    for (const group& each : groups_) {
      const int place = conditions.include(each.condition);
      totals.grow_to(conditions.size(), no_node);
      const node_id sum = sum_of(b, each.terms);
      totals[place] = b.plus(totals[place], each.slope == none ? sum : b.op(each.product, sum, each.slope));
    }
    node_id all = no_node;
    for (int i = 0; i < conditions.size(); ++i) all = b.plus(all, b.masked(conditions[i], totals[i]));
    return all;
  }

 private:
  // The condition and the slope may each be none.
  struct group {
    node_id condition = no_node;
    node_id slope = no_node;
    opcode product = opcode::scale;
    node_list terms = {};
  };

  // What a term was found under.
  struct context {
    node_id condition = no_node;
    bool is_negated = false;
  };

  constexpr void add(builder& b, node_id term, context around, int depth) {
    constexpr int max_depth = 4;
    const node n = b[term];
    if (n.op == opcode::negate) return add(b, n.in[0], {around.condition, !around.is_negated}, depth);
    if (around.condition == none && is_masked_product(b, n))
      return add(b, n.in[1], {n.in[0], around.is_negated}, depth);
    if (adds_or_subtracts(n.op) && !n.is_pinned() && depth < max_depth && b[n.in[1]].op == opcode::scale) {
      add(b, n.in[0], around, depth + 1);
      return add(b, n.in[1], {around.condition, around.is_negated != (n.op == opcode::subtract)}, depth + 1);
    }
    const bool has_weight = around.condition != none && n.op == opcode::multiply && b.is_constant(n.in[1]);
    const bool is_scaled = n.op == opcode::scale || has_weight;
    const node_id factor = is_scaled ? n.in[0] : term;
    const node_id signed_factor = around.is_negated ? b.op(opcode::negate, factor) : factor;
    terms_with(around.condition, is_scaled ? n.in[1] : no_node, n.op).push(signed_factor);
  }

  // A select of a read or of a loop is left as it is, since it may mask the load or skip the loop.
  static constexpr bool is_masked_product(const builder& b, const node& n) {
    if (n.op != opcode::select || !b.is_number(n.in[2], 0)) return false;
    return b[n.in[1]].op == opcode::multiply || b[n.in[1]].op == opcode::scale;
  }

  constexpr node_list& terms_with(node_id condition, node_id slope, opcode product) {
    for (group& each : groups_)
      if (each.condition == condition && each.slope == slope && (slope == none || each.product == product))
        return each.terms;
    return groups_[groups_.push({condition, slope, product})].terms;
  }

  // A square's two operands give the same terms twice.
  static constexpr node_id sum_of(builder& b, const node_list& terms) {
    bool are_pairs = terms.size() % 2 == 0;
    for (int i = 0; are_pairs && i < terms.size(); i += 2) are_pairs = terms[i] == terms[i + 1];
    node_id total = no_node;
    for (int i = 0; i < terms.size(); i += are_pairs ? 2 : 1) total = b.plus(total, terms[i]);
    return are_pairs ? b.op(opcode::add, total, total) : total;
  }

  list<group> groups_;
};

}  // namespace pleat::detail
