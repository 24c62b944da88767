// The passes from a graph to a plan, in order.
#pragma once

#include "../autoschedule/cpu_model.hpp"
#include "../gradient/stand_ins.hpp"
#include "../lower/compilation.hpp"
#include "../lower/lower.hpp"
#include "../schedule/for_target.hpp"
#include "../transform/lift_reductions.hpp"
#include "../transform/merge_loops.hpp"

namespace pleat::detail {

// An input, or a stage that is an output twice, needs a stage of its own to stand for the second array.
constexpr void copy_repeated_outputs(program& p) {
  for (int i = 0; i < p.outputs.size(); ++i) {
    const stage_info source = p.stages[p.outputs[i]];
    if (source.kind != stage_kind::input && p.outputs.find(p.outputs[i]) == i) continue;
    list<node_id> axes;
    for (int d = 0; d < source.rank; ++d) axes.push(make_variable(p.nodes, add_variable(p, {})));
    const stage_id copy =
        add_stage(p, {source.label, stage_kind::helper, source.type, source.rank, source.file, source.line});
    add_definition(p, make_read(p, copy, axes), make_read(p, p.outputs[i], axes));
    p.outputs[i] = copy;
  }
}

// The checks that need no schedule. If they pass, the result describes the graph.
constexpr dependence_table checked_dependences(program& p) {
  dependence_table deps = validated_dependences(p);
  if (!p.refused()) resolve_stand_ins(p, deps);
  validate_directives(p);
  if (p.refused()) return {};
  copy_repeated_outputs(p);
  traversal walk;
  while (deps.size() < p.definitions.size()) deps.push(dependences_of(p, deps.next_id(), walk));
  return deps;
}

constexpr compilation start_compilation(program p) {
  compilation c{std::move(p)};
  c.deps = checked_dependences(c.p);
  return c;
}

namespace passes {

// Drops the directives that were written for the other kind of machine.
constexpr compilation select_directives(compilation c) {
  keep_directives_for_target(c.p);
  return c;
}

// Turns `f() = sum(r, e)` into `f() = 0; f() += e`, where `r` needs a loop that a schedule can reach.
constexpr compilation lift_reductions(compilation c) {
  if (detail::lift_reductions(c.p, c.deps)) c.deps = analyze_dependences(c.p);
  return c;
}

// Summarises what each definition reads, so that a call can work out every stage's box.
constexpr compilation infer_bounds(compilation c) {
  c.uniforms.clear();
  c.bounds = summaries_of(c.p, c.deps, c.uniforms);
  return c;
}

// Adds compute_inline, compute_at or compute_root to each stage that has none.
template <class Model> constexpr compilation place_stages(compilation c) {
  c.automatic = place_open_stages<Model>(c.p, c.deps, borrowed(c.bounds), c.uniforms);
  return c;
}

// Makes stages that are scheduled alike and read alike the values of one, so that they share their loads.
constexpr compilation merge_loops(compilation c) {
  const list<loop_merger::merger> mergers = loop_merger(c.p, c.deps).run();
  if (mergers.empty()) return c;
  for (const loop_merger::merger each : mergers) note_merger(c.p, each.stage, each.first, c.automatic);
  c.deps = analyze_dependences(c.p);
  return infer_bounds(std::move(c));
}

// Turns the directives so far into each stage's place and each definition's loops.
constexpr compilation follow_directives(compilation c) {
  c.loops = loops_given(c.p, c.deps, c.bounds.order);
  c.chosen.placements = placements_of(c.p, c.deps);
  c.chosen.unrolled = c.loops.unrolled;
  return c;
}

// Refuses an index that could ask a stored stage or an input for any coordinate at all.
constexpr compilation check_indices(compilation c) {
  for (const stage_id s : c.bounds.order) c.bounds.stages[s].may_be_unbounded &= c.chosen.placements[s].inlined;
  refuse_unbounded_indices(c.p, borrowed(c.bounds), c.uniforms);
  return c;
}

// Puts the value of each inlined stage in place of its reads, writes out unrolled reductions, and fuses multiply-adds.
constexpr compilation inline_stages(compilation c) {
  detail::inline_stages(c.p, c.deps, c.bounds.order, c.chosen);
  return c;
}

// Adds loop directives to each definition that has none, and follows them.
constexpr compilation choose_loops(compilation c) {
  const int first_added = c.p.directives.size();
  shape_open_loops(c.p, c.deps, c.bounds.order, c.chosen.placements, c.automatic);
  follow_from(first_added, c.p, c.deps, c.loops);
  refuse_unsafe_loops(c.p, c.deps, c.bounds.order, c.loops);
  c.chosen.nests = std::move(c.loops.nests);
  return c;
}

}  // namespace passes

inline constexpr compiler_pass cpu_passes[] = {
    {"select_directives", passes::select_directives},
    {"lift_reductions", passes::lift_reductions},
    {"infer_bounds", passes::infer_bounds},
    {"place_stages", passes::place_stages<cpu_model>},
    {"merge_loops", passes::merge_loops},
    {"follow_directives", passes::follow_directives},
    {"check_indices", passes::check_indices},
    {"inline_stages", passes::inline_stages},
    {"choose_loops", passes::choose_loops},
};

// The last step, which may still refuse the graph. The plan is whole only if it has not been refused.
constexpr plan<list> make_plan(compilation& c) {
  plan<list> result;
  if (c.p.refused()) return result;
  result.bounds = std::move(c.bounds);
  lowering(c.p, c.deps, c.chosen, c.uniforms, result).run();
  return result;
}

}  // namespace pleat::detail
