// Builds a program's graph at run time, through the handles and functions that a user writes.
#pragma once

#include <any>
#include <utility>

#include <pleat/lang/scalars.hpp>

#include "model.hpp"

namespace model {

pleat::detail::program program_for(const pipeline& written, pleat::detail::machine target);

// The two enumerations list the types in one order.
constexpr pleat::detail::element element_for(type t) { return static_cast<pleat::detail::element>(t); }
static_assert(type_count == pleat::detail::element_count, "give the random programs the new type of element");

template <type T> using plain = pleat::detail::type_of<element_for(T)>;

// Calls f.operator()<I>() for the I that equals `index`.
template <int Count, class Function> auto with_index(int index, Function f) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    constexpr std::array all { &Function::template operator()<I>... };
    return (f.*all[index])();
  }(std::make_integer_sequence<int, Count>{});
}

// Operands and results are each an expr<T>.
template <class T> const pleat::expr<T>& held(const std::any& e) { return *std::any_cast<pleat::expr<T>>(&e); }

// For a constant, a call, a select, a conversion or a reduction over `range`.
std::any build_operation(const node& n, const std::vector<std::any>& in, const pleat::range& range);

}  // namespace model
