// Reads values and slopes from the table of operations, for operations of one operand or two.
#pragma once

#include "../core/operations/arithmetic.hpp"
#include "../core/operations/binary_functions.hpp"
#include "../core/operations/comparison.hpp"
#include "number.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// An operation of one operand is given a second, which it ignores, so that one piece of code serves both arities.
inline constexpr int no_operand = 0;

template <opcode Op> inline constexpr bool is_unary = operation<Op>::about.arity == 1;

// Op on any operands, of which at least one is differentiable. Defined in apply.hpp.
template <opcode Op, class A, class B = int>
PLEAT_INLINE constexpr auto apply_operation(const A& a, const B& b = no_operand);

template <opcode Op, class T> PLEAT_INLINE constexpr T value_of(const T& a, const T& b) {
  if constexpr (plain<T> && is_unary<Op>)
    return operation<Op>::value(a);
  else if constexpr (plain<T>)
    return operation<Op>::value(a, b);
  else if constexpr (is_unary<Op>)
    return apply_operation<Op>(a);
  else
    return apply_operation<Op>(a, b);
}

template <opcode Op, int Operand, class T> PLEAT_INLINE constexpr T slope_of(const T& a, const T& b, const T& y) {
  if constexpr (is_unary<Op>)
    return operation<Op>::slope(a, y);
  else if constexpr (Operand == 0)
    return operation<Op>::slope_a(a, b, y);
  else
    return operation<Op>::slope_b(a, b, y);
}

// The slope if it is always 1 or always -1, and otherwise 0.
template <opcode Op, int Operand> consteval int sign_of() {
  if constexpr (Op == opcode::add || Op == opcode::subtract || Op == opcode::negate)
    return slope_of<Op, Operand>(0, 0, 0);
  else
    return 0;
}

// The weight of an operand, given that of the result.
template <opcode Op, int Operand, class T>
PLEAT_INLINE constexpr T chained(const T& weight, const T& a, const T& b, const T& y) {
  if constexpr (sign_of<Op, Operand>() == 0)
    return scaled(weight, slope_of<Op, Operand>(a, b, y));
  else if constexpr (sign_of<Op, Operand>() > 0)
    return weight;
  else
    return -weight;
}

// For a slope that is out of range. A function that is finite at an infinite operand has levelled off there, so
// 1 / (1 + exp(-x)) keeps a tangent of 0 where exp and its tangent overflow.
template <opcode Op, int Operand, class T> [[gnu::cold]] constexpr T rare_tangent(T tangent, T slope, T a, T b, T y) {
  if (slope == 0 && is_an_infinity(primal(Operand == 0 ? a : b)) && is_a_finite_number(primal(y))) return T(0);
  if constexpr (has_share<Op, Operand>())
    if (tangent != 0) return share_in_table<Op, Operand>(tangent, a, b, y);
  return scaled(tangent, slope);
}

// What an operand's tangent adds to the result's.
template <opcode Op, int Operand, class T>
PLEAT_STRICT_INLINE constexpr T tangent_from(const T& tangent, const T& a, const T& b, const T& y) {
  if constexpr (sign_of<Op, Operand>() != 0 || Op == opcode::multiply) {
    return chained<Op, Operand>(tangent, a, b, y);
  } else {
    const T slope = slope_of<Op, Operand>(a, b, y);
    if (!is_in_range(slope)) [[unlikely]]
      return rare_tangent<Op, Operand>(tangent, slope, a, b, y);
    if constexpr (plain<T>)
      return tangent * slope;
    else
      return scaled(tangent, slope);
  }
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
