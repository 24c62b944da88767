// Any operation on any type, chosen at run time.
#pragma once

#include <pleat/core/operations.hpp>

namespace pleat::detail {

template <opcode Op, element Type> constexpr cell_function cell_function_for() {
  if constexpr (admits(operation<Op>::about.takes, Type))
    return value_on_cells<Op, type_of<Type>>;
  else
    return nullptr;
}

template <element To, element From> cell cast_on_cells(const cell* in) {
  return to_cell(operation<opcode::cast>::value<type_of<To>>(from_cell<type_of<From>>(in[0])));
}

template <int... I> cell evaluate(opcode op, element type, const cell* operands, std::integer_sequence<int, I...>) {
  static constexpr cell_function functions[] = {
      cell_function_for<opcode(I / element_count), element(I % element_count)>()...};
  return functions[static_cast<int>(op) * element_count + static_cast<int>(type)](operands);
}

template <int... I> cell convert(element to, element from, cell value, std::integer_sequence<int, I...>) {
  static constexpr cell_function functions[] = {
      cast_on_cells<element(I / element_count), element(I % element_count)>...};
  return functions[static_cast<int>(to) * element_count + static_cast<int>(from)](&value);
}

// `type` is the operands'.
inline cell evaluate(opcode op, element type, const cell* operands) {
  return evaluate(op, type, operands, std::make_integer_sequence<int, operation_count * element_count>{});
}

inline cell convert(element to, element from, cell value) {
  return convert(to, from, value, std::make_integer_sequence<int, element_count * element_count>{});
}

}  // namespace pleat::detail
