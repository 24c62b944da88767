// The functions that give a second result through a pointer, as expressions of one result each.
#pragma once

#include <pleat/lang/cmath.hpp>

namespace spellings {

template <class A> constexpr auto frexp_fraction(const A& a) {
  pleat::expr<int> exponent;
  return frexp(a, &exponent);
}

template <class A> constexpr auto frexp_exponent(const A& a) {
  pleat::expr<int> exponent;
  frexp(a, &exponent);
  return exponent;
}

template <class A> constexpr auto modf_fraction(const A& a) {
  pleat::expr<typename A::value_type> whole;
  return modf(a, &whole);
}

}  // namespace spellings
