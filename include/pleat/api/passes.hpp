// The passes from a graph to a plan, in order.
#pragma once

#include "../gradient/stand_ins.hpp"
#include "../lower/lower.hpp"
#include "../schedule/for_target.hpp"
#include "../schedule/schedule.hpp"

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

// The plan is whole only if `p` has not been refused.
constexpr plan<list> compile(program& p, survey facts) {
  plan<list> result;
  if (p.refused()) return result;
  keep_directives_for_target(p);
  if (lift_reductions(p, facts)) facts = survey_of(p);
  if (loop_merger(p, facts).run()) facts = survey_of(p);
  if (p.refused()) return result;

  uniform_list uniforms;
  result.bounds = summaries_of(p, facts, uniforms);
  const schedule chosen = schedule_of(p, facts, borrowed(result.bounds));
  if (p.refused()) return result;

  check_and_inline(p, facts, chosen, result.bounds, uniforms);
  if (!p.refused()) lowering(p, facts, chosen, uniforms, result).run();
  return result;
}

}  // namespace pleat::detail
