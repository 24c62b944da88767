// Recognises an update that steps along one dimension, and reads its own stage only a few steps back, if at all.
#pragma once

#include "../ir/loops.hpp"
#include "dependences.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

inline constexpr int max_scan_order = 4;

struct scan {
  int variable = none;  // Its range, by its place in the definition. None if the update is no such scan.
  int dimension = none;
  int direction = 0;

  constexpr bool exists() const { return variable != none; }
};

// How many steps before the one that writes `target` wrote the place of `read`; or none.
constexpr int steps_back(const node_table& nodes, const scan& s, const node& target, const node& read) {
  if (read.count != target.count) return none;
  for (int d = 0; d < target.count; ++d)
    if (d != s.dimension && read.in[d] != target.in[d]) return none;
  const affine own = affine_of(nodes, target.in[s.dimension]);
  const affine other = affine_of(nodes, read.in[s.dimension]);
  if (own.count != other.count) return none;
  for (int i = 0; i < own.count; ++i)
    if (other.coefficient_of(own.atoms[i]) != own.coefficients[i]) return none;
  const int64 steps = (own.offset - other.offset) * s.direction;
  return steps >= 0 && steps <= max_scan_order ? static_cast<int>(steps) : none;
}

// Each step must replace all the values at one place.
constexpr scan scan_of(const program& p, definition_id d, const dependences& deps) {
  const stage_info& stage = p.stages[p.definitions[d].stage];
  if (deps.variables.empty() || deps.targets_may_meet || deps.assignments != stage.value_count) return {};
  if (deps.axis_count() + 1 != deps.variables.size() || deps.variables.size() != stage.rank) return {};
  const variable_id range = deps.variables.back().id;
  if (is_one_step(p.nodes, p.variables[range].end)) return {};

  const node& target = p.target_of(d);
  scan found{deps.variables.size() - 1};
  for (int dimension = 0; dimension < target.count; ++dimension) {
    const affine form = affine_of(p.nodes, target.in[dimension]);
    int moving = 0;
    for (int i = 0; i < form.count; ++i) moving += p.nodes[form.atoms[i]].is_uniform() ? 0 : 1;
    for (int i = 0; i < form.count && moving == 1; ++i)
      if (const node& atom = p.nodes[form.atoms[i]]; atom.op == opcode::variable && atom.variable() == range)
        found = {found.variable, dimension, static_cast<int>(form.coefficients[i])};
  }
  if (found.direction != 1 && found.direction != -1) return {};

  const list<assignment> all = p.assignments_of(d);
  for (int k = 0; k < all.size(); ++k) {
    const node& own = p.nodes[all[k].target];
    if (all[k].adds || all[k].condition != none || own.which_value() != k || !are_at_one_place(own, target)) return {};
  }
  for (const node_id read : deps.self_reads)
    if (steps_back(p.nodes, found, target, p.nodes[read]) < 1) return {};
  return found;
}

// The operation of a scan of integers that only combines terms with its last step, or else assign.
constexpr opcode prefix_operation_of(const program& p, definition_id d, const dependences& deps, const scan& s) {
  if (deps.self_reads.size() != 1 || deps.assignments != 1 || !is_integer(p.target_of(d).type)) return opcode::assign;
  if (!s.exists() || steps_back(p.nodes, s, p.target_of(d), p.nodes[deps.self_reads[0]]) != 1) return opcode::assign;
  return combination_of(p.nodes, deps.nodes, deps.self_reads[0], p.value_of(d)).op;
}

// What one step of that adds, as a traversal. The first step's term includes the value that it starts from.
constexpr list<node_id> term_of_prefix_scan(program& p, definition_id d, const dependences& deps, opcode op) {
  const node_id last = deps.self_reads[0];
  const element type = p.nodes[last].type;
  const variable_id range = deps.variables.back().id;
  const node_id step = make_variable(p.nodes, range);
  replacements at_first_step;
  at_first_step.set(step, p.variables[range].begin);
  traversal walk;
  const list<node_id> under_last = walk(p.nodes, last);
  const node_id start = substitute(p.nodes, under_last, at_first_step);

  const node_id is_first = make(p.nodes, opcode::equal, step, p.variables[range].begin);
  const node_id nothing = make_constant(p.nodes, type, identity_of(op, type));
  replacements alone;
  alone.set(last, make(p.nodes, opcode::select, is_first, start, nothing));
  const list<node_id> under_value = walk(p.nodes, p.value_of(d));
  return walk(p.nodes, substitute(p.nodes, under_value, alone));
}

}  // namespace pleat::detail

#include "../core/end.hpp"
