// The operators on expressions.
#pragma once

#include "expr.hpp"

namespace pleat {

#define PLEAT_DEFINE(symbol, name)                          \
  template <class A, class B>                               \
    requires detail::operands<A, B>                         \
  constexpr auto operator symbol(const A& a, const B& b) {  \
    return detail::elementwise<detail::opcode::name>(a, b); \
  }
PLEAT_DEFINE(+, add)
PLEAT_DEFINE(-, subtract)
PLEAT_DEFINE(*, multiply)
PLEAT_DEFINE(/, divide)
PLEAT_DEFINE(%, modulo)
PLEAT_DEFINE(&, bit_and)
PLEAT_DEFINE(|, bit_or)
PLEAT_DEFINE(^, bit_xor)
PLEAT_DEFINE(<<, shift_left)
PLEAT_DEFINE(>>, shift_right)
PLEAT_DEFINE(<, less)
PLEAT_DEFINE(<=, less_equal)
PLEAT_DEFINE(>, greater)
PLEAT_DEFINE(>=, greater_equal)
PLEAT_DEFINE(==, equal)
PLEAT_DEFINE(!=, not_equal)
#undef PLEAT_DEFINE

template <detail::is_expression A> constexpr A operator+(const A& a) { return a; }
template <detail::is_expression A> constexpr auto operator-(const A& a) {
  return detail::elementwise<detail::opcode::negate>(a);
}
template <detail::is_expression A> constexpr auto operator~(const A& a) {
  return detail::elementwise<detail::opcode::bit_not>(a);
}

namespace detail {

template <opcode Op, class... E> constexpr auto logical(const E&... conditions) {
  static_assert(((kind_of<E>().type == element::boolean) && ...),
                "pleat: a condition is a bool; compare the value, as in e != 0");
  return apply_in<Op, element::boolean>(conditions...);
}

}  // namespace detail

// Both sides are evaluated.
template <class A, class B>
  requires detail::operands<A, B>
constexpr auto operator&&(const A& a, const B& b) {
  return detail::logical<detail::opcode::bit_and>(a, b);
}
template <class A, class B>
  requires detail::operands<A, B>
constexpr auto operator||(const A& a, const B& b) {
  return detail::logical<detail::opcode::bit_or>(a, b);
}
template <detail::is_expression A> constexpr auto operator!(const A& a) {
  return detail::logical<detail::opcode::bit_not>(a);
}

}  // namespace pleat
