// where(condition, f(...)), the left side of an update that is made only where the condition holds.
#pragma once

#include "stage.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// Elsewhere the update keeps what was there. The passes know that select for one that only skips terms.
template <class T> class conditional_target {
 public:
  constexpr conditional_target(const expr<bool>& condition, const reference<T>& target)
      : condition_(condition), target_(target) {}

  template <operand E> constexpr auto operator=(const E& e) && { update_to(widened<T>(e)); }

#define PLEAT_DEFINE(symbol, name)                                    \
  template <operand E> constexpr auto operator symbol(const E& e)&& { \
    update_to(widened<T>(elementwise<opcode::name>(target_, e)));     \
  }
  PLEAT_COMPOUND_ASSIGNMENTS(PLEAT_DEFINE)
#undef PLEAT_DEFINE

 private:
  template <class E> constexpr void update_to(const E& value) const {
    reference<T>{target_} = select(condition_, value, target_);
  }

  expr<bool> condition_;
  reference<T> target_;
};

}  // namespace detail

// The target and the value must be in bounds even where the condition fails.
template <detail::operand C, detail::is_expression Target>
constexpr auto where(const C& condition, const Target& target) {
  using T = typename Target::value_type;
  constexpr bool is_condition = detail::kind_of<C>().type == detail::element::boolean;
  static_assert(is_condition, "pleat: a condition is a bool; compare the value, as in e != 0");
  constexpr bool is_element = std::same_as<Target, detail::reference<T>>;
  static_assert(is_element,
                "pleat: where takes an element to update, as in where(c, f(x)) += 1; to choose a value, use select");
  if constexpr (is_element) return detail::conditional_target<T>(detail::as<bool>(condition), target);
}

}  // namespace pleat

#include "../core/end.hpp"
