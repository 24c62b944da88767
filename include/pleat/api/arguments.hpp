// Checks the C++ types of a call's arguments, and erases them.
#pragma once

#include "../core/buffer.hpp"
#include "../run/overlap.hpp"
#include "required.hpp"

namespace pleat::detail {

enum class role { input, param, output };

struct expectation {
  role is;
  element type;
  int rank;
};

constexpr expectation expected_at(const plan<table>& tables, int position) {
  const int inputs = tables.arguments.size();
  const int stage = position < inputs ? tables.arguments[position].stage : tables.bounds.outputs[position - inputs];
  if (stage == none) return {role::param, tables.arguments[position].type, 0};
  return {position < inputs ? role::input : role::output, tables.bounds.stages[stage].type,
          tables.bounds.stages[stage].rank};
}

template <class A> inline constexpr bool is_array = false;
template <class T, int N> inline constexpr bool is_array<view<T, N>> = true;
template <class T, int N> inline constexpr bool is_array<buffer<T, N>> = true;

template <class A> inline constexpr bool is_on_device = false;

template <class Array> array_argument erased(const Array& given) {
  array_argument out{given.data(), region_of(given.region())};
  for (int d = 0; d < Array::rank; ++d) out.strides[d] = given.stride(d);
  return out;
}

// Out of line, since g++ 12 would warn that a name in a constant table lacks its null.
[[noreturn, gnu::cold, gnu::noinline]] inline void fail_to_hold(const plan<table>& tables, int param,
                                                                long double value) {
  fail("%s is %s, which cannot hold %.0Lf", &tables.bounds.names[tables.arguments[param].name],
       name_of(tables.arguments[param].type), value);
}

// The position and what is expected there are template arguments so that the compiler prints them.
// A param is kept in `value`.
template <int Position, role Is, element Type, int Rank, bool OnDevice, class Given>
auto erase(Given&& given, array_argument& out, cell& value, [[maybe_unused]] const plan<table>& tables) {
  using Plain = std::remove_cvref_t<Given>;
  using T = type_of<Type>;
  static_assert(
      Is == role::param || !OnDevice || is_on_device<Plain>,
      "pleat: this argument is in host memory, but gpu{} needs a device_view or a device_buffer; copy() it to one");
  static_assert(OnDevice || !is_on_device<Plain>,
                "pleat: this array is in device memory; make gpu{} the first argument, or copy() it to a buffer");
  if constexpr (Is == role::param) {
    static_assert(element_type<Plain>,
                  "pleat: this argument is a param, so pass a number; inputs and params go in the order of their "
                  "declaration, then outputs");
    static_assert(std::floating_point<T> || !std::floating_point<Plain>,
                  "pleat: this param is an integer or a bool, so pass one, not a float");
    if constexpr (std::integral<Plain> && std::integral<T>)
      if (static_cast<Plain>(static_cast<T>(given)) != given || (static_cast<T>(given) > 0) != (given > 0))
        fail_to_hold(tables, Position, static_cast<long double>(given));
    if constexpr (element_type<Plain>) value = to_cell(static_cast<T>(given));
    out.data = &value;
  } else if constexpr (is_array<Plain>) {
    static_assert(element_of<typename Plain::value_type> == Type,
                  "pleat: this array has the wrong element type; pass one of the type that the definition declares");
    static_assert(Plain::rank == Rank,
                  "pleat: this array has the wrong rank; pass one of the rank that the definition declares");
    static_assert(Is == role::input || !std::is_const_v<std::remove_pointer_t<decltype(given.data())>>,
                  "pleat: an output is written, so pass a view or a buffer that is not const");
    out = erased(given);
  } else {
    static_assert(Rank == 0 && element_type<Plain>,
                  "pleat: this argument is an array, so pass a view or a buffer; inputs and params go in the order of "
                  "their declaration, then outputs");
    if constexpr (Rank == 0 && element_type<Plain>) {
      static_assert(element_of<Plain> == Type,
                    "pleat: this scalar has the wrong type; pass one of the type that the definition declares");
      static_assert(Is == role::input || std::is_same_v<Given, Plain&>,
                    "pleat: an output is written, so pass a variable that is not const");
      out.data = &given;
      out.extent.empty = false;
    }
  }
}

template <const plan<table>& Plan, bool OnDevice, class Function, int... Position, class... Given>
auto with_erased(Function f, std::integer_sequence<int, Position...>, Given&&... given) {
  array_argument arguments[sizeof...(Given)];
  cell params[sizeof...(Given)];
  (erase<Position, expected_at(Plan, Position).is, expected_at(Plan, Position).type, expected_at(Plan, Position).rank,
         OnDevice>(std::forward<Given>(given), arguments[Position], params[Position], Plan),
   ...);
  f(arguments);
}

// Calls f with the erased arguments.
template <const plan<table>& Plan, bool OnDevice, class Function, class... Given>
auto with_arguments(Function f, Given&&... given) {
  constexpr int expected = Plan.arguments.size() + Plan.bounds.outputs.size();
  static_assert(sizeof...(Given) == expected,
                "pleat: wrong number of arguments; pass the inputs and params in the order of their declaration, "
                "then the outputs");
  if constexpr (sizeof...(Given) == expected)
    with_erased<Plan, OnDevice>(f, std::make_integer_sequence<int, expected>{}, std::forward<Given>(given)...);
}

}  // namespace pleat::detail
