// The nodes that indices are computed from. None is ever fused, so that bounds can follow its rounding.
#pragma once

#include "dependences.hpp"

namespace pleat::detail {

// Consumers and users come last in their orders, so one backward sweep reaches all that an index needs.
constexpr per_node<bool> nodes_that_feed_indices(const program& p, const dependence_table& deps,
                                                 const list<stage_id>& order) {
  per_node<bool> feeds(p.nodes.size(), false);
  for (int s = order.size() - 1; s >= 0; --s)
    for (const definition_id d : p.stages[order[s]].definitions)
      for (int place = deps[d].nodes.size() - 1; place >= 0; --place) {
        const node_id id = deps[d].nodes[place];
        const node& n = p.nodes[id];
        if (n.op != opcode::read && !feeds[id]) continue;
        for (int i = 0; i < n.count; ++i) feeds[n.in[i]] = true;
        if (n.op == opcode::read && feeds[id] && p.stages[n.stage()].definitions.size() == 1)
          feeds[p.value_of(p.stages[n.stage()].definitions[0], n.which_value())] = true;
      }
  return feeds;
}

}  // namespace pleat::detail
