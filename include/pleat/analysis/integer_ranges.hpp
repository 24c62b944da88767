// The values that an integer expression can take in any call, which say how narrow a type can hold it.
#pragma once

#include "../ir/loops.hpp"
#include "patterns.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Works them out as they are asked for.
class integer_ranges {
 public:
  constexpr explicit integer_ranges(const program& p) : p_(p) {}

  constexpr extremes of(node_id root) {
    const auto is_open = [&](node_id id, const node& n) { return places_[id] == none && follows_operands(n); };
    if (places_[root] == none) {
      const list<node_id> walked = walk_(p_.nodes, root, is_open);
      for (const node_id id : walked)
        if (places_[id] == none) places_.set(id, ranges_.push(range_of(p_.nodes[id])));
    }
    return ranges_[places_[root]];
  }

 private:
  static constexpr bool follows_operands(const node& n) {
    return is_integer(n.type) && (is_elementwise(n.op) || n.op == opcode::cast || n.op == opcode::reduce);
  }

  constexpr extremes known(node_id id) const { return ranges_[places_[id]]; }

  constexpr extremes range_of(const node& n) const {
    if (!is_integer(n.type)) return any_value(n.type);
    if (n.op == opcode::constant) return exactly(n.type, n.value());
    if (n.op == opcode::read && p_.stages[n.stage()].has_range()) return p_.stages[n.stage()].range;
    if (n.op == opcode::cast) return operation<opcode::cast>::bounds(n.type, p_.nodes[n.in[0]].type, known(n.in[0]));
    if (n.op == opcode::reduce) return range_of_reduction(n);
    if (!is_elementwise(n.op)) return any_value(n.type);

    extremes operands[3] = {};
    for (int i = 0; i < n.count; ++i) operands[i] = known(n.in[i]);
    return entry_of(n.op).bounds(operand_type(p_.nodes, n), operands);
  }

  constexpr extremes range_of_reduction(const node& n) const {
    const variable_id range = reduced_variable(p_.nodes, n);
    const int64 terms = constant_extent_of(p_, range);
    if (is_fold(n) || terms <= 0) return any_value(n.type);
    if (n.combiner() == opcode::min || n.combiner() == opcode::max) return known(n.in[1]);
    const extremes count{static_cast<double>(terms), static_cast<double>(terms)};
    return is_sum(n) ? rounded_to(n.type, product_of(known(n.in[1]), count)) : any_value(n.type);
  }

  const program& p_;
  traversal walk_;
  node_map<int> places_;
  list<extremes> ranges_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
