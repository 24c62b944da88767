// What a definition loops over, what it reads, and which of its iterations depend on each other.
#pragma once

#include "../ir/program.hpp"
#include "affine.hpp"
#include "combining.hpp"

namespace pleat::detail {

inline constexpr int max_variables = 12;

struct free_variable {
  int id;
  int dimension;     // Where an axis stands bare on the left and in every self-reference; else none.
  bool independent;  // Its iterations touch different elements, so they may run in any order, or at once.
};

struct definition_facts {
  list<node_id> nodes;            // In the traversal's order.
  list<node_id> reads;            // Of other stages.
  list<node_id> self_reads;       // Other than of the element being written.
  list<free_variable> variables;  // Axes by dimension, then ranges from the innermost out.
  bool reads_target = false;
  // If not assign, the definition is f(i) = combine(f(i), e), where neither i nor e reads f.
  opcode combine = opcode::assign;
  int terms = 0;  // That one step adds to its target, if that is all it does. They may read f.

  constexpr int position_of(int variable) const {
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
constexpr int private_dimension(const program& p, const node& target, const list<node_id>& self_reads, int variable) {
  for (int d = 0; d < target.count; ++d) {
    bool shared = false;
    for (const node_id read : self_reads) shared = shared || p.nodes[read].in[d] != target.in[d];
    if (shared) continue;
    const node& bare = p.nodes[target.in[d]];
    if (bare.op == opcode::variable && bare.index() == variable) return d;
    if (p.variables[variable].kind == variable_kind::axis) continue;

    const affine form = affine_of(p.nodes, target.in[d]);
    int moving = 0, own = 0;
    for (int i = 0; i < form.count; ++i) {
      const node& atom = p.nodes[form.atoms[i]];
      moving += atom.is_uniform() ? 0 : 1;
      own += atom.op == opcode::variable && atom.index() == variable && form.coefficients[i] != 0 ? 1 : 0;
    }
    if (moving == 1 && own == 1) return d;
  }
  return none;
}

constexpr definition_facts facts_of(const program& p, int d, traversal& walk) {
  const int stage = p.definitions[d].stage;
  const node& assign = p.nodes[p.definitions[d].root];
  const bool is_update = p.stages[stage].definitions[0] != d;
  definition_facts facts;
  list<int> used;
  facts.nodes = walk(p.nodes, p.definitions[d].root);
  for (const node_id id : facts.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::read && id != assign.in[0]) (n.payload == stage ? facts.self_reads : facts.reads).push(id);
    if (n.op == opcode::variable && p.variables[n.index()].kind != variable_kind::reduced) used.push(n.index());
    for (int i = n.op == opcode::assign ? 1 : 0; i < n.count; ++i)
      if (n.in[i] == assign.in[0]) facts.reads_target = true;
  }
  if (is_update) {
    const combination found = combination_of(p.nodes, facts.nodes, assign.in[0], assign.in[1]);
    if (facts.self_reads.empty()) facts.combine = found.op;
    if (found.op == opcode::add) facts.terms = found.terms;
  }

  const auto rank_in_nest = [](free_variable v) { return v.dimension != none ? v.dimension : max_rank + v.id; };
  for (const int id : used) {
    const int dimension = private_dimension(p, p.target_of(d), facts.self_reads, id);
    const free_variable v{id, p.variables[id].kind == variable_kind::axis ? dimension : none, dimension != none};
    int at = 0;
    while (at < facts.variables.size() && rank_in_nest(facts.variables[at]) < rank_in_nest(v)) ++at;
    facts.variables.insert(at, v);
  }
  return facts;
}

// select(c, sum(...), 0), whose loop a kernel skips where it can tell that c is false.
constexpr bool guards_reduction(const node_table& nodes, const node& n) {
  return n.op == opcode::select && nodes[n.in[1]].op == opcode::reduce;
}

// The reduce nodes of a definition that are not guarded.
constexpr list<node_id> plain_reductions(const program& p, const definition_facts& facts) {
  list<node_id> all;
  for (const node_id id : facts.nodes) {
    const node& n = p.nodes[id];
    if (n.op == opcode::reduce) all.push(id);
    if (guards_reduction(p.nodes, n) && (p.nodes[n.in[0]].depends & on_data) == 0 && all.contains(n.in[1]))
      all.erase(all.find(n.in[1]));
  }
  return all;
}

// One entry for each definition.
using survey = list<definition_facts>;

constexpr survey survey_of(const program& p) {
  traversal walk;
  survey all;
  for (int d = 0; d < p.definitions.size(); ++d) all.push(facts_of(p, d, walk));
  return all;
}

}  // namespace pleat::detail
