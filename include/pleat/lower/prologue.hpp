// The part of a plan that a call starts with: its arguments, and the kernel that works out its uniforms.
#pragma once

#include "emit.hpp"
#include "kernel.hpp"

namespace pleat::detail {

// It comes last, once every uniform is known, but takes the place kept for it as kernel 0.
constexpr void add_prologue(program& p, uniform_list& uniforms, summarizer& summaries, plan<list>& out) {
  kernel_builder builder(p, out.stages, uniforms, summaries);
  builder.build_prologue();
  out.kernels[0] = {emitter(builder.graph, out.code).run(), {}, {}, {}, 1, none, INT_MAX, false, false, {}};

  per_stage<argument_id> argument_of(p.stages.size(), no_argument);
  for (const argument& each : p.arguments) {
    const text name = joined(each.stage == none ? "param '" : "input '", each.label, "'");
    const bool is_destination = each.stage != none && p.stages[each.stage].is_destination;
    const argument_id number{
        out.arguments.push({each.type, each.stage, add_name(out.bounds.names, name), is_destination})};
    if (each.stage != none) argument_of[each.stage] = number;
  }
  for (const node_id id : uniforms) {
    const node& n = p.nodes[id];
    if (n.op == opcode::shape || n.op == opcode::queried)
      out.uniforms.push({n.op, n.type, argument_of[n.stage()], n.stage(), n.which_end()});
    else
      out.uniforms.push({n.op, n.type, n.op == opcode::param ? n.argument() : no_argument, no_stage, {}});
  }
}

}  // namespace pleat::detail
