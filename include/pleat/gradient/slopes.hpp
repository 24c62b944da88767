// Reads slopes from the table of operations, by running it on a number type whose values are nodes.
#pragma once

#include "../ir/make.hpp"

namespace pleat::detail {

// A node, or a literal that has not met one yet.
class symbol {
 public:
  constexpr explicit symbol(double literal) : literal_(literal) {}
  constexpr symbol(node_table& nodes, element real, node_id id) : nodes_(&nodes), real_(real), id_(id) {}

  constexpr node_id node_beside(const symbol& other) const {
    if (nodes_ != nullptr) return id_;
    const double rounded = other.real_ == element::f32 ? static_cast<float>(literal_) : literal_;
    return make_constant(*other.nodes_, other.real_, to_cell(rounded));
  }

#define PLEAT_DEFINE(function, name) \
  friend constexpr symbol function(const symbol& a, const symbol& b) { return apply(opcode::name, a, b); }
  PLEAT_DEFINE(operator-, subtract)
  PLEAT_DEFINE(operator*, multiply)
  PLEAT_DEFINE(operator/, divide)
  PLEAT_DEFINE(operator<, less)
  PLEAT_DEFINE(operator<=, less_equal)
  PLEAT_DEFINE(operator==, equal)
  PLEAT_DEFINE(operator!=, not_equal)
  PLEAT_DEFINE(operator&&, bit_and)
  PLEAT_DEFINE(operator||, bit_or)
  PLEAT_DEFINE(pow, pow)
#undef PLEAT_DEFINE

#define PLEAT_DEFINE(function, name) \
  friend constexpr symbol function(const symbol& a) { return a.with(make(*a.nodes_, opcode::name, a.id_)); }
  PLEAT_DEFINE(operator-, negate)
  PLEAT_DEFINE(cos, cos)
  PLEAT_DEFINE(cosh, cosh)
  PLEAT_DEFINE(exp, exp)
  PLEAT_DEFINE(exp2, exp2)
  PLEAT_DEFINE(floor, floor)
  PLEAT_DEFINE(log, log)
  PLEAT_DEFINE(nearbyint, round)
  PLEAT_DEFINE(sin, sin)
  PLEAT_DEFINE(sinh, sinh)
  PLEAT_DEFINE(sqrt, sqrt)
  PLEAT_DEFINE(tan, tan)
#undef PLEAT_DEFINE

  friend constexpr symbol operator+(const symbol& a, const symbol& b) {
    return a.nodes_ == nullptr && b.nodes_ == nullptr ? symbol(a.literal_ + b.literal_) : apply(opcode::add, a, b);
  }

  friend constexpr symbol select(const symbol& condition, const symbol& a, const symbol& b) {
    const node_id first = a.node_beside(condition), second = b.node_beside(condition);
    return condition.with(make(*condition.nodes_, opcode::select, condition.id_, first, second));
  }

 private:
  constexpr symbol with(node_id id) const { return {*nodes_, real_, id}; }

  static constexpr symbol apply(opcode op, const symbol& a, const symbol& b) {
    const symbol& known = a.nodes_ != nullptr ? a : b;
    const node_id first = a.node_beside(known), second = b.node_beside(known);
    return known.with(make(*known.nodes_, op, first, second));
  }

  node_table* nodes_ = nullptr;
  element real_ = element::f64;
  node_id id_ = none;
  double literal_ = 0;
};

// `in` holds three operands, then the value.
template <opcode Op> constexpr symbol slope_in_table(int operand, const symbol* in) {
  using op = operation<Op>;
  if constexpr (op::about.arity == 1)
    return op::slope(in[0], in[3]);
  else if constexpr (op::about.arity == 2)
    return operand == 0 ? op::slope_a(in[0], in[1], in[3]) : op::slope_b(in[0], in[1], in[3]);
  else
    return operand == 0   ? op::slope_a(in[0], in[1], in[2], in[3])
           : operand == 1 ? op::slope_b(in[0], in[1], in[2], in[3])
                          : op::slope_c(in[0], in[1], in[2], in[3]);
}

using slope_function = symbol (*)(int operand, const symbol* in);

// A select has no slopes, since its operands differ in type.
template <opcode Op> constexpr slope_function slopes_for() {
  if constexpr (admits(operation<Op>::about.takes, element::f64) && !is_comparison(Op) && Op != opcode::select)
    return slope_in_table<Op>;
  else
    return nullptr;
}

template <class Opcodes> struct slope_table;
template <int... Op> struct slope_table<std::integer_sequence<int, Op...>> {
  static constexpr slope_function entries[sizeof...(Op)] = {slopes_for<static_cast<opcode>(Op)>()...};
};

// Of the elementwise node `n`, whose value is `y`.
constexpr node_id slope_of(node_table& nodes, const node& n, node_id y, int operand) {
  const auto at = [&](int i) { return symbol(nodes, n.type, i < n.count ? n.in[i] : y); };
  const symbol in[] = {at(0), at(1), at(2), at(3)};
  using table = slope_table<std::make_integer_sequence<int, operation_count>>;
  return table::entries[static_cast<int>(n.op)](operand, in).node_beside(in[3]);
}

}  // namespace pleat::detail
