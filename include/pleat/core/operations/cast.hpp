// The table of operations: conversion, which has two types and so stands apart.
#pragma once

#include <limits>

#include "../opcode.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

template <> struct operation<opcode::cast> {
  template <class To, class From> PLEAT_ANYWHERE static constexpr To value(From a) {
    if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
      constexpr To lowest = lowest_of<To>;
      constexpr To highest = highest_of<To>;
      if (is_a_nan(a)) return 0;
      return a <= From(lowest) ? lowest : a >= From(highest) ? highest : To(a);
    } else {
      return static_cast<To>(a);
    }
  }

  static constexpr extremes bounds(element to, element from, extremes a) {
    if (is_float(to)) return rounded_to(to, a);
    if (!is_float(from)) return holds(to, from) ? a : rounded_to(to, a);
    const extremes limits = limits_of(to);
    const extremes widest = any_value(to);
    const extremes whole{a.lo < limits.lo ? widest.lo : round_to_zero(lesser(a.lo, limits.hi)),
                         a.hi > limits.hi ? widest.hi : round_to_zero(greater(a.hi, limits.lo))};
    return a.nan ? hull(whole, {0, 0}) : whole;
  }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
