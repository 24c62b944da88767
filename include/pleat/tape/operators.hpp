// Arithmetic, comparison and streaming, for vars, their expressions and duals.
#pragma once

#include <compare>
#include <iosfwd>

#include "apply.hpp"

#include "../core/begin.hpp"

namespace pleat::ad {

template <detail::operand A, detail::floating_with<A> B> PLEAT_INLINE constexpr auto operator+(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::add>(a, b);
}
template <detail::operand A, detail::floating_with<A> B> PLEAT_INLINE constexpr auto operator-(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::subtract>(a, b);
}
template <detail::operand A, detail::floating_with<A> B> PLEAT_INLINE constexpr auto operator*(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::multiply>(a, b);
}
template <detail::operand A, detail::floating_with<A> B> PLEAT_INLINE constexpr auto operator/(const A& a, const B& b) {
  return detail::apply_operation<detail::opcode::divide>(a, b);
}

template <detail::floating A> PLEAT_INLINE constexpr A operator+(const A& a) { return a; }
template <detail::floating A> PLEAT_INLINE constexpr auto operator-(const A& a) {
  return detail::apply_operation<detail::opcode::negate>(a);
}

template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator==(const A& a, const B& b) {
  return detail::comparable<A, B>(a) == detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator!=(const A& a, const B& b) {
  return detail::comparable<A, B>(a) != detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator<(const A& a, const B& b) {
  return detail::comparable<A, B>(a) < detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator<=(const A& a, const B& b) {
  return detail::comparable<A, B>(a) <= detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator>(const A& a, const B& b) {
  return detail::comparable<A, B>(a) > detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> PLEAT_INLINE constexpr bool operator>=(const A& a, const B& b) {
  return detail::comparable<A, B>(a) >= detail::comparable<A, B>(b);
}
template <detail::operand A, detail::operand_with<A> B> constexpr auto operator<=>(const A& a, const B& b) {
  return detail::comparable<A, B>(a) <=> detail::comparable<A, B>(b);
}

template <class Char, class Traits, detail::differentiable X>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  return out << x.value();
}

// What is read is a constant.
template <class Char, class Traits, detail::differentiable X>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, X& x) {
  auto value = detail::primal(x);
  in >> value;
  x = value;
  return in;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
