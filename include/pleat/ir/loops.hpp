// The two kinds of loop that a plain range cannot say: one whose ends vary, and a fold, which carries a state.
#pragma once

#include "assignment.hpp"
#include "traversal.hpp"

namespace pleat::detail {

// A range whose ends vary is used through a `between` node, which has the variable's value and holds those ends. The
// variable takes at least the values between the ends of every such node, so whatever uses it is masked. Its own ends
// only say whether the loop runs at all: they are 0 and this, which is 1, though no pass takes it for a constant.
constexpr node_id make_one_step(node_table& nodes) {
  const node_id one = make_constant(nodes, element::i32, 1);
  return nodes.intern({opcode::max, element::i32, 2, {one, one}, 0, 0, 0});
}

constexpr bool is_one_step(const node_table& nodes, node_id end) {
  const node& n = nodes[end];
  return n.op == opcode::max && n.in[0] == n.in[1] && nodes[n.in[0]].op == opcode::constant;
}

constexpr node_id make_between(node_table& nodes, node_id variable, node_id begin, node_id end) {
  return nodes.intern({opcode::between, element::i32, 3, {variable, begin, end}, 0, 0, 0});
}

// Whether a step counts.
constexpr node_id make_mask(node_table& nodes, node_id between) {
  return make(nodes, opcode::inside, between, nodes[between].in[1], nodes[between].in[2]);
}

// Those among `order` that are of this variable.
constexpr list<node_id> betweens_of(const node_table& nodes, const list<node_id>& order, node_id variable) {
  list<node_id> found;
  for (const node_id id : order)
    if (nodes[id].op == opcode::between && nodes[id].in[0] == variable) found.push(id);
  return found;
}

// Some variables, innermost first. The outermost is the last of them whose ends use no other, and so on inwards.
// `order` has their between nodes.
constexpr list<node_id> in_nesting_order(const node_table& nodes, const list<node_id>& order, list<node_id> variables) {
  traversal walk;
  const auto uses_another = [&](node_id own) {
    for (const node_id between : betweens_of(nodes, order, own)) {
      const list<node_id> walked = walk(nodes, between);
      for (const node_id used : walked)
        if (used != own && variables.contains(used)) return true;
    }
    return false;
  };
  list<node_id> nested;
  while (!variables.empty()) {
    int last = variables.size() - 1;
    while (last > 0 && uses_another(variables[last])) --last;
    nested.insert(0, variables[last]);
    variables.erase(last);
  }
  return nested;
}

// At each step where `condition` holds, the numbers of the state become `next`. Once it fails, it always does.
struct fold {
  node_id range = no_node;
  node_id condition = no_node;
  list<node_id> state = {};  // Carried nodes.
  list<node_id> next = {};
};

constexpr node_id make_carried(node_table& nodes, node_id range, node_id first, int number) {
  return nodes.intern({opcode::carried, nodes[first].type, 2, {range, first}, number, 0, on_data});
}

// The last value of each number. They are reduce nodes with one term, which is a sequence of all the rest.
constexpr list<node_id> make_fold(node_table& nodes, const fold& f) {
  list<node_id> items{f.condition};
  for (int i = 0; i < f.state.size(); ++i) items.append({f.state[i], f.next[i]});
  const node_id term = make_sequence(nodes, items);
  list<node_id> results;
  for (int i = 0; i < f.state.size(); ++i)
    results.push(nodes.intern(
        {opcode::reduce, nodes[f.state[i]].type, 2, {f.range, term}, i, static_cast<int>(opcode::assign), 0}));
  return results;
}

constexpr bool is_fold(const node& n) { return n.op == opcode::reduce && n.combiner() == opcode::assign; }

constexpr bool may_end_early(const node_table& nodes, const node& n) {
  return is_fold(n) && nodes[nodes[n.in[1]].in[0]].op != opcode::constant;
}

constexpr fold fold_at(const node_table& nodes, const node& result) {
  list<node_id> items = items_of(nodes, result.in[1]);
  fold f{result.in[0], items[0]};
  for (int i = 1; i < items.size(); ++i) (i % 2 == 1 ? f.state : f.next).push(items[i]);
  return f;
}

// Whether it is an assignment or a sequence of them, and so has no value.
constexpr bool is_statement(const node_table& nodes, const node& n) {
  return n.op == opcode::assign || (n.op == opcode::sequence && nodes[n.in[0]].op == opcode::assign);
}

// The variables under `root` that no reduction there binds.
constexpr list<node_id> free_variables_in(const node_table& nodes, node_id root, traversal& walk) {
  const list<node_id> order = walk(nodes, root, [](node_id, const node& n) { return !n.is_uniform(); });
  list<node_id> found;
  list<node_id> bound;
  for (const node_id id : order) {
    if (nodes[id].op == opcode::variable) found.push(id);
    if (nodes[id].op == opcode::reduce) bound.include(nodes[id].in[0]);
  }
  for (const node_id id : bound) found.erase(found.find(id));
  return found;
}

// Whether a stage could hold it, with a dimension for each free variable. None could hold what depends on the state of
// a fold round it, and one for a range whose ends vary could be far larger than the work.
constexpr bool can_stand_alone(const node_table& nodes, node_id root) {
  traversal walk;
  list<node_id> needed;
  list<node_id> bound;
  const list<node_id> order = walk(nodes, root);
  for (const node_id id : order) {
    if (nodes[id].op == opcode::between || nodes[id].op == opcode::carried) needed.include(nodes[id].in[0]);
    if (nodes[id].op == opcode::reduce) bound.push(nodes[id].in[0]);
  }
  for (const node_id id : needed)
    if (!bound.contains(id)) return false;
  return true;
}

}  // namespace pleat::detail
