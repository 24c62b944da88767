// Lets a GPU's cells take the points where a short stencil meets a clamped or constant edge, so that it has no border.
//
// If a cell lies inside an edge's region, the edge acts only on the reads that reach out of the cell. Such edges are
// pinned, and each copy of the code then knows at compile time whether it needs them.
#pragma once

#include "interior.hpp"

namespace pleat::detail {

// How far a point is from the first of its cell, along a variable. It is a constant in each copy.
constexpr node_id make_place_in_cell(node_table& nodes, int variable) {
  return make_leaf(nodes, opcode::coordinate, element::i32, none, variable);
}

// Of a pinned edge, which is at a variable plus this.
constexpr int reach_of(const node_table& nodes, const node& edge) {
  return static_cast<int>(nodes[nodes[edge.in[0]].in[1]].value());
}

// Its value, given that the variable itself is inside.
constexpr node_id with_one_side(node_table& nodes, const node& edge) {
  const bool is_before = reach_of(nodes, edge) < 0;
  const node_id limit = is_before ? edge.in[1] : make_offset(nodes, edge.in[2], -1);
  if (edge.op == opcode::inside)
    return make(nodes, is_before ? opcode::greater_equal : opcode::less_equal, edge.in[0], limit);
  return make(nodes, is_before ? opcode::max : opcode::min, edge.in[0], limit);
}

// Finds the interior of a definition whose points are taken a cell at a time.
class cell_interior_finder {
 public:
  constexpr cell_interior_finder(program& p, definition_id d, const dependences& deps, const list<axis_shape>& axes,
                                 summarizer& summaries)
      : p_(p), d_(d), deps_(deps), axes_(axes), summaries_(summaries) {}

  constexpr interior run() {
    unsigned free = 0;
    for (const axis_shape& a : axes_) free |= a.is_range ? 0 : 1U << a.variable;
    const list<node_id> edges = edges_to_pin();
    if (edges.empty()) return interior_of(p_, d_, deps_, free, summaries_);

    replacements pinned;
    for (const node_id id : edges) pinned.set(id, make_pinned(p_.nodes, p_.nodes[id]));
    dependences with_pins = deps_;
    with_pins.nodes = walk_(p_.nodes, substitute(p_.nodes, deps_.nodes, pinned));
    interior result = interior_of(p_, d_, with_pins, free, summaries_);
    for (const node_id id : edges) add_guard(result.guards, guard_for(p_.nodes[id]));
    result.nodes = with_cheap_tests(result.nodes);
    return result;
  }

 private:
  // The axis whose variable this is, or none.
  constexpr int axis_of(node_id id) const {
    for (int i = 0; i < axes_.size() && p_.nodes[id].op == opcode::variable; ++i)
      if (!axes_[i].is_range && deps_.variables[axes_[i].variable].id == p_.nodes[id].variable()) return i;
    return none;
  }

  constexpr bool can_pin(const node& edge) const {
    constexpr int max_reach = 3;
    const node& index = p_.nodes[edge.in[0]];
    if (edge.op != opcode::edge_clamp && edge.op != opcode::edge_constant && edge.op != opcode::inside) return false;
    if (!p_.nodes[edge.in[1]].is_uniform() || !p_.nodes[edge.in[2]].is_uniform()) return false;
    if (!is_offset(p_.nodes, index) || axis_of(index.in[0]) == none) return false;
    return -max_reach <= reach_of(p_.nodes, edge) && reach_of(p_.nodes, edge) <= max_reach;
  }

  // None, if some other edge would leave a border anyway.
  constexpr list<node_id> edges_to_pin() const {
    list<node_id> edges;
    for (const node_id id : deps_.nodes) {
      const node& n = p_.nodes[id];
      if (!is_edge(n.op) || (n.depends & on_data) != 0 || n.is_uniform() || axis_of(n.in[0]) != none) continue;
      if (!can_pin(n)) return {};
      edges.push(id);
    }
    return edges;
  }

  // That the variable is inside the region.
  constexpr guard guard_for(node edge) {
    const index_form variable = index_form_of(p_.nodes, p_.nodes[edge.in[0]].in[0]);
    return {summaries_.span_of(d_, 0, variable), summaries_.op_of(edge.in[1]), summaries_.op_of(edge.in[2]), true};
  }

  // `order` is a traversal, and so is the result.
  constexpr list<node_id> with_cheap_tests(const list<node_id>& order) {
    node_table& nodes = p_.nodes;
    replacements replaced;
    for (const node_id id : order) {
      const node test = nodes[id];
      if (test.op != opcode::inside || !test.is_pinned()) continue;
      const axis_shape& a = axes_[axis_of(nodes[test.in[0]].in[0])];
      const node_id place = make_offset(nodes, make_place_in_cell(nodes, a.variable), reach_of(nodes, test));
      const node_id is_in_cell = make(nodes, opcode::inside, place, make_constant(nodes, element::i32, 0),
                                      make_constant(nodes, element::i32, a.copies));
      replaced.set(id, make(nodes, opcode::bit_or, is_in_cell, with_one_side(nodes, test)));
    }
    return walk_(nodes, substitute(nodes, order, replaced));
  }

  program& p_;
  definition_id d_;
  const dependences& deps_;
  const list<axis_shape>& axes_;
  summarizer& summaries_;
  traversal walk_;
};

}  // namespace pleat::detail
