// The compound assignments of a floating number, written once for var and dual.
#pragma once

#include <utility>

#include "table.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class Number> class no_functions::compound_assignments {
 public:
  template <std::convertible_to<Number> X> PLEAT_INLINE constexpr Number& operator+=(const X& x) {
    return assign<opcode::add>(x);
  }
  template <std::convertible_to<Number> X> PLEAT_INLINE constexpr Number& operator-=(const X& x) {
    return assign<opcode::subtract>(x);
  }
  template <std::convertible_to<Number> X> PLEAT_INLINE constexpr Number& operator*=(const X& x) {
    return assign<opcode::multiply>(x);
  }
  template <std::convertible_to<Number> X> PLEAT_INLINE constexpr Number& operator/=(const X& x) {
    return assign<opcode::divide>(x);
  }

  constexpr Number& operator++() { return *this += 1; }
  constexpr Number& operator--() { return *this -= 1; }
  constexpr Number operator++(int) { return std::exchange(self(), self() + 1); }
  constexpr Number operator--(int) { return std::exchange(self(), self() - 1); }

 private:
  friend Number;
  compound_assignments() = default;

  PLEAT_INLINE constexpr Number& self() { return static_cast<Number&>(*this); }
  template <opcode Op, class X> PLEAT_INLINE constexpr Number& assign(const X& x) {
    if constexpr (operand<X>)
      return self() = apply_operation<Op>(self(), x);
    else
      return assign<Op, Number>(x);  // Such as one of Eigen's inner products.
  }
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
