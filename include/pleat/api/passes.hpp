// The passes from a graph to a plan, in order.
#pragma once

#include "../gradient/stand_ins.hpp"
#include "../lower/lower.hpp"
#include "../schedule/automatic.hpp"
#include "../schedule/for_target.hpp"
#include "../schedule/merge_loops.hpp"

namespace pleat::detail {

// An input, or a stage that is an output twice, needs a stage of its own to stand for the second array.
constexpr void copy_repeated_outputs(program& p) {
  for (int i = 0; i < p.outputs.size(); ++i) {
    const stage_info source = p.stages[p.outputs[i]];
    if (source.kind != stage_kind::input && p.outputs.find(p.outputs[i]) == i) continue;
    list<node_id> axes;
    for (int d = 0; d < source.rank; ++d) axes.push(make_variable(p.nodes, add_variable(p, {})));
    const int copy =
        add_stage(p, {source.label, stage_kind::helper, source.type, source.rank, source.file, source.line});
    add_definition(p, make_read(p, copy, axes), make_read(p, p.outputs[i], axes));
    p.outputs[i] = copy;
  }
}

// The checks that need no schedule. If they pass, the result describes the graph.
constexpr survey checked_survey(program& p) {
  survey facts = valid_survey(p);
  if (!p.refused()) resolve_stand_ins(p, facts);
  validate_directives(p);
  if (p.refused()) return {};
  copy_repeated_outputs(p);
  traversal walk;
  while (facts.size() < p.definitions.size()) facts.push(facts_of(p, facts.size(), walk));
  return facts;
}

constexpr void check_and_inline(program& p, survey& facts, const schedule& chosen, summaries<list>& bounds,
                                const uniform_list& uniforms) {
  for (const int s : bounds.order) bounds.stages[s].may_be_unbounded &= chosen.placements[s].inlined;
  refuse_unbounded_indices(p, borrowed(bounds), uniforms);
  inline_stages(p, facts, bounds.order, chosen);
}

// What lowering needs besides the graph.
struct scheduled {
  summaries<list> bounds;
  uniform_list uniforms;
  schedule chosen;
  list<appraisal> appraisals;  // Of the stages that there were when they were placed.
};

constexpr scheduled summarized_for_target(program& p, survey& facts) {
  scheduled result;
  keep_directives_for_target(p);
  if (lift_reductions(p, facts)) facts = survey_of(p);
  if (!p.refused()) result.bounds = summaries_of(p, facts, result.uniforms);
  return result;
}

constexpr scheduled schedule_for_cpu(program& p, survey& facts, scheduled s) {
  automatic_schedule automatic(p);
  if (!p.refused()) automatic.place_stages(facts, borrowed(s.bounds), s.uniforms);
  if (p.refused()) return s;
  s.appraisals = automatic.appraisals();

  const list<loop_merger::merger> mergers = loop_merger(p, facts).run();
  for (const loop_merger::merger each : mergers) automatic.note_merger(each.stage, each.first);
  if (!mergers.empty()) facts = survey_of(p), s.uniforms.clear(), s.bounds = summaries_of(p, facts, s.uniforms);

  given_loops loops = loops_given(p, facts, s.bounds.order);
  s.chosen = {placements_of(p, facts), {}, loops.unrolled};
  if (!p.refused()) check_and_inline(p, facts, s.chosen, s.bounds, s.uniforms);
  if (p.refused()) return s;

  const int known = p.directives.size();
  automatic.shape_loops(facts, s.bounds.order, s.chosen.placements);
  follow_from(known, p, facts, loops);
  refuse_unsafe_loops(p, facts, s.bounds.order, loops);
  s.chosen.nests = static_cast<list<nest>&&>(loops.nests);
  return s;
}

// The plan is whole only if `p` has not been refused.
constexpr plan<list> compile(program& p, survey facts) {
  plan<list> result;
  if (p.refused()) return result;
  scheduled s = schedule_for_cpu(p, facts, summarized_for_target(p, facts));
  result.bounds = static_cast<summaries<list>&&>(s.bounds);
  if (!p.refused()) lowering(p, facts, s.chosen, s.uniforms, result).run();
  return result;
}

}  // namespace pleat::detail
