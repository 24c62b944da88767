// Finds the loads whose values an earlier point of a GPU's cell has loaded: what a stencil reads at x - 1, the point
// before it read at x. nvcc would merge them too, but takes as long over each as over one that it keeps.
#pragma once

#include "thread_accesses.hpp"

namespace pleat::detail {

// Whether `other` is `own` one point further on, wherever the two meet.
constexpr bool is_one_point_on(const placed_index& own, const placed_index& other) {
  const access_index& index = own.index;
  if (index.count == 1 || own.base != other.base || other.index.offset != index.offset + index.rate) return false;
  const bool meet_in_cell = index.rate == 1 && (index.offset == -1 || index.offset == 0);
  return meet_in_cell || own.limit == other.limit;
}

// The index that alone differs between two accesses, if it is one point further on in `other`; else none.
constexpr int index_stepped(const thread_access& own, const thread_access& other) {
  int stepped = none;
  for (int d = 0; d < own.indices.size() && own.descriptor == other.descriptor; ++d) {
    const placed_index& a = own.indices[d];
    const placed_index& b = other.indices[d];
    if (a.index.is_own) return none;
    if (a.base == b.base && a.index.offset == b.index.offset && a.limit == b.limit) continue;
    if (stepped != none || !is_one_point_on(a, b)) return none;
    stepped = d;
  }
  for (int d = 0; d < own.indices.size() && stepped != none; ++d)
    if (d != stepped && (own.indices[d].variables >> own.indices[stepped].follows & 1) != 0) return none;
  return stepped;
}

// A load in a run of straight code, of an array that the run does not write.
struct stable_load {
  const thread_access* access;
  slice indices;  // In the kernel's table.
  slot value;
};

// Those of one run. `copies` is the number of points in the cell.
constexpr void share_loads(const list<stable_load>& loads, int copies, list<access_index>& indices) {
  constexpr int max_kept_bytes = 4096;  // nvcc leaves the frames in memory if they are much larger.
  int bytes = 0;
  for (const stable_load& each : loads) bytes += copies * size_of(type_in(each.value));
  if (copies == 1 || bytes > max_kept_bytes) return;
  for (const stable_load& own : loads)
    for (const stable_load& other : loads)
      if (const int d = index_stepped(*own.access, *other.access); d != none)
        indices[own.indices.begin + d].loaded_before = other.value;
}

}  // namespace pleat::detail
