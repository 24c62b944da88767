// Recognises definitions that differ only in which stages they read and write, so that they can share their kernels.
#pragma once

#include "division.hpp"

namespace pleat::detail {

struct likeness {
  list<cell> key;    // Everything that a kernel's code depends on.
  list<int> stages;  // In the order that the key numbers them.
};

constexpr likeness likeness_of(const program& p, int d, const definition_facts& facts, const kernel_shape& shape,
                               const plan<list>& out, node_map& places) {
  likeness result{{shape.vector_variable, shape.lanes, shape.vector_copies, shape.longest, shape.is_guessed,
                   static_cast<cell>(facts.combine), p.stages[p.definitions[d].stage].definitions[0] == d},
                  {p.definitions[d].stage}};
  list<cell>& key = result.key;
  for (const shape_loop& l : shape.loops)
    key.append({l.variable, l.copies, l.fixed.begin, l.fixed.end, l.stays_fixed,
                facts.variables[l.variable].independent, facts.variables[l.variable].dimension});

  places.forget_all();
  for (int place = 0; place < facts.nodes.size(); ++place) {
    const node& n = p.nodes[facts.nodes[place]];
    places.set(facts.nodes[place], place);
    cell own = n.payload;
    if (n.op == opcode::read) own = result.stages.include(n.index());
    if (n.op == opcode::variable) {
      own = facts.position_of(n.index());
      if (own == none) key.append({p.variables[n.index()].begin, p.variables[n.index()].end});
    }
    key.push((cell{n.op == opcode::read ? 0 : n.extra} * 256 + static_cast<int>(n.op)) * 256 +
             static_cast<int>(n.type) * 16 + n.count);
    key.push(own);
    for (int i = 0; i < n.count; ++i) {
      key.push(places[n.in[i]]);
      // Whether an index of data is a lookup depends on what the data's own definition can give.
      if (n.op == opcode::read && (p.nodes[n.in[i]].depends & on_data) != 0) key.push(~d);
    }
  }
  for (const int stage : result.stages) {
    const plan_stage& s = out.stages[stage];
    key.append({static_cast<cell>(p.stages[stage].kind == stage_kind::input), p.outputs.contains(stage),
                p.stages[stage].definitions.size() > 1, s.is_whole, s.folded, s.tuple_size,
                out.bounds.stages[stage].promised, p.stages[stage].is_destination});
    for (int i = 0; i < p.stages[stage].rank; ++i) key.push(s.storage_order[i]);
  }
  return result;
}

}  // namespace pleat::detail
