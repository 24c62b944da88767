// What a definition loops over, what it reads, and which of its iterations depend on each other.
#pragma once

#include "../ir/program.hpp"
#include "affine.hpp"
#include "combining.hpp"

namespace pleat::detail {

inline constexpr int max_variables = 12;

// An axis or a range that a definition loops over.
struct free_variable {
  variable_id id;
  int dimension;     // Where an axis stands bare on the left and in every self-reference; else none.
  bool independent;  // Its iterations touch different elements, so they may run in any order, or at once.
};

// What one definition reads and loops over, and which of its iterations may be reordered.
struct dependences {
  list<node_id> nodes;            // In the traversal's order.
  list<node_id> reads;            // Of other stages.
  list<node_id> self_reads;       // Other than of the element being written.
  list<free_variable> variables;  // Axes by dimension, then ranges from the innermost out.
  bool reads_target = false;
  // If not assign, the definition is f(i) = combine(f(i), e), where neither i nor e reads f.
  opcode combine = opcode::assign;
  int terms = 0;  // That one step adds to its target, if that is all it does. They may read f.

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

// A dimension in which each value of the variable has elements to itself, or none.
constexpr int private_dimension(const program& p, const node& target, const list<node_id>& self_reads,
                                variable_id variable) {
  for (int d = 0; d < target.count; ++d) {
    bool shared = false;
    for (const node_id read : self_reads) shared = shared || p.nodes[read].in[d] != target.in[d];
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

constexpr dependences dependences_of(const program& p, definition_id d, traversal& walk) {
  const stage_id stage = p.definitions[d].stage;
  const node& assign = p.nodes[p.definitions[d].root];
  const bool is_update = p.stages[stage].definitions[0] != d;
  dependences deps;
  list<variable_id> used;
  deps.nodes = walk(p.nodes, p.definitions[d].root);
  for (const node_id id : deps.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::read && id != assign.in[0]) (n.stage() == stage ? deps.self_reads : deps.reads).push(id);
    if (n.op == opcode::variable && p.variables[n.variable()].kind != variable_kind::reduced) used.push(n.variable());
    for (int i = n.op == opcode::assign ? 1 : 0; i < n.count; ++i)
      if (n.in[i] == assign.in[0]) deps.reads_target = true;
  }
  if (is_update) {
    const combination found = combination_of(p.nodes, deps.nodes, assign.in[0], assign.in[1]);
    if (deps.self_reads.empty()) deps.combine = found.op;
    if (found.op == opcode::add) deps.terms = found.terms;
  }

  const auto rank_in_nest = [](free_variable v) { return v.dimension != none ? v.dimension : max_rank + v.id; };
  for (const variable_id id : used) {
    const int dimension = private_dimension(p, p.target_of(d), deps.self_reads, id);
    const free_variable v{id, p.variables[id].kind == variable_kind::axis ? dimension : none, dimension != none};
    int at = 0;
    while (at < deps.variables.size() && rank_in_nest(deps.variables[at]) < rank_in_nest(v)) ++at;
    deps.variables.insert(at, v);
  }
  return deps;
}

// select(c, sum(...), 0), whose loop a kernel skips where it can tell that c is false.
constexpr bool guards_reduction(const node_table& nodes, const node& n) {
  return n.op == opcode::select && nodes[n.in[1]].op == opcode::reduce;
}

// The reduce nodes of a definition that are not guarded.
constexpr list<node_id> plain_reductions(const program& p, const dependences& deps) {
  list<node_id> all;
  for (const node_id id : deps.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::reduce) all.push(id);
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
