// The private totals of a parallel reduction's tasks.
#pragma once

#include <cstring>

#include "back_end.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

constexpr bool keeps_totals(const plan<table>& tables, int definition) {
  for (const plan_loop& l : tables.loops[tables.definitions[definition].loops])
    if (l.parallel && l.reduces) return true;
  return false;
}

// T may be long where the caller's array is of long long, so elements are moved as bytes.
template <opcode Op, class T> struct totals_of {
  static void start(const plane& p) {
    static constexpr T neutral = from_raw<T>(neutral_of(Op, element_of<T>));
    for_each_pair<T>(p, [](void* to, const void*) { std::memcpy(to, &neutral, sizeof(T)); });
  }

  static void combine(const plane& p) {
    for_each_pair<T>(p, [](void* to, const void* from) {
      T total;
      T more;
      std::memcpy(&total, to, sizeof(T));
      std::memcpy(&more, from, sizeof(T));
      total = operation<Op>::value(total, more);
      std::memcpy(to, &total, sizeof(T));
    });
  }

  static constexpr totals_functions functions{start, combine};
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
