// All that the passes worked out for one definition, most of which a compiled pipeline does not keep.
#pragma once

#include <algorithm>
#include <optional>

#include "../autoschedule/placement_state.hpp"
#include "../lower/windows.hpp"
#include "../plan/gpu_plan.hpp"
#include "document.hpp"
#include "names.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct pass_results {
  const program& p;
  dependence_table written = {};  // Before any pass changed a definition.
  list<stage_id> written_order = {};
  dependence_table deps = {};
  schedule chosen = {};
  per_stage<cost_breakdown> cost_breakdowns = {};
  gpu_plan<list> for_gpu = {};  // For the CPU, only its common part.
  std::optional<windows> seen = {};
  list<region> widest_boxes = {};  // Of each definition, whatever the call.
  std::vector<std::string> names = {};

  const plan<list>& tables() const { return for_gpu.common; }
  stage_id stage_of(definition_id d) const { return p.definitions[d].stage; }

  // Whether the plan has code for it.
  bool is_computed(stage_id stage) const {
    if (p.stages[stage].definitions.empty()) return false;
    const int first = p.stages[stage].definitions[0];
    for (const pass_notes& notes : for_gpu.notes)
      if (notes.definition == first) return true;
    return !p.target.is_gpu && tables().definitions[first].kernels.size() > 0;
  }

  // Empty unless it is constant. Two sample calls that agree may do so by chance.
  interval constant_interval(definition_id d, int v) const {
    const interval sampled = seen->constant_interval(d, v);
    return sampled == widest_boxes[d].of[v] ? sampled : interval{};
  }

  word stage(int number) const { return {names[number], word::role::stage, number}; }

  word variable(variable_id id) const {
    const variable_id handle = p.variables[id].handle;
    const std::string label(view_of(p.variables[handle].label));
    return {label.empty() ? "_" + std::to_string(handle) : label, word::role::variable, handle};
  }

  word variable_of(definition_id d, int position) const { return variable(deps[d].variables[position].id); }

  word dimension_of(stage_id stage, int dimension) const {
    return variable(p.nodes[p.target_of(p.stages[stage].definitions[0]).in[dimension]].variable());
  }

  // As it is written after its stage, such as "split(x, xo, xi, 8)".
  phrase call_of(const directive& d) const {
    std::vector<phrase> arguments;
    if (d.consumer != none) arguments.push_back(said(stage(d.consumer)));
    for (const variable_id name : d.names) arguments.push_back(said(variable(name)));
    if (d.has_factor) arguments.push_back(said(d.factor));
    if (d.kind == directive_kind::bound) arguments.push_back(said(d.end));
    return said(name_of(d.kind), "(", listed(arguments), ")");
  }

  // "rows", or "update 0 of rows".
  phrase definition(definition_id d) const {
    const int ordinal = p.stages[stage_of(d)].definitions.find(d);
    return ordinal == 0 ? said(stage(stage_of(d))) : said("update ", ordinal - 1, " of ", stage(stage_of(d)));
  }
};

inline phrase within(int64 begin, int64 end) { return said(" in [", begin, ", ", end, ")"); }

template <class T> table<T> part_of(const list<T>& all, slice part) { return {all.begin() + part.begin, part.size()}; }

}  // namespace pleat::detail

#include "../core/end.hpp"
