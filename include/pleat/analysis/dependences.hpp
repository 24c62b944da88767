// What a definition loops over, what it reads, and which of its iterations depend on each other.
#pragma once

#include "../ir/optional_ranges.hpp"
#include "../ir/program.hpp"
#include "affine.hpp"
#include "combining.hpp"

namespace pleat::detail {

inline constexpr int max_variables = 12;

// An axis or a range that a definition loops over.
struct free_variable {
  variable_id id;
  int dimension;      // Where an axis stands bare on the left and in every self-reference; else none.
  bool independent;   // Its iterations touch different elements, so they may run in any order, or at once.
  int own_dimension;  // In which they do so; else none.
};

// What one definition reads and loops over, and which of its iterations may be reordered.
struct dependences {
  list<node_id> nodes;            // In the traversal's order.
  list<node_id> reads;            // Of other stages.
  list<node_id> self_reads;       // Other than of the elements being written, unless those may meet.
  list<free_variable> variables;  // Axes by dimension, then ranges from the innermost out.
  int assignments = 1;
  bool is_plain = true;           // It has one assignment, which always replaces its target.
  bool targets_may_meet = false;  // Two assignments may write one element.
  bool reads_target = false;
  // If not assign, each assignment is f(i) = combine(f(i), e), where neither i nor e reads f.
  opcode combine = opcode::assign;
  int terms = 0;           // That one step adds to a target, if that is all it does there. They may read f.
  std::uint64_t sums = 0;  // A bit for each assignment that only adds terms, if there are any.

  constexpr bool is_sum(int assignment) const { return (sums >> assignment % 64 & 1) != 0; }
  constexpr bool has_axis_in(int dimension) const {
    for (const free_variable v : variables)
      if (v.dimension == dimension) return true;
    return false;
  }

  constexpr bool only_adds() const { return self_reads.empty() && std::countr_one(sums) >= lesser(assignments, 64); }

  constexpr int position_of(variable_id variable) const {
    for (int v = 0; v < variables.size(); ++v)
      if (variables[v].id == variable) return v;
    return none;
  }

  constexpr int axis_count() const {
    int count = 0;
    for (const free_variable v : variables) count += v.dimension != none ? 1 : 0;
    return count;
  }
};

// A dimension in which each value of the variable has elements to itself, or none. `others` are the definition's other
// reads and writes of its stage.
constexpr int private_dimension(const program& p, const node& target, const list<node_id>& others,
                                variable_id variable) {
  for (int d = 0; d < target.count; ++d) {
    bool shared = false;
    for (const node_id read : others) shared = shared || p.nodes[read].in[d] != target.in[d];
    if (shared) continue;
    const node& bare = p.nodes[target.in[d]];
    if (bare.op == opcode::variable && bare.variable() == variable) return d;
    if (p.variables[variable].kind == variable_kind::axis) continue;

    const affine form = affine_of(p.nodes, target.in[d]);
    int moving = 0;
    int own = 0;
    for (int i = 0; i < form.count; ++i) {
      const node& atom = p.nodes[form.atoms[i]];
      moving += atom.is_uniform() ? 0 : 1;
      own += atom.op == opcode::variable && atom.variable() == variable && form.coefficients[i] != 0 ? 1 : 0;
    }
    if (moving == 1 && own == 1) return d;
  }
  return none;
}

// Whether two reads of a stage are of different elements, wherever the loops are.
constexpr bool are_apart(const node_table& nodes, const node& a, const node& b) {
  for (int d = 0; d < a.count; ++d)
    if (a.in[d] != b.in[d] && nodes[a.in[d]].op == opcode::constant && nodes[b.in[d]].op == opcode::constant)
      return true;
  return a.which_value() != b.which_value();
}

// Whether two reads are of one stage and one point, whichever values they take.
constexpr bool are_at_one_place(const node& a, const node& b) {
  for (int d = 0; d < a.count && a.stage() == b.stage(); ++d)
    if (a.in[d] != b.in[d]) return false;
  return a.stage() == b.stage();
}

constexpr list<node_id> targets_of(const list<assignment>& all) {
  list<node_id> targets;
  for (const assignment& each : all) targets.push(each.target);
  return targets;
}

constexpr bool may_meet(const node_table& nodes, const list<node_id>& targets) {
  for (int i = 1; i < targets.size(); ++i)
    for (int k = 0; k < i; ++k)
      if (!are_apart(nodes, nodes[targets[i]], nodes[targets[k]])) return true;
  return false;
}

// Fills in the reads, and returns the axes and ranges that are used.
constexpr list<variable_id> note_reads(const program& p, const list<node_id>& targets, dependences& deps) {
  const node_id first = targets[0];
  const stage_id stage = p.nodes[first].stage();
  const bool has_several = targets.size() > 1;
  list<variable_id> used;
  for (const node_id id : deps.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::read && n.stage() != stage)
      deps.reads.push(id);
    else if (n.op == opcode::read && !targets.contains(id))
      deps.self_reads.push(id);
    else if (n.op == opcode::variable && p.variables[n.variable()].kind != variable_kind::reduced)
      used.push(n.variable());

    for (int i = n.op == opcode::assign ? 1 : 0; i < n.count; ++i) {
      const node_id operand = n.in[i];
      if (operand != first && !(has_several && p.nodes[operand].op == opcode::read && targets.contains(operand)))
        continue;
      if (deps.targets_may_meet)
        deps.self_reads.include(operand);
      else
        deps.reads_target = true;
    }
  }
  return used;
}

