// Turns a definition that takes time steps into a plain one, of a single step. plan/step_tables.hpp gives its
// arguments.
#pragma once

#include "../analysis/order.hpp"
#include "../analysis/validate.hpp"
#include "../plan/step_tables.hpp"

namespace pleat::detail {

constexpr argument_id argument_of(const program& p, stage_id stage) {
  for (argument_id a{}; a < p.arguments.size(); ++a)
    if (p.arguments[a].stage == stage) return a;
  return no_argument_id;
}

constexpr int carry_into(const program& p, stage_id input) {
  for (int c = 0; c < p.carries.size(); ++c)
    if (p.carries[c].input == input) return c;
  return none;
}

// Finds whether the places where a step reads or updates its state, or the ranges that it loops over, move with time.
class moving_read_finder {
 public:
  constexpr moving_read_finder(program& p, const dependence_table& deps)
      : p_(p), deps_(deps), uses_step_(p.stages.size(), false), uses_state_(p.stages.size(), false) {}

  // The adjoint of such an input is computed in the tiles of the state's, from wherever the input is read.
  constexpr void differentiate(stage_id input) {
    for (const carry& each : p_.carries)
      if (p_.stages[each.input].rank == p_.stages[input].rank) uses_state_[input] = true;
  }

  constexpr bool run() {
    if (p_.step == none) return false;
    for (const variable_info& v : p_.variables)
      if (v.begin != none && (uses_step(v.begin) || uses_step(v.end))) return true;
    for (const iteration& each : p_.iterations)
      if (uses_step(each.count)) return true;
    for (const carry& each : p_.carries) uses_state_[each.input] = true;
    for (const iteration& each : p_.iterations) uses_state_[each.state] = true;
    const list<stage_id> order = realization_order(p_, deps_);
    for (const stage_id stage : order) {
      for (const definition_id d : p_.stages[stage].definitions) {
        uses_step_[stage] = uses_step_[stage] || uses_step(p_.definitions[d].root);
        for (const node_id read : deps_[d].reads)
          uses_state_[stage] = uses_state_[stage] || uses_state_[p_.nodes[read].stage()];
      }
      for (const definition_id d : p_.stages[stage].definitions)
        for (const node_id id : deps_[d].nodes)
          if (is_moving_read(p_.nodes[id])) return true;
    }
    return false;
  }

 private:
  constexpr bool uses_step(node_id root) {
    const list<node_id> all = walk_(p_.nodes, root);
    for (const node_id id : all) {
      const node& n = p_.nodes[id];
      if ((n.op == opcode::param && n.argument() == p_.step) || (n.op == opcode::read && uses_step_[n.stage()]))
        return true;
    }
    return false;
  }

  constexpr bool is_moving_read(const node& n) {
    for (int d = 0; d < n.count && n.op == opcode::read && uses_state_[n.stage()]; ++d)
      if (uses_step(n.in[d])) return true;
    return false;
  }

  program& p_;
  const dependence_table& deps_;
  per_stage<bool> uses_step_;
  per_stage<bool> uses_state_;
  traversal walk_;
};

constexpr void validate_carries(program& p) {
  for (int c = 0; c < p.carries.size(); ++c) {
    const carry each = p.carries[c];
    if (each.input == none || each.source == none)
      return refuse(p, "carry() is given an empty handle; declare it with a graph");
    if (p.stages[each.input].kind != stage_kind::input)
      refuse_stage(p, each.input, "is carried to, but is no input; give the input first, as in g.carry(now, next)");
    if (carry_into(p, each.input) != c) refuse_stage(p, each.input, "is carried to twice; give it one stage");
    if (p.stages[each.source].kind != stage_kind::input && p.stages[each.source].definitions.empty())
      refuse_stage(p, each.source, "is carried, but is never defined; define it, as in f(x, y) = 0");
  }
}

// A final output that is also carried shares the carry's place, since the last step carries nothing.
constexpr step_tables<list> turn_into_one_step(program& p) {
  step_tables<list> tables;
  validate_carries(p);
  if (p.outputs.empty()) validate_interface(p);
  if (p.refused()) return tables;

  list<stage_id> slots;
  for (const carry& each : p.carries) {
    slots.push(each.source);
    tables.carries.push({argument_of(p, each.input), argument_of(p, each.source)});
  }
  list<int> shared;
  for (int i = 0; i < p.outputs.size(); ++i) {
    const bool is_of_each_step = p.outputs_of_each_step.contains(i);
    int place = slots.find(p.outputs[i]);
    if (place == none || place >= p.carries.size() || is_of_each_step || shared.contains(place))
      place = slots.push(p.outputs[i]);
    shared.push(place);
    tables.outputs.push({place, is_of_each_step});
  }
  p.outputs = slots;
  p.takes_steps = false;
  for (const argument& each : p.arguments)
    if (each.stage != none && carry_into(p, each.stage) == none) p.stages[each.stage].is_surveyed = !p.target.is_gpu;
  return tables;
}

}  // namespace pleat::detail
