// The private totals of a parallel reduction's tasks.
#pragma once

#include "storage.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Calls f(address in a, address in b) for each element of `part`.
template <class Function>
void for_each_element(const port& a, const port& b, const region& part, int size, Function f) {
  int at[max_rank];
  for (int d = 0; d < part.rank; ++d) at[d] = part.of[d].begin;
  for (int d = 0; d < part.rank || part.rank == 0;) {
    f(at_address<void>(address_of(a, at, part.rank, size)), at_address<void>(address_of(b, at, part.rank, size)));
    for (d = 0; d < part.rank && ++at[d] == part.of[d].end; ++d) at[d] = part.of[d].begin;
    if (d == part.rank) return;
  }
}

// Elements are read and written as the low bytes of a cell.
static_assert(std::endian::native == std::endian::little);

inline cell read_element(element type, const void* from) {
  cell bits = 0;
  std::memcpy(&bits, from, static_cast<std::size_t>(size_of(type)));
  if (type == element::f32) return to_cell(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return type == element::f64 ? bits : wrapped(type, bits);
}

inline void write_element(element type, void* to, cell value) {
  if (type == element::f32) value = std::bit_cast<std::uint32_t>(from_cell<float>(value));
  std::memcpy(to, &value, static_cast<std::size_t>(size_of(type)));
}

// A float sum or product, made in double and then rounded, is the float result.
inline cell combined(opcode op, element type, cell a, cell b) {
  const double x = from_cell<double>(a), y = from_cell<double>(b);
  const auto p = static_cast<std::uint64_t>(a), q = static_cast<std::uint64_t>(b);
  const auto is_less = [&](bool swapped) {
    return is_float(type)         ? (swapped ? y < x : x < y)
           : type == element::u64 ? (swapped ? q < p : p < q)
                                  : (swapped ? b < a : a < b);
  };
  switch (op) {
    case opcode::add: return is_float(type) ? to_cell(x + y) : to_cell(p + q);
    case opcode::multiply: return is_float(type) ? to_cell(x * y) : to_cell(p * q);
    case opcode::min: return is_less(true) ? b : a;
    case opcode::max: return is_less(false) ? b : a;
    case opcode::bit_and: return a & b;
    case opcode::bit_or: return a | b;
    default: return a ^ b;
  }
}

[[gnu::noinline]] inline void start_totals(const store& totals, opcode op, element type) {
  const cell neutral = identity_of(op, type);
  for_each_element(totals.at, totals.at, totals.window, size_of(type),
                   [&](void* to, void*) { write_element(type, to, neutral); });
}

[[gnu::noinline]] inline void add_totals(const store& to, const store& totals, opcode op, element type) {
  for_each_element(to.at, totals.at, totals.window, size_of(type), [&](void* sum, const void* more) {
    write_element(type, sum, combined(op, type, read_element(type, sum), read_element(type, more)));
  });
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail
