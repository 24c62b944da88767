// The points that one thread of a GPU computes side by side.
#pragma once

#include "../plan/gpu_plan.hpp"

namespace pleat::detail {

// Along variable v, copy c of a cell is c / every[v] % counts[v] points from the first.
struct cell_shape {
  list<int> every;
  list<int> counts;
  int copies = 1;
  int vector_variable = none;
  bool is_aligned = true;  // Along the vector variable, cells start at multiples of their length.
};

// Neighbours along the vector variable are neighbouring copies.
constexpr cell_shape cell_of(const list<axis_shape>& axes, int variables, int vector_variable) {
  cell_shape cell{list<int>(variables, 1), list<int>(variables, 1), 1, vector_variable};
  for (const bool is_vector : {true, false})
    for (const axis_shape& a : axes) {
      if (a.is_range || (a.variable == vector_variable) != is_vector) continue;
      cell.every[a.variable] = cell.copies;
      cell.counts[a.variable] = a.copies;
      cell.copies *= a.copies;
      if (is_vector) cell.is_aligned = a.phase % a.copies == 0;
    }
  return cell;
}

}  // namespace pleat::detail
