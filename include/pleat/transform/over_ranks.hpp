// Prepares a graph for a call that several processes share.
#pragma once

#include "../ir/program.hpp"
#include "../ir/traversal.hpp"

namespace pleat::detail {

// Marks a shape that serves only as the period of reads of its own input. A rank may widen that, and then supply the
// elements past the ends itself.
inline constexpr int period_of_reads = 1;

// Returns whether the index wraps round the read's own input.
constexpr bool give_own_period(node_table& nodes, node& read, int d) {
  const node edge = nodes[read.in[d]];
  if (edge.op != opcode::edge_wrap) return false;
  const auto end_at = [&](bool is_end, int query) { return make_shape(nodes, read.stage(), {d, is_end, query}); };
  if (edge.in[1] != end_at(false, 0) || edge.in[2] != end_at(true, 0)) return false;
  const node_id begin = end_at(false, period_of_reads);
  const node_id end = end_at(true, period_of_reads);
  read.in[d] = make(nodes, opcode::edge_wrap, edge.in[0], begin, end);
  return true;
}

constexpr void give_own_periods(program& p) {
  traversal walk;
  for (definition& each : p.definitions) {
    const list<node_id> order = walk(p.nodes, each.root);
    replacements replaced;
    for (const node_id id : order) {
      node n = p.nodes[id];
      bool has_changed = take_operands(n, replaced);
      if (n.op == opcode::read && p.stages[n.stage()].kind == stage_kind::input)
        for (int d = 0; d < n.count; ++d) has_changed = give_own_period(p.nodes, n, d) || has_changed;
      if (has_changed) replaced.set(id, remake(p.nodes, n));
    }
    if (replaced[each.root] != none) each.root = replaced[each.root];
  }
}

// A time step has marked the inputs that it may survey. In a single call, any may be.
constexpr void prepare_for_ranks(program& p, bool is_step) {
  if (p.refused()) return;
  p.target.has_ranks = true;
  give_own_periods(p);
  for (const argument& each : p.arguments)
    if (each.stage != none && !is_step) p.stages[each.stage].is_surveyed = !p.target.is_gpu;
}

}  // namespace pleat::detail
