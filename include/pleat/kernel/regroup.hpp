// Takes the common factor out of each row of an integer stencil, which is exact, since integers wrap. If its weights
// are separable the rows' sums then have one form, and unrolled copies share them.
#pragma once

#include <numeric>

#include "../ir/traversal.hpp"

namespace pleat::detail {

// A constant times a read, or times a cast of one.
struct tap {
  node_id value;
  node_id read;  // none if the node is no tap.
  int64 weight;
};

constexpr tap tap_at(const node_table& nodes, node_id id) {
  tap t{id, no_node, 1};
  if (const node& n = nodes[id]; n.op == opcode::multiply)
    for (const int side : {0, 1})
      if (const node& k = nodes[n.in[side]]; k.op == opcode::constant && k.value() != 0 && fits_int(k.value()))
        t = {n.in[1 - side], no_node, k.value()};
  const node_id inner = nodes[t.value].op == opcode::cast ? nodes[t.value].in[0] : t.value;
  if (nodes[inner].op == opcode::read) t.read = inner;
  return t;
}

constexpr bool are_in_one_row(const node& a, const node& b) {
  for (int d = 1; d < a.count && a.stage() == b.stage(); ++d)
    if (a.in[d] != b.in[d]) return false;
  return a.stage() == b.stage();
}

// The sum at `id`, regrouped; or none if no row has a factor.
constexpr node_id regrouped_sum(node_table& nodes, node_id id) {
  const element type = nodes[id].type;
  list<tap> taps;  // Last first.
  for (; nodes[id].op == opcode::add && tap_at(nodes, nodes[id].in[1]).read != none; id = nodes[id].in[0])
    taps.push(tap_at(nodes, nodes[id].in[1]));
  node_id total = id;
  if (tap_at(nodes, id).read != none) {
    taps.push(tap_at(nodes, id));
    total = no_node;
  }

  const auto plus = [&](node_id sum, node_id term, int64 factor) {
    if (factor != 1) term = make(nodes, opcode::multiply, term, make_constant(nodes, type, factor));
    return sum == none ? term : make(nodes, opcode::add, sum, term);
  };
  bool has_factor = false;
  while (!taps.empty()) {
    list<tap> row{taps.pop()};
    while (!taps.empty() && are_in_one_row(nodes[row[0].read], nodes[taps.back().read])) row.push(taps.pop());
    int64 factor = 0;
    for (const tap& t : row) factor = std::gcd(factor, t.weight);
    if (wrapped(type, factor) != factor) factor = 1;
    has_factor = has_factor || (factor > 1 && row.size() > 1);
    node_id sum = no_node;
    for (const tap& t : row) sum = plus(sum, t.value, t.weight / factor);
    total = plus(total, sum, factor);
  }
  return has_factor ? total : no_node;
}

// `order` is a traversal, and so is the result.
constexpr list<node_id> with_stencils_regrouped(node_table& nodes, const list<node_id>& order) {
  node_map<int> continued;
  replacements replaced;
  bool changed = false;
  for (int place = order.size() - 1; place >= 0; --place) {
    const node_id id = order[place];
    if (nodes[id].op != opcode::add || !is_integer(nodes[id].type) || (nodes[id].depends & on_data) == 0) continue;
    continued.set(nodes[id].in[0], 0);
    if (continued[id] == none) changed = replaced.set(id, regrouped_sum(nodes, id)) != none || changed;
  }
  if (!changed) return order;
  return traversal{}(nodes, substitute(nodes, order, replaced));
}

}  // namespace pleat::detail
