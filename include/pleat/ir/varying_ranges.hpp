// Makes ranges whose ends vary, and masks whatever loops over one. loops.hpp has their nodes.
#pragma once

#include "program.hpp"

namespace pleat::detail {

// What a use of the variable is.
constexpr node_id value_of_range(program& p, variable_id range) {
  return p.variables[range].between != none ? p.variables[range].between : make_variable(p.nodes, range);
}

constexpr node_id begin_of_range(const program& p, variable_id range) {
  const variable_info& info = p.variables[range];
  return info.between != none ? p.nodes[info.between].in[1] : info.begin;
}

constexpr node_id end_of_range(const program& p, variable_id range) {
  const variable_info& info = p.variables[range];
  return info.between != none ? p.nodes[info.between].in[2] : info.end;
}

constexpr variable_id add_range(program& p, std::string_view name, node_id begin, node_id end) {
  const variable_id range = add_variable(p, {joined(name), variable_kind::range, no_variable, begin, end});
  if (p.nodes[begin].is_uniform() && p.nodes[end].is_uniform()) return range;
  p.has_varying_ranges = true;
  p.variables[range].begin = make_constant(p.nodes, element::i32, 0);
  p.variables[range].end = make_one_step(p.nodes);
  p.variables[range].between = make_between(p.nodes, make_variable(p.nodes, range), begin, end);
  return range;
}

// Whether a step of these ranges counts; none if all do.
constexpr node_id mask_of_ranges(program& p, const list<variable_id>& ranges) {
  node_id all = no_node;
  for (const variable_id r : ranges) {
    if (p.variables[r].between == none) continue;
    const node_id own = make_mask(p.nodes, p.variables[r].between);
    all = all == none ? own : make(p.nodes, opcode::bit_and, all, own);
  }
  return all;
}

// The range declared first is innermost, but each is inside those that its ends use.
constexpr list<variable_id> innermost_first(program& p, const list<variable_id>& ranges) {
  list<variable_id> sorted;
  for (const variable_id r : ranges) {
    int at = 0;
    while (at < sorted.size() && sorted[at] < r) ++at;
    sorted.insert(at, r);
  }
  if (!p.has_varying_ranges) return sorted;
  list<node_id> variables;
  list<node_id> uses;
  for (const variable_id r : sorted) {
    variables.push(make_variable(p.nodes, r));
    uses.push(value_of_range(p, r));
  }
  sorted.clear();
  for (const node_id id : in_nesting_order(p.nodes, uses, variables)) sorted.push(p.nodes[id].variable());
  return sorted;
}

// Where a step does not count, an update keeps what was there.
constexpr node_id masked_definition(program& p, node_id root) {
  if (!p.has_varying_ranges) return root;
  list<variable_id> ranges;
  const list<node_id> walked = traversal{}(p.nodes, root);
  for (const node_id id : walked)
    if (is_range(p, p.nodes[id])) ranges.push(p.nodes[id].variable());
  const node_id mask = mask_of_ranges(p, ranges);
  list<assignment> all = assignments_in(p.nodes, root);
  if (mask == none || p.nodes[all[0].target].definitions_seen() == 0) return root;
  for (assignment& each : all) each.value = make(p.nodes, opcode::select, mask, each.value, each.target);
  return make_assignments(p.nodes, all);
}

}  // namespace pleat::detail
