// The private totals of a parallel reduction's tasks.
#pragma once

#include "storage.hpp"
#include "stored_cells.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

constexpr bool keeps_totals(const plan<table>& tables, int definition) {
  for (const plan_loop& l : tables.loops[tables.definitions[definition].loops])
    if (l.parallel && l.reduces) return true;
  return false;
}

// Copies the operation's neutral value from an array whose strides are all 0.
inline void start_totals(const storekeeper& keeper, const store& totals, int stage, opcode op, element type) {
  cell neutral = 0;
  write_element(type, &neutral, identity_of(op, type));
  port everywhere_neutral{reinterpret_cast<std::uintptr_t>(&neutral), {}, {}};
  for (int& mask : everywhere_neutral.masks) mask = -1;
  keeper.copy(totals.at, everywhere_neutral, totals.window, stage);
}

template <opcode Op, class T> void combine_one_by_one(const plane& p) {
  for_each_pair<T>(p, [](void* to, const void* from) {
    T total, more;
    std::memcpy(&total, to, sizeof(T));
    std::memcpy(&more, from, sizeof(T));
    total = operation<Op>::value(total, more);
    std::memcpy(to, &total, sizeof(T));
  });
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail
