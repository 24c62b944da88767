// What a pipeline needs of one input, worked out with no call.
#pragma once

#include "../core/message.hpp"
#include "passes.hpp"

namespace pleat::detail {

// Summaries in which every uniform is a constant, as wide as params and shapes could make it. The input comes first in
// `outputs`, before the real ones. Refused if that width shows in what the input needs.
constexpr summaries<list> requirement_of(program& p, std::string_view name) {
  p.directives.clear();
  const dependence_table deps = checked_dependences(p);
  stage_id input = no_stage;
  for (const argument& each : p.arguments)
    if (view_of(each.label) == name) input = each.stage;
  if (input == none) refuse(p, "required<\"", name, "\"> names no input; give the name that one was declared with");
  if (p.refused()) return {};

  uniform_list uniforms;
  summaries<list> tables = summaries_of(p, deps, uniforms);
  const summaries<table> borrowed_tables = borrowed(tables);
  refuse_unbounded_indices(p, borrowed_tables, uniforms);
  const owned_bounds_evaluator in_general(borrowed_tables);
  const owned_bounds_evaluator in_one_call(borrowed_tables);
  // A wide output fills any clamp around a param, and a single point may not reach one.
  for (const interval output : {interval{0, 1}, sample_calls[1].output}) {
    evaluate_sample_call(p, uniforms, &any_call, output, in_general);
    evaluate_sample_call(p, uniforms, &sample_calls[1], output, in_one_call);
    if (!(in_general.needs[input] == in_one_call.needs[input]))
      refuse_stage(p, input, "is needed over a region that depends on a param or a shape, ",
                   "so required<> cannot give it; call the pipeline, which checks it");
  }

  for (int i = 0; i < tables.interval_ops.size(); ++i)
    if (tables.interval_ops[i].op == opcode::uniform) {
      tables.interval_ops[i].op = opcode::constant;
      tables.interval_ops[i].known = in_general.values[i];
    }
  tables.outputs.insert(0, input);
  return tables;
}

template <int N> constexpr box<N> required_box(const summaries<table>& tables, std::initializer_list<region> outputs) {
  const owned_bounds_evaluator state(tables);
  state.start_call([](int, element type) { return any_value(type); });
  for (int i = 1; i < tables.outputs.size(); ++i) state.needs[tables.outputs[i]] = outputs.begin()[i - 1];
  state.propagate(tables.order);
  const region& need = state.needs[tables.outputs[0]];
  if (is_unbounded(need))
    fail("%s is needed at coordinates that would wrap past 32 bits",
         &tables.names[tables.stages[tables.outputs[0]].name]);
  box<N> result;
  for (int d = 0; d < N && !need.empty; ++d) result[d] = need.of[d];
  return result;
}

}  // namespace pleat::detail
