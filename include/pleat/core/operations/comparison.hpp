// The table of operations: comparing, and choosing by comparison.
#pragma once

#include "../opcode.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// Slopes test strictly, so that at a tie the first operand takes the whole adjoint.
template <> struct operation<opcode::min> {
  static constexpr signature about{"min", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return b < a && can_compare(a, b) ? b : a; }
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    return {lesser(a.lo, b.lo), b.nan ? a.hi : lesser(a.hi, b.hi), a.nan};
  }
  template <class V> static constexpr V slope_a(V a, V b, V) { return select(b < a, V(0), V(1)); }
  template <class V> static constexpr V slope_b(V a, V b, V) { return select(b < a, V(1), V(0)); }
};

template <> struct operation<opcode::max> {
  static constexpr signature about{"max", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return a < b && can_compare(a, b) ? b : a; }
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    return {b.nan ? a.lo : greater(a.lo, b.lo), greater(a.hi, b.hi), a.nan};
  }
  template <class V> static constexpr V slope_a(V a, V b, V) { return select(a < b, V(0), V(1)); }
  template <class V> static constexpr V slope_b(V a, V b, V) { return select(a < b, V(1), V(0)); }
};

// With `lo` as max's first operand, a NaN gives way to it.
template <> struct operation<opcode::clamp> {
  static constexpr signature about{"clamp", 3, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T v, T lo, T hi) {
    return operation<opcode::min>::value(operation<opcode::max>::value(lo, v), hi);
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes lo_and_v[] = {in[1], in[0]};
    const extremes raised_and_hi[] = {operation<opcode::max>::bounds(type, lo_and_v), in[2]};
    return operation<opcode::min>::bounds(type, raised_and_hi);
  }
  template <class V> static constexpr V slope_a(V v, V lo, V hi, V) { return select(lo <= v && v <= hi, V(1), V(0)); }
  template <class V> static constexpr V slope_b(V v, V lo, V hi, V) { return select(lo <= v || hi < lo, V(0), V(1)); }
  template <class V> static constexpr V slope_c(V v, V lo, V hi, V) { return select(hi < v || hi < lo, V(1), V(0)); }
};

template <> struct operation<opcode::fmin> {
  static constexpr signature about{"fmin", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    return (b < a && can_compare(a, b)) || is_a_nan(a) ? b : a;
  }
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    const double hi = greater(lesser(a.hi, b.hi), greater(a.nan ? b.hi : -infinity, b.nan ? a.hi : -infinity));
    return {lesser(a.lo, b.lo), hi, a.nan && b.nan};
  }
  template <class V> static constexpr V slope_a(V a, V b, V) { return select(b < a || a != a, V(0), V(1)); }
  template <class V> static constexpr V slope_b(V a, V b, V) { return select(b < a || a != a, V(1), V(0)); }
};

template <> struct operation<opcode::fmax> {
  static constexpr signature about{"fmax", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    return (a < b && can_compare(a, b)) || is_a_nan(a) ? b : a;
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes mirrored[] = {negated(in[0]), negated(in[1])};
    return negated(operation<opcode::fmin>::bounds(type, mirrored));
  }
  template <class V> static constexpr V slope_a(V a, V b, V) { return select(a < b || a != a, V(0), V(1)); }
  template <class V> static constexpr V slope_b(V a, V b, V) { return select(a < b || a != a, V(1), V(0)); }
};

struct gives_bool {
  static constexpr extremes bounds(element, const extremes*) { return {0, 1}; }
};

template <> struct operation<opcode::less> : gives_bool {
  static constexpr signature about{"<", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a < b && can_compare(a, b); }
};

template <> struct operation<opcode::less_equal> : gives_bool {
  static constexpr signature about{"<=", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a <= b && can_compare(a, b); }
};

// Not less with its operands swapped: the order in which they were written decides the order of stages.
template <> struct operation<opcode::greater> : gives_bool {
  static constexpr signature about{">", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a > b && can_compare(a, b); }
};

template <> struct operation<opcode::greater_equal> : gives_bool {
  static constexpr signature about{">=", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a >= b && can_compare(a, b); }
};

template <> struct operation<opcode::equal> : gives_bool {
  static constexpr signature about{"==", 2, domain::all};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a == b && can_compare(a, b); }
};

template <> struct operation<opcode::not_equal> : gives_bool {
  static constexpr signature about{"!=", 2, domain::all};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T a, T b) { return a != b || !can_compare(a, b); }
};

template <> struct operation<opcode::select> {
  static constexpr signature about{"select", 3, domain::all};
  template <class T> PLEAT_ANYWHERE static constexpr T value(bool condition, T a, T b) { return condition ? a : b; }
  static constexpr extremes bounds(element, const extremes* in) {
    return in[0].lo > 0 ? in[1] : in[0].hi < 1 ? in[2] : hull(in[1], in[2]);
  }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
