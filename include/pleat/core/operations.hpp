// The whole table of operations, and the way into it from an opcode that is only a value.
#pragma once

#include <utility>

#include "operations/arithmetic.hpp"
#include "operations/binary_functions.hpp"
#include "operations/bits.hpp"
#include "operations/cast.hpp"
#include "operations/comparison.hpp"
#include "operations/edges.hpp"
#include "operations/functions.hpp"

#include "begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// The type that `op` gives for operands of `type`.
constexpr element result_of(opcode op, element type) {
  if (is_comparison(op) || op == opcode::inside) return element::boolean;
  return op == opcode::abs_diff ? integer_of(size_of(type), false) : type;
}

using raw_function = int64 (*)(const int64* operands);
using bounds_function = extremes (*)(element type, const extremes* operands);

template <opcode Op, class T> constexpr int64 value_on_raw(const int64* in) {
  using op = operation<Op>;
  if constexpr (Op == opcode::select)
    return in[0] != 0 ? in[1] : in[2];
  else if constexpr (op::about.arity == 1)
    return to_raw(op::value(from_raw<T>(in[0])));
  else if constexpr (op::about.arity == 2)
    return to_raw(op::value(from_raw<T>(in[0]), from_raw<T>(in[1])));
  else
    return to_raw(op::value(from_raw<T>(in[0]), from_raw<T>(in[1]), from_raw<T>(in[2])));
}

struct operation_entry {
  signature about;
  bounds_function bounds;
  raw_function on_integers;  // In 64 signed bits. Wrapped, that is the value for any type but uint64.
};

template <opcode Op> constexpr operation_entry entry_for() {
  using op = operation<Op>;
  if constexpr (op::about.takes == domain::floats)
    return {op::about, op::bounds, nullptr};
  else
    return {op::about, op::bounds, value_on_raw<Op, int64>};
}

template <class Opcodes> struct operation_table;
template <int... Op> struct operation_table<std::integer_sequence<int, Op...>> {
  static constexpr operation_entry entries[sizeof...(Op)] = {entry_for<static_cast<opcode>(Op)>()...};
};

constexpr const operation_entry& entry_of(opcode op) {
  return operation_table<std::make_integer_sequence<int, operation_count>>::entries[static_cast<int>(op)];
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "end.hpp"
