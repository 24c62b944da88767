// Tells the values that a GPU's cell must keep for each of its points from those that last only for a run of straight
// code. If all were kept, nvcc would leave the frames of a large cell in local memory.
#pragma once

#include "../plan/gpu_plan.hpp"

namespace pleat::detail {

inline constexpr int in_whole_cell = -2;

// f(slot, the number of the run of straight code that mentions it, or in_whole_cell)
template <class Function> constexpr void for_each_slot(kernel_source<list>& source, slice code, Function f) {
  list<int> loop_ends;
  int runs = 0;
  for (int at = code.begin; at < code.end; ++at) {
    instruction& i = source.code[at];
    if (takes_whole_cell(i) || loop_ends.contains(at)) ++runs;
    if (i.op == opcode::loop) loop_ends.push(at + 1 + static_cast<int>(i.payload));
    const int run = takes_whole_cell(i) ? in_whole_cell : runs;
    for (int k = 0; k < i.count; ++k) f(i.in[k], run);
    const bool writes = i.op == opcode::store || i.op == opcode::scatter;
    if (!writes && i.op != opcode::assign) f(i.out, run);
    if (!writes && i.op != opcode::load) continue;

    const slice indices = source.accesses[static_cast<int>(i.payload)].indices;
    for (int d = indices.begin; d < indices.end; ++d) {
      access_index& index = source.indices[d];
      if (index.base != none) f(index.base, index.is_own ? run : in_whole_cell);
      if (index.past_cell != none) f(index.past_cell, run);
      if (index.loaded_before != none) f(index.loaded_before, in_whole_cell);
    }
  }
}

// Renumbers the slots of a stretch of code, so that just the kept ones vary.
constexpr void mark_kept_slots(kernel_source<list>& source, slice code) {
  list<int> runs;  // By slot.
  for_each_slot(source, code, [&](slot s, int run) {
    runs.grow_to(s + 1, none);
    runs[s] = runs[s] == none || runs[s] == run ? run : in_whole_cell;
  });
  list<slot> renamed(runs.size(), none);
  int used[slot_kinds] = {};
  for_each_slot(source, code, [&](slot& s, int /*run*/) {
    const bool is_kept = runs[s] == in_whole_cell;
    if (renamed[s] == none) renamed[s] = make_slot(type_in(s), is_kept, used[make_slot(type_in(s), is_kept, 0)]++);
    s = renamed[s];
  });
}

}  // namespace pleat::detail
