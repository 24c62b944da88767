// The nodes that indices are computed from. None is ever fused, so that bounds can follow its rounding.
#pragma once

#include "definitions.hpp"

namespace pleat::detail {

// Consumers and users come last in their orders, so one backward sweep reaches all that an index needs.
constexpr list<bool> nodes_that_feed_indices(const program& p, const survey& facts, const list<int>& order) {
  list<bool> feeds(p.nodes.size(), false);
  for (int s = order.size() - 1; s >= 0; --s)
    for (const int d : p.stages[order[s]].definitions)
      for (int place = facts[d].nodes.size() - 1; place >= 0; --place) {
        const node_id id = facts[d].nodes[place];
        const node& n = p.nodes[id];
        if (n.op != opcode::read && !feeds[id]) continue;
        for (int i = 0; i < n.count; ++i) feeds[n.in[i]] = true;
        if (n.op == opcode::read && feeds[id] && p.stages[n.index()].definitions.size() == 1)
          feeds[p.value_of(p.stages[n.index()].definitions[0])] = true;
      }
  return feeds;
}

}  // namespace pleat::detail
