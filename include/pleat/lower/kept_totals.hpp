// What the CPU's loops for a float total mean for its stage's storage.
#pragma once

#include "kernel_split.hpp"

namespace pleat::detail {

// Whether kernels add to each element in memory only a few times, and keep it in a register in between.
constexpr bool stays_in_registers(const program& p, definition_id d, const dependences& deps, const kernel_split& parts,
                                  const kernel_shape& shape) {
  constexpr int64 max_stores = 8;
  if (!works_on_one_element(p, d, deps)) return false;
  for (const int l : parts.driven)
    if (dependent_variable(parts.loops, l, deps) != none) return false;

  int64 stores = 1;
  bool is_carried = true;
  for (int i = shape.loops.size() - 1; i >= 0 && stores <= max_stores; --i) {
    const free_variable v = deps.variables[shape.loops[i].variable];
    is_carried = is_carried && !v.independent;
    if (!is_carried && !v.independent) stores *= longest_extent_of(p, v.id);
  }
  return stores <= max_stores;
}

// Whether an element's terms are grouped differently in a full block of lanes or copies than at the end of a box.
// Such a stage must not slide, since its boxes, and so its bits, would then depend on how threads share the loop.
constexpr bool groups_by_box(const program& p, definition_id d, const dependences& deps, const kernel_shape& shape) {
  const bool rounds = deps.combine == opcode::add || deps.combine == opcode::multiply;
  if (!rounds || !is_float(p.target_of(d).type)) return false;
  bool jams_terms = false;
  bool jams_elements = false;
  for (const shape_loop& each : shape.loops) {
    if (!each.fixed.empty() || (each.copies == 1 && each.variable != shape.vector_variable)) continue;
    (deps.variables[each.variable].independent ? jams_elements : jams_terms) = true;
  }
  return jams_terms && jams_elements;
}

}  // namespace pleat::detail
