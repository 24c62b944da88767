// Gives the directives their meaning, as each definition's loops and each stage's place.
#pragma once

#include "lift_reductions.hpp"
#include "placement.hpp"

namespace pleat::detail {

inline constexpr cell max_terms_written_out = 32;

constexpr const variable_info& range_of(const program& p, const node& reduction) {
  return p.variables[p.nodes[reduction.in[0]].index()];
}

constexpr bool names_reduction(const program& p, const definition_facts& facts, int name) {
  for (const node_id id : facts.nodes)
    if (p.nodes[id].op == opcode::reduce && range_of(p, p.nodes[id]).handle == name) return true;
  return false;
}

constexpr bool has_constant_reductions(const program& p, const definition_facts& facts, int name) {
  for (const node_id id : facts.nodes)
    if (const node& n = p.nodes[id]; n.op == opcode::reduce && range_of(p, n).handle == name &&
                                     constant_extent_of(p, p.nodes[n.in[0]].index()) == none)
      return false;
  return true;
}

// Whether unroll(name) would write out reductions, and do nothing else.
constexpr bool can_write_out(const program& p, const definition_facts& facts, int name) {
  return has_constant_reductions(p, facts, name) && plain_nest(p, facts).position_of(name) == none;
}

// For each definition.
struct given_loops {
  list<nest> nests;
  list<list<int>> unrolled;  // The ranges whose reductions are written out.
  list<bool> is_given;       // Whether any other directive shapes its loops.
  list<bool> is_live;
};

constexpr void follow(program& p, const directive& each, int d, const definition_facts& facts, given_loops& all) {
  if (is_plain_unroll(each) && names_reduction(p, facts, each.names[0])) {
    if (!has_constant_reductions(p, facts, each.names[0]))
      refuse_stage(p, each.stage, "unrolls ", variable_name(p, each.names[0]),
                   ", whose extent has no constant bound; give unroll a factor");
    all.unrolled[d].push(each.names[0]);
    if (all.nests[d].position_of(each.names[0]) == none) return;
  }
  all.is_given[d] = true;
  apply(p, each, all.nests[d]);
}

// Follows the directives from number `first` on.
constexpr void follow_from(int first, program& p, const survey& facts, given_loops& all) {
  for (int i = first; i < p.directives.size() && !p.refused(); ++i) {
    const directive& each = p.directives[i];
    if (!shapes_loops(each.kind) || p.stages[each.stage].definitions.empty()) continue;
    const int d = p.stages[each.stage].definitions[each.step];
    if (all.is_live[d]) follow(p, each, d, facts[d], all);
  }
}

// Stages outside `order` get no loops.
constexpr given_loops loops_given(program& p, const survey& facts, table<int> order) {
  const int count = p.definitions.size();
  given_loops all{list<nest>(count, {}), list<list<int>>(count, {}), list<bool>(count, false),
                  list<bool>(count, false)};
  for (const int stage : order)
    for (const int d : p.stages[stage].definitions) all.nests[d] = plain_nest(p, facts[d]), all.is_live[d] = true;
  follow_from(0, p, facts, all);
  return all;
}

constexpr void refuse_unsafe_loops(program& p, const survey& facts, table<int> order, const given_loops& all) {
  for (const int stage : order)
    for (const int d : p.stages[stage].definitions)
      if (all.is_given[d] && !p.refused()) refuse_unsafe_loops(p, stage, all.nests[d], facts[d]);
}

// A helper is computed where its owner is.
constexpr list<placement> placements_of(program& p, const survey& facts) {
  const list<wishes> asked = wishes_of(p, facts);
  list<placement> all;
  for (int s = 0; s < p.stages.size(); ++s) {
    placement& place = all[all.push(asked[s].place)];
    if (const int owner = p.stages[s].owner; owner != s) place.store = place.compute = asked[owner].place.compute;
  }
  return all;
}

}  // namespace pleat::detail
