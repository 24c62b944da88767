// Finds the stages that cannot be at root, since they read one that the user has put inside a loop.
#pragma once

#include "placement_state.hpp"

namespace pleat::detail {

// The definitions of a stage and of its helpers may disagree about which of two of its loops is inside the other.
enum class nesting : std::uint8_t { inside, not_inside, both_ways };

constexpr nesting nesting_of(const placement_state& s, loop_level a, loop_level b) {
  bool has_a_inside = false;
  bool has_b_inside = false;
  for (const stage_id stage : s.tables.order) {
    if (a.stage != b.stage && stage == a.stage) return nesting::inside;
    if (a.stage != b.stage && stage == b.stage) return nesting::not_inside;
    if (a.stage != b.stage || s.p.stages[stage].owner != a.stage) continue;
    for (const definition_id d : s.p.stages[stage].definitions) {
      const int position_of_a = s.given.nests[d].position_of(a.name);
      const int position_of_b = s.given.nests[d].position_of(b.name);
      if (position_of_a == none || position_of_b == none) continue;
      has_a_inside = has_a_inside || position_of_a < position_of_b;
      has_b_inside = has_b_inside || position_of_b < position_of_a;
    }
  }
  if (has_a_inside && has_b_inside) return nesting::both_ways;
  return has_a_inside ? nesting::inside : nesting::not_inside;
}

// A reduction of no terms reads nothing once it is written out.
constexpr bool reads_after_unrolling(const placement_state& s, definition_id d, stage_id producer) {
  const auto stays = [&](node_id, const node& n) {
    return n.op != opcode::reduce || !s.given.unrolled[d].contains(range_of(s.p, n).handle) ||
           constant_extent_of(s.p, reduced_variable(s.p.nodes, n)) != 0;
  };
  const list<node_id> walked = traversal()(s.p.nodes, s.p.definitions[d].root, stays);
  for (const node_id id : walked)
    if (s.p.nodes[id].op == opcode::read && s.p.nodes[id].stage() == producer) return true;
  return false;
}

// Sets each stage's `confined_to`. `is_after_unrolling` says when the target checks that a loop encloses every use.
constexpr void find_confinements(placement_state& s, bool is_after_unrolling) {
  for (const stage_id stage : s.tables.order)
    for (const definition_id d : s.p.stages[stage].definitions)
      for (const use& u : s.works[d].uses) {
        const placement_request& request = s.requests[u.stage];
        const bool is_stored = request.is_placed && !request.place.inlined;
        const loop_level at = is_stored ? request.place.compute : s.reads[u.stage].confined_to;
        if (at.is_root() || at.stage == s.p.stages[stage].owner) continue;
        if (is_after_unrolling && !reads_after_unrolling(s, d, u.stage)) continue;
        loop_level& own = s.reads[stage].confined_to;
        const bool inherits = !is_stored && s.reads[u.stage].fits_no_loop;
        const nesting relation = own.is_root() ? nesting::inside : nesting_of(s, at, own);
        if (inherits || relation == nesting::both_ways) s.reads[stage].fits_no_loop = true;
        if (relation == nesting::inside) own = at;
      }
}

}  // namespace pleat::detail
