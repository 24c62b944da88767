// Finds whether a kernel could take several rows as one. If its arrays have no gaps between rows, a row that runs on
// past its end does just that; so a few channels, or a few columns, can still fill the lanes.
#pragma once

#include "interior.hpp"

namespace pleat::detail {

struct joined_rows {
  bool is_possible = false;
  list<stage_id> stages = {};  // Whose rows must lie end to end.
  list<guard> guards = {};     // Which rows may be joined.
};

// For a first definition, whose variables are its dimensions.
constexpr joined_rows joined_rows_of(program& p, definition_id d, const dependences& deps, summarizer& summaries) {
  const node target = p.target_of(d);
  if (target.count < 2) return {};
  for (const node_id id : deps.nodes)
    if (const node& n = p.nodes[id]; adds_subtracts_or_multiplies(n.op) && n.in[0] == target.in[0]) return {};

  const interior inside = interior_of(p, d, deps, 3, summaries);
  const auto is_row = [&](node_id id) {
    return id == target.in[1] || (is_offset(p.nodes, p.nodes[id]) && p.nodes[id].in[0] == target.in[1]);
  };
  joined_rows result{true};
  for (const node_id id : inside.nodes) {
    const node& n = p.nodes[id];
    const bool is_along_both = n.op == opcode::read && n.count >= 2 && n.in[0] == target.in[0] && is_row(n.in[1]);
    if (is_along_both) result.stages.include(n.stage());
    for (int i = is_along_both ? 2 : 0; i < n.count && !is_row(id); ++i)
      if (n.in[i] == target.in[0] || is_row(n.in[i])) return {};
  }
  for (const guard& g : inside.guards)
    if (g.index.count != 1)
      return {};
    else if (g.index.sources[0] == ~1)
      result.guards.push(g);
  return result;
}

}  // namespace pleat::detail
