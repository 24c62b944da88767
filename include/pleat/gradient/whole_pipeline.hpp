// Turns a pipeline into its gradient. That is the gradient of one loss: each output times its cotangent, summed.
#pragma once

#include "../analysis/validate.hpp"
#include "differentiate.hpp"

namespace pleat::detail {

// An input or param whose gradient a call gives.
struct destination {
  argument_id argument;
  bool accumulates;
};

constexpr stage_id add_input_like(program& p, const text& label, element type, int rank) {
  const stage_id stage = add_stage(p, {label, stage_kind::input, type, rank});
  p.arguments.push({label, type, stage});
  return stage;
}

// The result reads every output, so that a call checks them all.
constexpr stage_id add_weighted_sum(program& p) {
  builder b(p);
  node_id loss = no_node;
  for (int i = 0; i < p.outputs.size(); ++i) {
    const stage_info output = p.stages[b.subject = p.outputs[i]];
    const stage_id cotangent = add_input_like(p, joined("the cotangent of output ", i), output.type, output.rank);
    loop_list all;
    for (int d = 0; d < output.rank; ++d)
      all.push(b.loop_of(b.new_variable(variable_kind::range, b.shape_of(cotangent, d))));
    node_id term = b.read(p.outputs[i], ids_of(all));
    if (is_float(output.type))
      term = b.op(opcode::multiply, b.read(cotangent, ids_of(all)), term);
    else
      term = make_cast(p.nodes, element::f64, term);
    loss = b.plus(loss, make_cast(p.nodes, element::f64, b.summed(all, term)));
  }
  return b.new_stage("the weighted sum of ", {}, loss);
}

// The arguments become the old ones, the cotangents, then the destinations that accumulate; and the outputs become the
// old ones, if `keeps_outputs`, then the destinations.
constexpr void turn_into_gradient(program& p, const list<destination>& destinations, bool keeps_outputs) {
  dependence_table deps = validated_dependences(p);
  if (p.refused()) return;
  const stage_id loss = add_weighted_sum(p);
  traversal walk;
  deps.push(dependences_of(p, deps.next_id(), walk));

  list<wanted_adjoint> wanted;
  for (const destination each : destinations) {
    const argument source = p.arguments[each.argument];
    const quantity of{source.stage, source.stage == none ? each.argument : no_argument};
    wanted.push({of});
    if (!each.accumulates) continue;
    const int rank = source.stage == none ? 0 : p.stages[source.stage].rank;
    wanted.back().added_to = add_input_like(p, joined("the destination for ", source.label), source.type, rank);
    p.stages.back().is_destination = true;
  }
  differentiation(p, deps, loss, wanted).run();

  if (!keeps_outputs) p.outputs.clear();
  // A loss costs about as much as its gradient, and its copy shares their work.
  for (stage_id& output : p.outputs)
    if (const stage_id copy = relative_of(p, kinship::recomputation, {output}).stage;
        copy != none && p.stages[copy].rank == 0)
      output = copy;
  for (const wanted_adjoint& each : wanted) p.outputs.push(relative_of(p, kinship::adjoint, each.of).stage);
}

}  // namespace pleat::detail
