// The operands that xsimd's functions can be given under -ffast-math, which strips them of their special cases.
#pragma once

#include "lanes.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Within these sizes no square overflows or underflows.
inline constexpr double least_ordinary = 0x1p-60, most_ordinary = 0x1p60;

// Of the first operand. The ends are left out.
constexpr extremes ordinary_range(opcode op) {
  switch (op) {
    case opcode::log:
    case opcode::log2:
    case opcode::log10:
    case opcode::pow: return {0, most_ordinary};
    case opcode::log1p: return {-1, most_ordinary};
    case opcode::acosh: return {1, most_ordinary};
    case opcode::asin:
    case opcode::acos:
    case opcode::atanh: return {-1, 1};
    case opcode::sin:
    case opcode::cos:
    case opcode::tan: return {-1e6, 1e6};
    case opcode::expm1:
    case opcode::sinh:
    case opcode::cosh: return {-80, 80};
    case opcode::tanh: return {-40, 40};
    case opcode::erf:
    case opcode::erfc: return {-26, 26};
    default: return {-most_ordinary, most_ordinary};
  }
}

// A mask of the lanes that lie between lo and hi, and are at least `least` in size.
template <class T, int N> PLEAT_INLINE auto is_within(const lanes<T, N>& v, T lo, T hi, T least) {
  return (lo < v) & (v < hi) & ((v <= -least) | (least <= v));
}

// A mask of the lanes whose operands are ordinary. An operation of one operand ignores b.
template <opcode Op, class T, int N> PLEAT_INLINE auto are_ordinary(lanes<T, N> a, lanes<T, N> b) {
  hide<T, N>(a);
  hide<T, N>(b);
  constexpr extremes range = ordinary_range(Op);
  constexpr bool takes_zero = Op == opcode::exp || Op == opcode::exp2 || Op == opcode::cos;
  const auto first = is_within<T, N>(a, T(range.lo), T(range.hi), T(takes_zero ? 0 : least_ordinary));
  if constexpr (operation<Op>::about.arity == 1)
    return first;
  else
    return first & is_within<T, N>(b, T(-most_ordinary), T(most_ordinary), T(least_ordinary));
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
