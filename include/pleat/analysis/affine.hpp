// An index as a constant plus multiples of a few atoms, perhaps divided and brought inside an edge.
#pragma once

#include "../ir/make.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

inline constexpr int max_terms = 4;

// A constant plus multiples of a few atoms.
template <class Atom> struct linear_form {
  int count = 0;
  Atom atoms[max_terms] = {};
  int64 coefficients[max_terms] = {};
  int64 offset = 0;

  constexpr int64 coefficient_of(Atom atom) const {
    for (int i = 0; i < count; ++i)
      if (atoms[i] == atom) return coefficients[i];
    return 0;
  }
};

// An atom is a variable, a value that is the same all through a call, or whatever else is not a sum.
using affine = linear_form<node_id>;

// Adds `scale` times a node to `form`. The limits keep any sum of terms inside 64 bits, and the recursion short.
constexpr bool add_terms(const node_table& nodes, node_id id, int64 scale, affine& form, int depth = 0) {
  constexpr int64 max_scale = 1 << 26;
  if (scale > max_scale || scale < -max_scale || depth > 8) return false;
  const node& n = nodes[id];
  if (n.op == opcode::constant) {
    form.offset += scale * n.value();
    return form.offset < max_scale * max_scale && form.offset > -max_scale * max_scale;
  }
  if (!n.is_uniform()) {
    if (n.op == opcode::add || n.op == opcode::subtract)
      return add_terms(nodes, n.in[0], scale, form, depth + 1) &&
             add_terms(nodes, n.in[1], n.op == opcode::add ? scale : -scale, form, depth + 1);
    if (n.op == opcode::negate) return add_terms(nodes, n.in[0], -scale, form, depth + 1);
    if (n.op == opcode::multiply && nodes[n.in[1]].op == opcode::constant)
      return add_terms(nodes, n.in[0], scale * nodes[n.in[1]].value(), form, depth + 1);
  }
  int i = 0;
  while (i < form.count && form.atoms[i] != id) ++i;
  if (i == max_terms) return false;
  if (i == form.count) form.atoms[form.count++] = id;
  form.coefficients[i] += scale;
  return form.coefficients[i] <= max_scale && form.coefficients[i] >= -max_scale;
}

constexpr affine affine_of(const node_table& nodes, node_id id) {
  affine form;
  return add_terms(nodes, id, 1, form) ? form : affine{1, {id}, {1}};
}

inline namespace PLEAT_BUILD {

PLEAT_ANYWHERE constexpr int64 floor_divide(int64 a, int64 positive) {
  return a / positive - (a % positive < 0 ? 1 : 0);
}
constexpr int64 ceil_divide(int64 a, int64 positive) { return -floor_divide(-a, positive); }

}  // namespace PLEAT_BUILD

// What a node divides its first operand by, if that is a positive constant; else 0.
constexpr int64 constant_divisor(const node_table& nodes, const node& n) {
  if ((n.op != opcode::divide && n.op != opcode::shift_right) || nodes[n.in[1]].op != opcode::constant) return 0;
  const int64 k = nodes[n.in[1]].value();
  return n.op == opcode::divide ? greater<int64>(k, 0) : k >= 0 && k < 31 ? int64{1} << k : 0;
}

// The same, or what it takes the remainder by.
constexpr int64 period_of(const node_table& nodes, const node& n) {
  if (n.op != opcode::modulo && n.op != opcode::bit_and) return constant_divisor(nodes, n);
  const int64 k = nodes[n.in[1]].op == opcode::constant ? greater<int64>(nodes[n.in[1]].value(), 0) : 0;
  return n.op == opcode::modulo ? k : k > 0 && (k & (k + 1)) == 0 ? k + 1 : 0;
}

// numerator / divisor, rounded down; then, if there is an edge node, brought inside its region.
struct index_form {
  affine numerator;
  int64 divisor = 1;
  int64 slack = 0;  // How far the numerator was moved to take in an offset outside the division.
  node_id edge = no_node;
};

constexpr index_form index_form_of(const node_table& nodes, node_id id) {
  index_form form;
  if (const node& n = nodes[id]; is_edge(n.op) && nodes[n.in[1]].is_uniform() && nodes[n.in[2]].is_uniform()) {
    form.edge = id;
    id = n.in[0];
  }
  form.numerator = affine_of(nodes, id);
  if (form.numerator.count != 1 || form.numerator.coefficients[0] != 1) return form;
  const node& quotient = nodes[form.numerator.atoms[0]];
  const int64 divisor = quotient.is_uniform() ? 0 : constant_divisor(nodes, quotient);
  if (divisor == 0 || divisor > 4096 || form.numerator.offset > 4096 || form.numerator.offset < -4096) return form;
  const int64 moved = divisor * form.numerator.offset;
  form.numerator = affine_of(nodes, quotient.in[0]);
  form.numerator.offset += moved;
  form.divisor = divisor;
  form.slack = greater(moved, -moved);
  return form;
}

constexpr bool is_linear_in_variables(const node_table& nodes, const index_form& form) {
  for (int i = 0; i < form.numerator.count; ++i)
    if (const node& atom = nodes[form.numerator.atoms[i]]; atom.op != opcode::variable && !atom.is_uniform())
      return false;
  return form.edge == none;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
