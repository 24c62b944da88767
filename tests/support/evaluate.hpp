// Any operation on any type, chosen at run time.
#pragma once

#include <pleat/core/operations.hpp>

namespace pleat::detail {

template <opcode Op, element Type> constexpr raw_function raw_function_for() {
  if constexpr (admits(operation<Op>::about.takes, Type))
    return value_on_raw<Op, type_of<Type>>;
  else
    return nullptr;
}

template <element To, element From> int64 cast_on_raw(const int64* in) {
  return to_raw(operation<opcode::cast>::value<type_of<To>>(from_raw<type_of<From>>(in[0])));
}

template <int... I> int64 evaluate(opcode op, element type, const int64* operands, std::integer_sequence<int, I...>) {
  static constexpr raw_function functions[] = {
      raw_function_for<opcode(I / element_count), element(I % element_count)>()...};
  return functions[static_cast<int>(op) * element_count + static_cast<int>(type)](operands);
}

template <int... I> int64 convert(element to, element from, int64 value, std::integer_sequence<int, I...>) {
  static constexpr raw_function functions[] = {cast_on_raw<element(I / element_count), element(I % element_count)>...};
  return functions[static_cast<int>(to) * element_count + static_cast<int>(from)](&value);
}

// `type` is the operands'.
inline int64 evaluate(opcode op, element type, const int64* operands) {
  return evaluate(op, type, operands, std::make_integer_sequence<int, operation_count * element_count>{});
}

inline int64 convert(element to, element from, int64 value) {
  return convert(to, from, value, std::make_integer_sequence<int, element_count * element_count>{});
}

}  // namespace pleat::detail
