// What each step of a definition writes.
#pragma once

#include "make.hpp"

namespace pleat::detail {

// A step works out the indices, values and conditions of all its assignments from what the stage held before it. Then
// it makes them, in order.
struct assignment {
  node_id target = no_node;  // A read.
  node_id value = no_node;
  node_id condition = no_node;  // None if it is always made.
  bool adds = false;            // To the element as the assignments before it left it. Else it replaces the element.
};

// Joins nodes under one root, so that a traversal or a substitution takes them together.
constexpr node_id make_sequence(node_table& nodes, table<node_id> items) {
  node_id rest = items[items.count - 1];
  for (int i = items.count - 2; i >= 0; --i)
    rest = nodes.intern({opcode::sequence, nodes[items[i]].type, 2, {items[i], rest}, 0, 0, 0});
  return rest;
}

constexpr node_id item_of(const node_table& nodes, node_id sequence, int number) {
  for (; number > 0; --number) sequence = nodes[sequence].in[1];
  return nodes[sequence].op == opcode::sequence ? nodes[sequence].in[0] : sequence;
}

constexpr list<node_id> items_of(const node_table& nodes, node_id sequence) {
  list<node_id> items;
  for (; nodes[sequence].op == opcode::sequence; sequence = nodes[sequence].in[1]) items.push(nodes[sequence].in[0]);
  items.push(sequence);
  return items;
}

// The definition also loops over `ranges`, though nothing else in it may name them.
constexpr node_id make_assign(node_table& nodes, const assignment& a, table<node_id> ranges = {}) {
  const bool has_condition = a.condition != none;
  node n{opcode::assign, nodes[a.target].type, 2, {a.target, a.value}, has_condition ? 1 : 0, a.adds ? 1 : 0, 0};
  if (has_condition) n.in[n.count++] = a.condition;
  for (int i = 0; i < ranges.count; ++i) n.in[n.count++] = ranges[i];
  return nodes.intern(n);
}

// The root of a definition. A lone sum is written as the language writes it.
constexpr node_id make_assignments(node_table& nodes, table<assignment> all, table<node_id> ranges = {}) {
  if (const assignment& only = all[0]; all.count == 1 && only.adds && only.condition == none)
    return make_assign(nodes, {only.target, make(nodes, opcode::add, only.target, only.value)}, ranges);
  list<node_id> items{make_assign(nodes, all[0], ranges)};
  for (int i = 1; i < all.count; ++i) items.push(make_assign(nodes, all[i]));
  return make_sequence(nodes, items);
}

constexpr assignment assignment_at(const node& assign) {
  return {assign.in[0], assign.in[1], assign.has_condition() ? assign.in[2] : no_node, assign.adds()};
}

constexpr list<assignment> assignments_in(const node_table& nodes, node_id root) {
  list<assignment> all;
  for (const node_id id : items_of(nodes, root)) all.push(assignment_at(nodes[id]));
  return all;
}

}  // namespace pleat::detail
