// Checks the C++ types of a call's arguments.
#pragma once

#include "../lang/compound_expr.hpp"
#include "../plan/plan.hpp"
#include "../run/erased_array.hpp"
#include "constant_tables.hpp"

namespace pleat::detail {

enum class role : std::uint8_t { input, param, output };

struct expectation {
  role is;
  element type;
  int rank;
  int name;  // Where it starts among the plan's names.
  whole_summary whole;
};

// Of the plan's arguments and then its outputs, where each piece of a compound counts as one.
constexpr int piece_count(const plan<table>& tables) { return tables.arguments.size() + tables.bounds.outputs.size(); }

constexpr expectation expected_of_piece(const plan<table>& tables, int piece) {
  const int inputs = tables.arguments.size();
  if (piece >= inputs) {
    const stage_summary& output = tables.bounds.stages[tables.bounds.outputs[piece - inputs]];
    return {role::output, output.type, output.rank, output.name, output.whole};
  }
  const plan_argument& each = tables.arguments[piece];
  if (each.stage == none) return {role::param, each.type, 0, each.name, each.whole};
  const stage_summary& input = tables.bounds.stages[each.stage];
  return {role::input, input.type, input.rank, input.name, each.whole};
}

// Of the call's argument at `position`.
constexpr int first_piece_at(const plan<table>& tables, int position) {
  int piece = 0;
  for (; position > 0; --position) piece += expected_of_piece(tables, piece).whole.pieces;
  return piece;
}

constexpr expectation expected_at(const plan<table>& tables, int position) {
  return expected_of_piece(tables, first_piece_at(tables, position));
}

enum class form : std::uint8_t { number, array, distributed_array, pointer, other };

// What the checks need to know of an argument's C++ type.
struct offer {
  form is = form::other;
  element type = element::i32;  // Of its first number.
  text (*type_name)() = name_of_element<int>;
  int rank = 0;
  bool is_writable = false;
  bool is_on_device = false;
};

template <class Given> constexpr offer offer_of() {
  using Plain = std::remove_cvref_t<Given>;
  if constexpr (is_array<Plain>) {
    using T = typename Plain::value_type;
    constexpr bool is_writable = !std::is_const_v<std::remove_pointer_t<decltype(std::declval<Given&>().data())>>;
    return {form::array, numbers_of<T>.types[0], name_of_element<T>, Plain::rank, is_writable, is_on_device<Plain>};
  } else if constexpr (is_distributed<Plain>) {
    return {form::distributed_array};
  } else if constexpr (is_storable<Plain>) {
    return {form::number, numbers_of<Plain>.types[0], name_of_element<Plain>, 0, std::is_same_v<Given, Plain&>};
  } else {
    return {std::is_pointer_v<std::decay_t<Given>> ? form::pointer : form::other};
  }
}

// Why the argument will not do, to follow its name; or nothing, if it will.
constexpr text objection(const plan<table>& tables, expectation wanted, offer given, bool runs_on_device) {
  constexpr const char* in_order = "inputs and params go in the order of their declaration, then outputs";
  const bool is_compound = wanted.whole.name != none;
  const std::string_view type = is_compound ? &tables.bounds.names[wanted.whole.name] : name_of(wanted.type);
  const text given_type = given.type_name();
  if (wanted.is == role::param) {
    if (given.is != form::number)
      return joined("is a ", is_compound ? type : "number", ", but is given ",
                    given.is == form::array ? "an array; " : "something else; ", in_order);
    if (view_of(given_type) != (is_compound ? type : name_of(given.type)))
      return joined("is ", type, ", but is given ", given_type, "; pass ", type,
                    ", or check the order of the arguments");
    if (is_float(given.type) && !is_float(wanted.type))
      return joined("is ", type, ", but is given a ", name_of(given.type), "; pass an integer, or declare it a float");
    return {};
  }
  if (given.is == form::number && wanted.rank > 0) return joined("is an array, but is given a number; ", in_order);
  if (given.is == form::distributed_array)
    return joined("is given a distributed array; make mpi{} the first argument, or pass its local() block");
  if (given.is == form::pointer || given.is == form::other)
    return joined("takes a view or a buffer, but is given ", given.is == form::pointer ? "a pointer" : "another type",
                  "; wrap the memory, as in ", runs_on_device ? "device_view" : "view", "<T, ", wanted.rank,
                  ">{pointer, {extents}}");
  if (runs_on_device && !given.is_on_device)
    return joined("is given host memory, but gpu{} needs a device_view or a device_buffer; copy() it to one");
  if (!runs_on_device && given.is_on_device)
    return joined("is given device memory; make gpu{} the first argument, or copy() it to a buffer");
  if (given.rank != wanted.rank)
    return joined("has rank ", wanted.rank, ", but is given an array of rank ", given.rank, "; pass one of rank ",
                  wanted.rank, ", or check the order of the arguments");
  if (view_of(given_type) != type)
    return joined("holds ", type, ", but is given ", given_type, "; pass ", type,
                  ", or check the order of the arguments");
  if (wanted.is == role::output && !given.is_writable)
    return joined("is written, so pass ", given.is == form::array ? "a view or a buffer" : "a variable",
                  " that is not const; outputs go last");
  return {};
}

// Only the first fault, since arguments that are out of order make many.
constexpr text fault_in_call(const plan<table>& tables, std::initializer_list<offer> offers, bool runs_on_device) {
  int expected = 0;
  for (int piece = 0; piece < piece_count(tables); piece += expected_of_piece(tables, piece).whole.pieces) ++expected;
  const int given = static_cast<int>(offers.size());
  const auto name_at = [&](int position) { return &tables.bounds.names[expected_at(tables, position).name]; };
  if (given != expected) {
    text fault = joined("pleat: wrong number of arguments, ", given, " for ", expected, "; pass ");
    for (int i = 0; i < expected; ++i)
      fault.append(joined(i == 0 ? "" : i + 1 < expected ? ", " : ", then ", name_at(i)));
    return fault;
  }
  for (int i = 0; i < given; ++i) {
    text why = objection(tables, expected_at(tables, i), offers.begin()[i], runs_on_device);
    if (!why.empty()) return joined("pleat: ", name_at(i), " ", why);
  }
  return {};
}

struct call_verdict {
  oversized<char, 1024> refusal;
};

template <const plan<table>& Plan, bool OnDevice, class... Given>
inline constexpr call_verdict checked_call = [] {
  text fault = fault_in_call(Plan, {offer_of<Given>()...}, OnDevice);
  while (fault.size() > 1000) fault.pop();
  call_verdict result;
  result.refusal.assign(fault);
  return result;
}();

}  // namespace pleat::detail
