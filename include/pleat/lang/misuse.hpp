// Overloads that exist only to be refused, where the compiler would otherwise list candidates and give no cure.
#pragma once

#include "expr.hpp"

namespace pleat::detail {

// Delays a check until E is known, yet has it fail only once for all of them.
template <class E> using always_void = std::conditional_t<never<E>, E, void>;

template <class Later> constexpr auto refuse_step() {
  static_assert(never<Later>, "pleat: a stage has no ++ or --; write += 1 or -= 1");
}

template <class Later> constexpr auto refuse_missing_graph() {
  static_assert(never<Later>, "pleat: a handle belongs to a graph; give that first, as in axis x{g, \"x\"}");
}

// Its result suits nearly any use, so that no further error follows.
template <class Later> constexpr auto refuse_missing_indices() {
  static_assert(never<Later>, "pleat: a stage or an input is used at indices; write f(x, y), or f() at rank 0");
  return expr<std::uint8_t>(0);
}

class needs_indices;

// Matches worse than the parameter of any overload that a user may write.
struct any_operand {
  constexpr any_operand(const needs_indices&) {}
  constexpr any_operand(const operand auto&) {}
};

// A base of stages, whose friends are found only if one is an operand.
class needs_indices {
#define PLEAT_DEFINE(symbol)                                                                      \
  template <class Later = void> friend constexpr auto operator symbol(any_operand, any_operand) { \
    return refuse_missing_indices<Later>();                                                       \
  }
  PLEAT_DEFINE(+)
  PLEAT_DEFINE(-)
  PLEAT_DEFINE(*)
  PLEAT_DEFINE(/)
#undef PLEAT_DEFINE
};

}  // namespace pleat::detail
