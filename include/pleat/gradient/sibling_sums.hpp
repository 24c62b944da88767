// Finds sums that can be differentiated as one, as those of a vec can. Their adjoints then share the work of the term.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

inline constexpr int max_sibling_sums = 16;

// The term of `other`, in the variable of `leader`.
constexpr node_id term_in_range_of(builder& b, node_id leader, node_id other) {
  const node theirs = b[other];
  return b.replaced(theirs.in[1], {theirs.in[0]}, {b[leader].in[0]});
}

// Whether `other` can run over the variable of `leader`.
constexpr bool can_share_range(builder& b, node_id leader, node_id other) {
  const node own = b[leader];
  const node theirs = b[other];
  if (!is_sum(own) || !is_sum(theirs) || own.type != theirs.type) return false;
  if (b.handle_of(own.in[0]) != b.handle_of(theirs.in[0])) return false;
  if (b.loop_of(own.in[0]).over != b.loop_of(theirs.in[0]).over) return false;
  if (own.in[0] != theirs.in[0] && b.nodes_under(other).contains(own.in[0])) return false;
  if (!b.p.has_varying_ranges) return true;
  const node_list own_ends = betweens_of(b.p.nodes, b.nodes_under(leader), own.in[0]);
  const node_id their_term = term_in_range_of(b, leader, other);
  return own_ends == betweens_of(b.p.nodes, b.nodes_under(their_term), own.in[0]);
}

// Whether two sums had better be values of one stage: they have the same points and ranges, and read a stage in common.
constexpr bool belong_in_one_stage(builder& b, node_id leader, node_id other) {
  if (!can_share_range(b, leader, other)) return false;
  const node_list own = b.variables_in(leader);
  const node_list theirs = b.variables_in(other);
  if (own.size() != theirs.size() || own.size() >= max_rank) return false;
  for (const node_id variable : own)
    if (!theirs.contains(variable)) return false;

  list<stage_id> read;
  const list<node_id> under_leader = b.nodes_under(leader);
  for (const node_id id : under_leader)
    if (b[id].op == opcode::read) read.include(b[id].stage());
  const list<node_id> under_other = b.nodes_under(other);
  for (const node_id id : under_other)
    if (b[id].op == opcode::read && read.contains(b[id].stage())) return true;
  return false;
}

// A definition's nodes, in an order in which reductions that hold equally many others come before any use of them.
class nesting_levels {
 public:
  constexpr nesting_levels() = default;

  // `order` has operands first.
  constexpr nesting_levels(const program& p, const node_list& order) {
    for (const node_id id : order) {
      const node& n = p.nodes[id];
      int level = 0;
      for (int i = 0; i < n.count; ++i) {
        const int below = levels_[n.in[i]];
        level = greater(level, below + (below > 0 ? below % 2 : 0));
      }
      if (n.op == opcode::reduce) ++level;
      levels_.set(id, level);
      nodes_.grow_to(level + 1, {});
      nodes_[level].push(id);
    }
  }

  constexpr node_list in_order() const {
    node_list all;
    for (const node_list& level : nodes_) all.append(level);
    return all;
  }

  // Of a reduction: those at its level, none of which holds another.
  constexpr const node_list& peers_of(node_id reduction) const { return nodes_[levels_[reduction]]; }

 private:
  node_map<int> levels_;  // Odd for the reductions, and even for the rest.
  list<node_list> nodes_;
};

}  // namespace pleat::detail
