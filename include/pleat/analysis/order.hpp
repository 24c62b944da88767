// The order in which stages are computed.
#pragma once

#include "definitions.hpp"

namespace pleat::detail {

// The stages and inputs that `roots` need, producers first: depth first from the roots, operands left to right.
constexpr list<int> order_from(const program& p, const survey& facts, const list<int>& roots) {
  list<int> order, pending;
  list<bool> seen(p.stages.size(), false);
  for (int i = roots.size() - 1; i >= 0; --i) pending.push(roots[i]);
  while (!pending.empty()) {
    const int stage = pending.pop();
    if (stage < 0) order.push(~stage);
    if (stage < 0 || seen[stage]) continue;
    seen[stage] = true;
    pending.push(~stage);
    const list<int>& definitions = p.stages[stage].definitions;
    for (int step = definitions.size() - 1; step >= 0; --step) {
      const list<node_id>& reads = facts[definitions[step]].reads;
      for (int i = reads.size() - 1; i >= 0; --i)
        if (const int producer = p.nodes[reads[i]].index(); !seen[producer]) pending.push(producer);
    }
  }
  return order;
}

constexpr list<int> realization_order(const program& p, const survey& facts) { return order_from(p, facts, p.outputs); }

// The distinct stages that a definition reads, itself apart.
constexpr list<int> producers_of(const program& p, const definition_facts& facts) {
  list<int> producers;
  for (const node_id read : facts.reads) producers.include(p.nodes[read].index());
  return producers;
}

}  // namespace pleat::detail
