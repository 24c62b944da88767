// Lets the vector loop take the columns where a constant edge acts, if the processor can mask its loads.
//
//   select(inside(x - 1) & inside(y), f(edge(x - 1), edge(y)), 0)   becomes
//   select(inside(y), f(pinned edge(x - 1), edge(y)), 0)
//
// A read through a pinned edge gives 0 outside it, and is one masked load.
#pragma once

#include "../analysis/patterns.hpp"

namespace pleat::detail {

constexpr bool is_pinned_edge(const node& n) { return is_edge(n.op) && n.is_pinned(); }

class edge_masker {
 public:
  constexpr edge_masker(program& p, definition_id d, const dependences& deps, int vector_variable)
      : p_(p),
        stage_(p.definitions[d].stage),
        order_(deps.nodes),
        lanes_(make_variable(p.nodes, deps.variables[vector_variable].id)) {}

  // The definition's traversal; as it was, unless that leaves no border.
  constexpr list<node_id> run() {
    int masked = 0;
    for (const node_id id : order_) {
      if (!is_maskable(p_.nodes[id])) continue;
      replaced_.set(id, with_mask(p_.nodes[id]));
      ++masked;
    }
    if (masked == 0 || masked > max_masked_reads || phases_of(p_.nodes, order_, lanes_) != 1) return order_;
    list<node_id> order = walk_(p_.nodes, substitute(p_.nodes, order_, replaced_));
    for (const node_id id : order)
      if (const node& n = p_.nodes[id]; is_edge(n.op) && !n.is_pinned() && is_neighbour(n.in[0])) return order_;
    return order;
  }

 private:
  constexpr bool is_neighbour(node_id index) const {
    return is_offset(p_.nodes, p_.nodes[index]) && p_.nodes[index].in[0] == lanes_;
  }

  // What must all hold for a condition to.
  constexpr list<node_id> parts_of(node_id condition) {
    const auto is_and = [](node_id, const node& n) { return n.op == opcode::bit_and; };
    list<node_id> parts;
    const list<node_id> walked = walk_(p_.nodes, condition, is_and);
    for (const node_id id : walked)
      if (p_.nodes[id].op != opcode::bit_and) parts.push(id);
    return parts;
  }

  constexpr node_id test_of(node edge) { return make(p_.nodes, opcode::inside, edge.in[0], edge.in[1], edge.in[2]); }

  constexpr bool is_maskable(node choice) {
    if (choice.op != opcode::select) return false;
    const node read = p_.nodes[choice.in[1]];
    if (read.op != opcode::read || read.count == 0 || read.stage() == stage_) return false;
    const node edge = p_.nodes[read.in[0]];
    if (edge.op != opcode::edge_constant || !is_neighbour(edge.in[0])) return false;
    if (!p_.nodes[edge.in[1]].is_uniform() || !p_.nodes[edge.in[2]].is_uniform()) return false;
    return can_mask_loads_of(p_.target, p_.stages[read.stage()]) && parts_of(choice.in[0]).contains(test_of(edge));
  }

  constexpr node_id with_mask(node choice) {
    node read = p_.nodes[choice.in[1]];
    const node_id test = test_of(p_.nodes[read.in[0]]);
    read.in[0] = make_pinned(p_.nodes, p_.nodes[read.in[0]]);
    node_id value = remake(p_.nodes, read);

    const node_id outside = choice.in[2];
    if (outside != make_constant(p_.nodes, choice.type, 0))
      value = make(p_.nodes, opcode::select, make_pinned(p_.nodes, p_.nodes[test]), value, outside);
    node_id rest = make_constant(p_.nodes, element::boolean, 1);
    const list<node_id> parts = parts_of(choice.in[0]);
    for (const node_id part : parts)
      if (part != test) rest = make(p_.nodes, opcode::bit_and, rest, part);
    return make(p_.nodes, opcode::select, rest, value, outside);
  }

  program& p_;
  stage_id stage_;
  const list<node_id>& order_;
  node_id lanes_;
  replacements replaced_;
  traversal walk_;
};

}  // namespace pleat::detail