// Whether assignment `k` is the only one that uses its own target.
constexpr bool keeps_target_to_itself(const list<assignment>& all, const list<list<node_id>>& under, int k) {
  for (int other = 0; other < all.size(); ++other)
    if (other != k && under[other].contains(all[k].target)) return false;
  return true;
}

// For assignments that replace elements which are apart, as those of a compound do.
constexpr void note_combination_of_each(const program& p, const list<assignment>& all, dependences& deps) {
  traversal walk;
  list<list<node_id>> under;
  for (const assignment& each : all) under.push(walk(p.nodes, each.value));
  list<opcode> ops;
  for (int k = 0; k < all.size(); ++k) {
    combination found;
    if (keeps_target_to_itself(all, under, k)) found = combination_of(p.nodes, under[k], all[k].target, all[k].value);
    ops.include(found.op);
    if (found.op != opcode::add) continue;
    deps.terms = greater(deps.terms, found.terms);
    deps.sums |= std::uint64_t{1} << k;
  }
  if (ops.size() == 1) deps.combine = ops[0];
}

// Finds whether an update only combines terms into its stage.
constexpr void note_combination(const program& p, const list<assignment>& all, dependences& deps) {
  int adding = 0;
  int conditional = 0;
  for (const assignment& each : all) {
    adding += each.adds ? 1 : 0;
    conditional += each.condition != none ? 1 : 0;
  }
  if (deps.is_plain) {
    const combination found = combination_of(p.nodes, deps.nodes, all[0].target, all[0].value);
    if (deps.self_reads.empty()) deps.combine = found.op;
    if (found.op == opcode::add) deps.terms = found.terms;
    deps.sums = found.op == opcode::add ? 1 : 0;
  } else if (adding == all.size() && !deps.reads_target && deps.self_reads.empty()) {
    deps.combine = opcode::add;
    deps.terms = deps.targets_may_meet ? all.size() : 1;
    deps.sums = ~std::uint64_t{0};
  } else if (adding + conditional == 0 && !deps.targets_may_meet && deps.self_reads.empty() && all.size() <= 64) {
    note_combination_of_each(p, all, deps);
  }
  // Private totals have one type.
  if (!p.stages[p.nodes[all[0].target].stage()].has_one_type()) deps.combine = opcode::assign;
}

constexpr dependences dependences_of(const program& p, definition_id d, traversal& walk) {
  const list<assignment> all = p.assignments_of(d);
  const list<node_id> targets = targets_of(all);
  dependences deps;
  deps.nodes = walk(p.nodes, p.definitions[d].root);
  deps.assignments = all.size();
  deps.is_plain = all.size() == 1 && !all[0].adds && all[0].condition == none;
  deps.targets_may_meet = may_meet(p.nodes, targets);
  const list<variable_id> used = note_reads(p, targets, deps);
  if (p.stages[p.definitions[d].stage].definitions[0] != d) note_combination(p, all, deps);

  list<node_id> others = deps.self_reads;
  for (int i = 1; i < targets.size(); ++i) others.push(targets[i]);
  const auto rank_in_nest = [](free_variable v) { return v.dimension != none ? v.dimension : max_rank + v.id; };
  for (const variable_id id : used) {
    const int own = private_dimension(p, p.nodes[targets[0]], others, id);
    const free_variable v{id, p.variables[id].kind == variable_kind::axis ? own : none, own != none, own};
    int at = 0;
    while (at < deps.variables.size() && rank_in_nest(deps.variables[at]) < rank_in_nest(v)) ++at;
    deps.variables.insert(at, v);
  }
  return deps;
}

// All that an update reads and writes of its own stage.
constexpr list<node_id> own_accesses(const program& p, definition_id d, const dependences& deps) {
  list<node_id> all = deps.self_reads;
  all.append(targets_of(p.assignments_of(d)));
  return all;
}

// select(c, sum(...), 0), whose loop a kernel skips where it can tell that c is false.
constexpr bool guards_reduction(const node_table& nodes, const node& n) {
  return n.op == opcode::select && nodes[n.in[1]].op == opcode::reduce;
}

// The reduce nodes of a definition that are neither guarded nor optional.
constexpr list<node_id> plain_reductions(const program& p, const dependences& deps) {
  list<node_id> all;
  for (const node_id id : deps.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::reduce && optional_steps_of(p, n) == none) all.push(id);
    if (guards_reduction(p.nodes, n) && (p.nodes[n.in[0]].depends & on_data) == 0 && all.contains(n.in[1]))
      all.erase(all.find(n.in[1]));
  }
  return all;
}

// One entry for each definition.
using dependence_table = per_definition<dependences>;

constexpr dependence_table analyze_dependences(const program& p) {
  traversal walk;
  dependence_table all;
  for (definition_id d{}; d < p.definitions.size(); ++d) all.push(dependences_of(p, d, walk));
  return all;
}

}  // namespace pleat::detail
