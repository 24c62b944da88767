// Joins the directives and the defaults into a whole schedule.
#pragma once

#include "default_placement.hpp"
#include "lift_reductions.hpp"
#include "merge_loops.hpp"

namespace pleat::detail {

// Whether unroll(name) means a reduction in the definition; if so, its range must be constant.
constexpr bool unrolls_reduction(program& p, int d, const definition_facts& facts, const directive& each) {
  if (!is_plain_unroll(each)) return false;
  bool found = false;
  for (const node_id id : facts.nodes) {
    if (p.nodes[id].op != opcode::reduce) continue;
    const variable_info& range = p.variables[p.nodes[p.nodes[id].in[0]].index()];
    if (range.handle != each.names[0]) continue;
    found = true;
    if (p.nodes[range.begin].op != opcode::constant || p.nodes[range.end].op != opcode::constant)
      refuse_stage(p, p.definitions[d].stage, "unrolls ", variable_name(p, range.handle),
                   ", whose extent has no constant bound; give unroll a factor");
  }
  return found;
}

// The ranges of a definition's reductions, if all are constant and writing them out would be short; else none of them.
constexpr list<int> short_reductions(const program& p, const definition_facts& facts) {
  constexpr cell max_terms_written_out = 32;
  list<int> ranges;
  cell terms = 1;
  for (const node_id id : facts.nodes) {
    if (p.nodes[id].op != opcode::reduce) continue;
    const variable_info& range = p.variables[p.nodes[p.nodes[id].in[0]].index()];
    const node &begin = p.nodes[range.begin], &end = p.nodes[range.end];
    if (begin.op != opcode::constant || end.op != opcode::constant) {
      if (plain_reductions(p, facts).contains(id)) return {};
      continue;
    }
    if (!ranges.contains(range.handle)) terms *= greater<cell>(end.payload - begin.payload, 1);
    if (terms > max_terms_written_out || terms * facts.nodes.size() > 32 * max_terms_written_out) return {};
    ranges.include(range.handle);
  }
  return ranges;
}

constexpr list<list<int>> loop_directives_by_stage(const program& p) {
  list<list<int>> own(p.stages.size(), {});
  for (int i = 0; i < p.directives.size(); ++i)
    if (shapes_loops(p.directives[i].kind)) own[p.directives[i].stage].push(i);
  return own;
}

// Gives a definition the loops that its stage's `own` directives ask for. Returns whether they ask for any.
constexpr bool follow_directives(program& p, int d, const definition_facts& facts, const list<int>& own,
                                 schedule& result) {
  nest& n = result.nests[d] = plain_nest(p, facts);
  bool is_given = false;
  for (const int i : own) {
    const directive each = p.directives[i];
    if (each.step != step_of(p, d)) continue;
    if (unrolls_reduction(p, d, facts, each)) {
      result.unrolled[d].push(each.names[0]);
      if (n.position_of(each.names[0]) == none) continue;
    }
    is_given = true;
    if (!p.refused()) apply(p, each, n);
  }
  return is_given;
}

constexpr schedule schedule_of(program& p, const survey& facts, const summaries<table>& tables) {
  list<wishes> stages = wishes_of(p, facts);
  if (p.refused()) return {};
  list<int> order;
  for (const int s : tables.order) order.push(s);
  choose_inlining(p, facts, order, stages);
  choose_sites(p, facts, tables, stages);

  schedule result{{}, list<nest>(p.definitions.size(), {}), list<list<int>>(p.definitions.size(), {})};
  list<bool> hosts(p.stages.size(), false), reduces_inside(p.stages.size(), false);
  for (int s = 0; s < p.stages.size(); ++s) {
    placement place = stages[s].place;
    if (const int owner = p.stages[s].owner; owner != s) place.store = place.compute = stages[owner].place.compute;
    result.placements.push(place);
    if (!stages[s].is_placed && !place.compute.is_root() && p.stages[s].owner == s) hosts[place.compute.stage] = true;
  }

  const list<list<int>> own = loop_directives_by_stage(p);
  for (const int s : order)
    for (const int d : p.stages[s].definitions) {
      const bool is_given = follow_directives(p, d, facts[d], own[s], result);
      nest& n = result.nests[d];
      if (p.refused()) continue;
      bool reduces = !plain_reductions(p, facts[d]).empty();
      if (reduces && !is_given && result.unrolled[d].empty()) result.unrolled[d] = short_reductions(p, facts[d]);
      reduces = reduces && result.unrolled[d].empty();
      for (const node_id read : facts[d].reads) reduces = reduces || reduces_inside[p.nodes[read].index()];
      reduces_inside[s] = reduces && result.placements[s].inlined;
      if (result.placements[s].inlined) continue;

      const loop_context context{tables.stages[s], result.placements[s], hosts[s], stages[s].keeps_planes_together,
                                 reduces};
      if (is_given)
        refuse_unsafe_loops(p, s, n, facts[d]);
      else if (stages[p.stages[s].owner].is_host)
        n = hosting_nest(p, d, facts[d], context);
      else
        n = default_nest(p, d, facts[d], context);
    }
  return result;
}

}  // namespace pleat::detail
