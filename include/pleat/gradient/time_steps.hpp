// The graphs that a gradient through time needs, besides that of the step itself.
#pragma once

#include "../transform/one_step.hpp"
#include "whole_pipeline.hpp"

namespace pleat::detail {

constexpr quantity quantity_of(const program& p, argument_id a) {
  return {p.arguments[a].stage, p.arguments[a].stage == none ? a : no_argument_id};
}

// The gradient of one step is in each carried input that has floats, and in those of `named` that are not carried.
constexpr list<destination> destinations_of_step(const program& p, const list<int>& named) {
  const list<argument_id> given = first_pieces(p);
  list<destination> all;
  for (const argument_id a : given)
    if (const stage_id input = p.arguments[a].stage; carry_into(p, input) != none && has_floats(p, {input}))
      all.push({a, false});
  for (const int position : named)
    if (carry_into(p, p.arguments[given[position]].stage) == none) all.push({given[position], true, false});
  return all;
}

// Adds a param that says whether a step is the last, and marks the stages that only the run's final outputs need.
constexpr void mark_final_stages(program& p, const step_tables<list>& tables, const dependence_table& deps) {
  const argument_id param = p.arguments.push({joined("whether it is the last step"), element::boolean});
  const node_id is_last = make_param(p.nodes, element::boolean, param);
  list<stage_id> of_each_step;
  for (const carry& each : p.carries) of_each_step.push(each.source);
  for (const step_output each : tables.outputs)
    if (each.is_of_each_step) of_each_step.push(p.outputs[each.slot]);

  const list<stage_id> of_any_step = realization_order(p, deps);
  for (const stage_id stage : of_any_step)
    if (p.stages[stage].kind != stage_kind::input) p.stages[stage].is_wanted = is_last;
  const list<stage_id> of_every_step = order_from(p, deps, of_each_step);
  for (const stage_id stage : of_every_step) p.stages[stage].is_wanted = no_node;
}

// The arguments become the step's, whether it is the last, a cotangent for each of its outputs, and the sums so far.
constexpr void turn_into_backward_step(program& p, const list<int>& named) {
  const step_tables<list> tables = turn_into_one_step(p);
  if (p.refused()) return;
  const dependence_table deps = validated_dependences(p);
  if (p.refused()) return;
  mark_final_stages(p, tables, deps);
  turn_into_gradient(p, destinations_of_step(p, named), false);
}

constexpr void add_adjoints(const program& p, const list<int>& named, step_tables<list>& tables) {
  if (named.empty()) return;
  const list<destination> destinations = destinations_of_step(p, named);
  for (const destination each : destinations)
    for (int a = each.argument; a < each.argument + p.arguments[each.argument].whole.pieces; ++a)
      tables.adjoints.push({a, carry_into(p, p.arguments[argument_id{a}].stage)});

  const list<argument_id> given = first_pieces(p);
  for (int name = 0; name < named.size(); ++name)
    for (int adjoint = 0; adjoint < tables.adjoints.size(); ++adjoint) {
      const argument_id a{tables.adjoints[adjoint].argument};
      if (a - p.arguments[a].whole.piece == given[named[name]]) tables.destinations.push({adjoint, name});
    }
}

constexpr step_tables<list> step_tables_of(program& p, const list<int>& named) {
  step_tables<list> tables = turn_into_one_step(p);
  if (p.refused()) return tables;
  const dependence_table deps = validated_dependences(p);
  if (p.refused()) return tables;
  add_adjoints(p, named, tables);
  moving_read_finder moving(p, deps);
  for (const auto& each : tables.adjoints)
    if (const stage_id input = p.arguments[argument_id{each.argument}].stage; input != none)
      moving.differentiate(input);
  tables.facts.push({p.step, moving.run()});
  return tables;
}

// A stage with the elements of an input, an output or a param, and no definition.
constexpr stage_info elements_like(const program& p, quantity like) {
  if (like.is_param()) return {.label = p.arguments[like.param].label, .type = p.arguments[like.param].type};
  const stage_info& about = p.stages[like.stage];
  stage_info info{p.stages[about.owner].label, stage_kind::declared, about.type, about.rank, about.file, about.line};
  info.value_count = about.value_count;
  info.value_types = about.value_types;
  info.format = about.format;
  info.whole = about.whole;
  return info;
}

constexpr stage_id add_argument(program& p, stage_info info) {
  info.kind = stage_kind::input;
  const stage_id stage = add_stage(p, info);
  p.arguments.push({info.label, info.type, stage, info.whole});
  return stage;
}

// Makes `to` a plain pipeline that has the arguments of a run of `from`, and computes nothing. It serves to check them.
constexpr void write_outline(const program& from, program& to) {
  per_stage<stage_id> inputs(from.stages.size(), no_stage);
  for (argument_id a{}; a < from.arguments.size(); ++a) {
    const argument& each = from.arguments[a];
    if (each.stage != none)
      inputs[each.stage] = add_argument(to, elements_like(from, {each.stage}));
    else if (a != from.step)
      to.arguments.push(each);
  }
  for (int i = 0; i < from.outputs.size(); ++i) {
    stage_info info = elements_like(from, {from.outputs[i]});
    const bool is_of_each_step = from.outputs_of_each_step.contains(i);
    if (is_of_each_step) ++info.rank;
    list<node_id> zeros;
    for (int value = 0; value < info.value_count; ++value)
      zeros.push(make_number(to.nodes, info.type_of_value(value), 0));
    const list<node_id> axes = make_axes(to, info.rank);
    to.outputs.push(add_stage(to, info));
    add_first_definition(to, to.outputs[i], axes, zeros);

    for (const carry& each : from.carries)
      if (each.source == from.outputs[i] && !is_of_each_step && i < 64)
        to.stages[inputs[each.input]].outputs_in_place |= std::uint64_t{1} << i;
  }
}

// A float may take only so many terms, so the sums of a few steps at a time are added up in doubles.
//
// For each destination, `to` gets three inputs: those few steps' sum, the total before them, and what the result is
// added to. It gets two outputs: the next total, and the result.
constexpr void write_totals(const program& from, const step_tables<list>& tables, program& to) {
  for (const step_destination each : tables.destinations) {
    const adjoint_summary adjoint = tables.adjoints[each.adjoint];
    const stage_info result = elements_like(from, quantity_of(from, argument_id{adjoint.argument}));
    const auto add_input = [&](stage_info info, const char* role) {
      info.label = joined(role, to.arguments.size());
      info.whole = {};
      const stage_id input = add_argument(to, info);
      to.stages[input].is_destination = true;
      return input;
    };
    stage_info recent = result;
    if (adjoint.carry == none) recent.format = float_format::plain;
    stage_info total = result;
    total.format = float_format::plain;
    total.set_value_types(list<element>(result.value_count, element::f64));

    const list<node_id> axes = make_axes(to, result.rank);
    const list<node_id> terms = make_reads(to, add_input(recent, "sum "), axes);
    list<node_id> totals = make_reads(to, add_input(total, "total "), axes);
    list<node_id> results = make_reads(to, add_input(result, "start "), axes);
    for (int value = 0; value < result.value_count; ++value) {
      const element type = result.type_of_value(value);
      if (!is_float(type)) continue;
      totals[value] = make(to.nodes, opcode::add, totals[value], make_cast(to.nodes, element::f64, terms[value]));
      const node_id sum = make(to.nodes, opcode::add, make_cast(to.nodes, element::f64, results[value]), totals[value]);
      results[value] = result.format == float_format::plain ? make_cast(to.nodes, type, sum)
                                                            : make_rounded(to.nodes, result.format, sum);
    }
    add_first_definition(to, to.outputs[to.outputs.push(add_stage(to, total))], axes, totals);
    add_first_definition(to, to.outputs[to.outputs.push(add_stage(to, result))], axes, results);
  }
}

}  // namespace pleat::detail
