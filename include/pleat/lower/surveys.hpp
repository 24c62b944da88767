// Which scatters are worth a survey, which gives each of their tasks a window no larger than what it writes.
#pragma once

#include "../analysis/scatters.hpp"
#include "../analysis/summarize.hpp"
#include "../plan/plan.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Whether an expression takes a loop of its own, or a stage that is only computed inside the update's loops.
constexpr bool is_costly_to_survey(const program& p, node_id place, const list<stage_id>& fused_producers) {
  const list<node_id> walked = traversal{}(p.nodes, place);
  for (const node_id id : walked)
    if (const node& n = p.nodes[id];
        n.op == opcode::reduce || (n.op == opcode::read && fused_producers.contains(n.stage())))
      return true;
  return false;
}

// Empty if there is to be no survey.
constexpr list<node_id> places_to_survey(const program& p, definition_id d, const dependences& deps,
                                         const list<stage_id>& fused_producers, summarizer& summaries) {
  if (has_uneven_loops(p.nodes, deps)) return {};
  list<node_id> places = places_of(p, d);
  double bins = 1;
  for (const node_id place : places) {
    if (!holds(element::i32, p.nodes[place].type) || is_costly_to_survey(p, place, fused_producers)) return {};
    const extremes known = summaries.known_extremes(d, place);
    bins *= greater(known.hi - known.lo + 1, 1.0);
  }

  // Each task can afford all of a few bins. Tests shorten every run, so that small arrays are surveyed too.
  const int few_bins = 16 * p.target.min_run;
  if (bins <= few_bins || places.size() > max_places) return {};
  return places;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
