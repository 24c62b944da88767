// Variables that a definition treats as a few cases, which unrolling folds away.
#pragma once

#include <bit>

#include "dependences.hpp"

namespace pleat::detail {

inline constexpr int max_phases = 4;  // The most values that one store interleaves.
inline constexpr int max_channels = 16;

// The least k for which, with v = k * u + phase, each small division of v becomes plain u; or 1.
constexpr int phases_of(const node_table& nodes, const list<node_id>& order, node_id variable) {
  int phases = 1;
  for (const node_id id : order) {
    const node& n = nodes[id];
    if (n.type != element::i32 || n.count != 2 || adds_subtracts_or_multiplies(n.op)) continue;
    const int64 divisor = period_of(nodes, n);
    if (divisor < 2 || divisor > max_phases) continue;
    const affine form = affine_of(nodes, n.in[0]);
    if (form.count == 1 && form.coefficient_of(variable) % divisor != 0 && divisor % phases == 0)
      phases = static_cast<int>(divisor);
  }
  return phases;
}

// A bit for each small constant that the variable is compared with, and for the next, if another arm serves that.
constexpr unsigned cases_of(const node_table& nodes, const list<node_id>& order, variable_id variable) {
  const auto case_in = [&](const node& n) {
    for (int side = 0; side < 2 && n.op == opcode::equal; ++side)
      if (const node &v = nodes[n.in[side]], &k = nodes[n.in[1 - side]];
          v.op == opcode::variable && v.variable() == variable && k.op == opcode::constant && k.value() >= 0 &&
          k.value() + 1 < max_channels)
        return 1U << k.value();
    return 0U;
  };
  unsigned cases = 0;
  for (const node_id id : order) {
    const node& n = nodes[id];
    if (n.op == opcode::equal) cases |= case_in(n);
    if (n.op == opcode::select && (nodes[n.in[2]].op != opcode::constant || nodes[n.in[2]].value() != 0))
      cases |= 2 * case_in(nodes[n.in[0]]);
  }
  return cases;
}

// How many channels a dimension seems to have, if it is used at these `cases`; or 0. Two cases along a row or a column
// are more likely a boundary.
constexpr int channels_in(unsigned cases, int dimension, int rank) {
  const int count = std::popcount(cases);
  return (cases & (cases + 1)) == 0 && rank > 1 && count >= (dimension >= 2 ? 2 : 3) ? count : 0;
}

}  // namespace pleat::detail
