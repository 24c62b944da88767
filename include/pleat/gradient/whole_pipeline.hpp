// Turns a pipeline into its gradient. That is the gradient of one loss: each output times its cotangent, summed.
#pragma once

#include "../analysis/validate.hpp"
#include "differentiate.hpp"

namespace pleat::detail {

// An input or param whose gradient a call gives.
struct destination {
  argument_id argument;
  bool accumulates;
  bool is_rounded = true;  // To 16 bits, if the input's floats have those.
};

// Of each input and param that a call gives.
constexpr list<argument_id> first_pieces(const program& p) {
  list<argument_id> all;
  for (argument_id a{}; a < p.arguments.size(); ++a)
    if (p.arguments[a].whole.piece == 0 && a != p.step) all.push(a);
  return all;
}

// With the elements of the stage or the param `like`.
constexpr stage_id add_input_like(program& p, const text& label, quantity like) {
  stage_info info{label, stage_kind::input, type_of_quantity(p, like)};
  info.whole = whole_type_of(p, like);
  if (!like.is_param()) {
    info.rank = p.stages[like.stage].rank;
    info.value_count = p.stages[like.stage].value_count;
    info.value_types = p.stages[like.stage].value_types;
    info.format = p.stages[like.stage].format;
  }
  return p.arguments[p.arguments.push({label, info.type, add_stage(p, info), info.whole})].stage;
}

// The result reads every output, so that a call checks them all.
constexpr stage_id add_weighted_sum(program& p) {
  builder b(p);
  node_id loss = no_node;
  int position = -1;  // Among the call's outputs.
  for (const stage_id output : p.outputs) {
    b.subject = output;
    position += p.stages[output].whole.piece == 0 ? 1 : 0;
    const stage_id cotangent = add_input_like(p, joined("the cotangent of output ", position), {output});
    if (p.stages[output].kind != stage_kind::input && p.stages[output].shaped_like == none)
      p.stages[output].shaped_like = cotangent;
    loop_list all;
    for (int d = 0; d < p.stages[output].rank; ++d)
      all.push(b.loop_of(b.new_variable(variable_kind::range, b.shape_of(cotangent, d))));
    for (int value = 0; value < p.stages[output].value_count; ++value) {
      node_id term = b.read(output, ids_of(all), value);
      if (is_float(b[term].type))
        term = b.op(opcode::multiply, b.read(cotangent, ids_of(all), value), term);
      else
        term = make_cast(p.nodes, element::f64, term);
      loss = b.plus(loss, make_cast(p.nodes, element::f64, b.summed(all, term)));
    }
  }
  return b.new_stage("the weighted sum of ", {}, loss);
}

// An adjoint is summed in floats, and only then rounded to 16 bits.
constexpr stage_id destination_for(program& p, quantity of, bool is_rounded) {
  const stage_id adjoint = relative_of(p, kinship::adjoint, of).stage;
  if (p.refused() || !is_rounded || of.is_param() || p.stages[of.stage].format == float_format::plain) return adjoint;
  const node_list axes = make_axes(p, p.stages[adjoint].rank);
  node_list values = make_reads(p, adjoint, axes);
  for (node_id& value : values) value = make_rounded(p.nodes, p.stages[of.stage].format, value);
  const stage_id rounded = add_helper_like(p, adjoint, axes, values);
  copy_element_type(p, of.stage, rounded);
  return rounded;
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
  list<bool> are_rounded;
  for (const destination each : destinations) {
    const argument source = p.arguments[each.argument];
    for (const quantity piece : pieces_of(p, {source.stage, source.stage == none ? each.argument : no_argument_id})) {
      wanted.push({piece});
      are_rounded.push(each.is_rounded);
      if (!each.accumulates) continue;
      wanted.back().added_to = add_input_like(p, joined("the destination for ", source.label), piece);
      p.stages.back().is_destination = true;
      if (!each.is_rounded) p.stages.back().format = float_format::plain;
    }
  }
  differentiation(p, deps, loss, wanted).run();

  if (!keeps_outputs) p.outputs.clear();
  // A loss costs about as much as its gradient, and its copy shares their work.
  for (stage_id& output : p.outputs)
    if (const stage_id copy = relative_of(p, kinship::recomputation, {output}).stage;
        copy != none && p.stages[copy].rank == 0) {
      copy_element_type(p, output, copy);
      output = copy;
    }
  for (int i = 0; i < wanted.size(); ++i) p.outputs.push(destination_for(p, wanted[i].of, are_rounded[i]));
}

}  // namespace pleat::detail
