// Erases the types of a call's arguments.
#pragma once

#include "argument_types.hpp"
#include "refusal.hpp"
#include "required.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Out of line, since g++ 12 would warn that a name in a constant table lacks its null.
[[noreturn, gnu::cold, gnu::noinline]] inline void fail_to_hold(const plan<table>& tables, int param,
                                                                long double value) {
  fail("%s is %s, which cannot hold %.0Lf", &tables.bounds.names[tables.arguments[param].name],
       name_of(tables.arguments[param].type), value);
}

// A param is kept in `value`.
template <role Is, class T, class Given>
void erase(Given& given, [[maybe_unused]] int position, array_argument& out, [[maybe_unused]] int64& value,
           [[maybe_unused]] const plan<table>& tables) {
  using Plain = std::remove_cv_t<Given>;
  if constexpr (Is == role::param) {
    if constexpr (std::integral<Plain> && std::integral<T>)
      if (static_cast<Plain>(static_cast<T>(given)) != given || (static_cast<T>(given) > 0) != (given > 0))
        fail_to_hold(tables, position, static_cast<long double>(given));
    value = to_raw(static_cast<T>(given));
    out.data = &value;
  } else if constexpr (is_array<Plain>) {
    out = erased(given);
  } else {
    out.data = &given;
    out.extent.empty = false;
  }
}

template <const plan<table>& Plan, class Function, int... Position, class... Given>
void with_erased(Function f, std::integer_sequence<int, Position...>, Given&... given) {
  array_argument arguments[sizeof...(Given)];
  int64 params[sizeof...(Given)];
  (erase<expected_at(Plan, Position).is, type_of<expected_at(Plan, Position).type>>(
       given, Position, arguments[Position], params[Position], Plan),
   ...);
  f(arguments);
}

// Calls f with the erased arguments.
template <const plan<table>& Plan, bool OnDevice, class Function, class... Given>
auto with_arguments(Function f, Given&&... given) {
  if constexpr ((is_temporary_view<std::remove_cvref_t<Given>> || ...))
    return with_arguments<Plan, OnDevice>(f, detail::passed(std::forward<Given>(given))...);
  else if constexpr (is_accepted<checked_call<Plan, OnDevice, Given...>>)
    with_erased<Plan>(f, std::make_integer_sequence<int, sizeof...(Given)>{}, given...);
  else
    return refusal<checked_call<Plan, OnDevice, Given...>>();
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
