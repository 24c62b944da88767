// All that the passes worked out for one definition, most of which a compiled pipeline does not keep.
#pragma once

#include <algorithm>
#include <optional>

#include "../lower/gpu_plan.hpp"
#include "../lower/windows.hpp"
#include "../schedule/automatic_placement.hpp"
#include "document.hpp"
#include "names.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct workings {
  const program& p;
  survey written = {};  // Before any pass changed a definition.
  list<int> written_order = {};
  survey facts = {};
  schedule chosen = {};
  list<appraisal> appraisals = {};
  gpu_plan<list> for_gpu = {};  // For the CPU, only its common part.
  std::optional<windows> seen = {};
  list<region> widest_boxes = {};  // Of each definition, whatever the call.
  std::vector<std::string> names = {};

  const plan<list>& tables() const { return for_gpu.common; }
  int stage_of(int d) const { return p.definitions[d].stage; }

  // Whether the plan has code for it.
  bool is_computed(int stage) const {
    if (p.stages[stage].definitions.empty()) return false;
    const int first = p.stages[stage].definitions[0];
    for (const pass_notes& notes : for_gpu.notes)
      if (notes.definition == first) return true;
    return !p.target.is_gpu && tables().definitions[first].kernels.size() > 0;
  }

  // Empty unless it is constant. Two trials that agree may do so by chance.
  interval constant_interval(int d, int v) const {
    const interval likely = seen->constant_interval(d, v);
    return likely == widest_boxes[d].of[v] ? likely : interval{};
  }

  word stage(int number) const { return {names[number], word::role::stage, number}; }

  word variable(int id) const {
    const int handle = p.variables[id].handle;
    const std::string label(view_of(p.variables[handle].label));
    return {label.empty() ? "_" + std::to_string(handle) : label, word::role::variable, handle};
  }

  word variable_of(int d, int position) const { return variable(facts[d].variables[position].id); }

  word dimension_of(int stage, int dimension) const {
    return variable(p.nodes[p.target_of(p.stages[stage].definitions[0]).in[dimension]].index());
  }

  // "rows", or "update 0 of rows".
  phrase definition(int d) const {
    const int step = p.stages[stage_of(d)].definitions.find(d);
    return step == 0 ? said(stage(stage_of(d))) : said("update ", step - 1, " of ", stage(stage_of(d)));
  }
};

inline phrase within(cell begin, cell end) { return said(" in [", begin, ", ", end, ")"); }

template <class T> table<T> part_of(const list<T>& all, slice part) { return {all.begin() + part.begin, part.size()}; }

}  // namespace pleat::detail

#include "../core/end.hpp"
