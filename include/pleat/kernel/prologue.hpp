// The part of a plan that a call starts with: its arguments, and the kernel that works out its uniforms.
#pragma once

#include "accesses.hpp"
#include "emit.hpp"
#include "expressions.hpp"

namespace pleat::detail {

// It comes last, once every uniform is known, but takes the place kept for it as kernel 0.
constexpr void add_prologue(program& p, uniform_list& uniforms, plan<list>& out) {
  kernel_graph graph;
  expression_builder<access_builder> expressions(p, uniforms, graph);
  for (int number = 0; number < uniforms.size(); ++number) {
    if (p.nodes[uniforms[number]].count == 0) continue;  // A param or a shape.
    const node_id value = expressions.evaluate_uniform(uniforms[number]);
    graph.effects.push(graph.add(opcode::assign, graph.nodes[value].type, {value}, number));
  }
  out.kernels[0] = {emitter(graph, out.code).run(), {}, {}, {}, 1, none, INT_MAX, false, false, false, {}};

  per_stage<argument_id> argument_of(p.stages.size(), no_argument_id);
  for (const argument& each : p.arguments) {
    const text name = joined(each.stage == none ? "param '" : "input '", each.label, "'");
    const bool is_destination = each.stage != none && p.stages[each.stage].is_destination;
    const std::uint64_t in_place = each.stage != none ? p.stages[each.stage].outputs_in_place : 0;
    const whole_summary whole = summary_of(each.whole, out.bounds.names);
    const argument_id number{
        out.arguments.push({each.type, each.stage, add_name(out.bounds.names, name), is_destination, whole, in_place})};
    if (each.stage != none) argument_of[each.stage] = number;
  }
  for (int i = 0; i < p.outputs.size(); ++i) argument_of[p.outputs[i]] = argument_id{p.arguments.size() + i};
  for (const node_id id : uniforms) {
    const node& n = p.nodes[id];
    if (n.op == opcode::shape || n.op == opcode::queried)
      out.uniforms.push({n.op, n.type, argument_of[argument_for_shape(p, n.stage())], n.stage(), n.which_end()});
    else
      out.uniforms.push({n.op,
                         n.type,
                         n.op == opcode::param ? n.argument() : no_argument_id,
                         n.op == opcode::measured ? n.stage() : no_stage,
                         {}});
  }
}

}  // namespace pleat::detail
