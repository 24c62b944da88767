// Applies one operation of the table to vars, duals and constants.
#pragma once

#include "dual.hpp"
#include "var.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// An operand as a node holds it.
template <class Number, class X> PLEAT_INLINE constexpr decltype(auto) held_in(const X& x) {
  if constexpr (integer_var<X>)
    return Number(x);
  else if constexpr (varies_in<X, Number>)
    return x;
  else
    return value_in<Number>(x);
}

// The result of Op, whose value is known to be y.
template <opcode Op, class T, class A, class B>
PLEAT_INLINE constexpr auto with_value(const T& y, const A& a, const B& b) {
  using number = common_number<A, B>;
  if constexpr (recorded<number>) {
    using node = expression<Op, T, std::remove_cvref_t<decltype(held_in<number>(a))>,
                            std::remove_cvref_t<decltype(held_in<number>(b))>>;
    // Each use of an `auto` result copies its tree, so a chain of them would grow without bound.
    if constexpr (nodes_in<node> < max_leaves)
      return node(y, held_in<number>(a), held_in<number>(b));
    else
      return number(node(y, held_in<number>(a), held_in<number>(b)));
  } else {
    const T u = value_in<number>(a), v = value_in<number>(b);
    if constexpr (!varies_in<B, number>)
      return number(y, tangent_from<Op, 0>(a.tangent(), u, v, y));
    else if constexpr (!varies_in<A, number>)
      return number(y, tangent_from<Op, 1>(b.tangent(), u, v, y));
    else
      return number(y, tangent_from<Op, 0>(a.tangent(), u, v, y) + tangent_from<Op, 1>(b.tangent(), u, v, y));
  }
}

template <opcode Op, class A, class B> PLEAT_INLINE constexpr auto apply_operation(const A& a, const B& b) {
  using number = common_number<A, B>;
  return with_value<Op>(value_of<Op>(value_in<number>(a), value_in<number>(b)), a, b);
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
