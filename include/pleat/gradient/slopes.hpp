// Reads slopes from the table of operations, by running it on a number type whose values are nodes.
#pragma once

#include "../ir/make.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A node, or a literal that has not met one yet.
class symbol {
 public:
  constexpr explicit symbol(double literal) : literal_(literal) {}
  constexpr symbol(node_table& nodes, element real, node_id id) : nodes_(&nodes), real_(real), id_(id) {}

  constexpr node_id node_beside(const symbol& other) const {
    if (nodes_ != nullptr) return id_;
    const double rounded = other.real_ == element::f32 ? static_cast<float>(literal_) : literal_;
    return make_constant(*other.nodes_, other.real_, to_raw(rounded));
  }

#define PLEAT_DEFINE(sign, name)                                                               \
  friend constexpr symbol operator sign(const symbol& a, const symbol& b) {                    \
    if (a.nodes_ == nullptr && b.nodes_ == nullptr) return symbol(a.literal_ sign b.literal_); \
    return apply(opcode::name, a, b);                                                          \
  }
  PLEAT_DEFINE(+, add)
  PLEAT_DEFINE(-, subtract)
  PLEAT_DEFINE(*, multiply)
  PLEAT_DEFINE(/, divide)
#undef PLEAT_DEFINE

  // Conditions on constants are decided here, so that pow(x, 2) pays for no formula but its own.
#define PLEAT_DEFINE(sign, name)                                                                     \
  friend constexpr symbol operator sign(const symbol& a, const symbol& b) {                          \
    if (a.is_constant() && b.is_constant()) return known_of(a, b).truth(a.number() sign b.number()); \
    return apply(opcode::name, a, b);                                                                \
  }
  PLEAT_DEFINE(<, less)
  PLEAT_DEFINE(<=, less_equal)
  PLEAT_DEFINE(==, equal)
  PLEAT_DEFINE(!=, not_equal)
#undef PLEAT_DEFINE

  friend constexpr symbol operator&&(const symbol& a, const symbol& b) {
    return a.id_ == a.truth(false).id_ ? a : apply(opcode::bit_and, a, b);
  }
  friend constexpr symbol operator||(const symbol& a, const symbol& b) {
    return a.id_ == a.truth(true).id_ ? a : apply(opcode::bit_or, a, b);
  }

#define PLEAT_DEFINE(function, name) \
  friend constexpr symbol function(const symbol& a) { return a.with(make(*a.nodes_, opcode::name, a.id_)); }
  PLEAT_DEFINE(operator-, negate)
  PLEAT_DEFINE(as_constant, detach)
  PLEAT_DEFINE(cos, cos)
  PLEAT_DEFINE(cosh, cosh)
  PLEAT_DEFINE(exp, exp)
  PLEAT_DEFINE(exp2, exp2)
  PLEAT_DEFINE(fabs, abs)
  PLEAT_DEFINE(floor, floor)
  PLEAT_DEFINE(log, log)
  PLEAT_DEFINE(log1p, log1p)
  PLEAT_DEFINE(nearbyint, round)
  PLEAT_DEFINE(sin, sin)
  PLEAT_DEFINE(sinh, sinh)
  PLEAT_DEFINE(sqrt, sqrt)
  PLEAT_DEFINE(tan, tan)
#undef PLEAT_DEFINE

  friend constexpr symbol pow(const symbol& a, const symbol& b) { return apply(opcode::pow, a, b); }
  friend constexpr symbol hypot(const symbol& a, const symbol& b) { return apply(opcode::hypot, a, b); }
  friend constexpr symbol fma(const symbol& a, const symbol& b, const symbol& c) {
    return a.with(make(*a.nodes_, opcode::fma, a.id_, b.id_, c.id_));
  }

  friend constexpr symbol is_in_range(const symbol& x) {
    return x * symbol(x.real_ == element::f32 ? 1 + 0x1p-23 : 1 + 0x1p-52) != x;
  }

  friend constexpr bool is_known_to_be_one(const symbol& x) { return x.is_constant() && x.number() == 1; }

  friend constexpr symbol digamma(const symbol& a) { return digamma_by_reflection(a.as(element::f64)).as(a.real_); }

  friend constexpr symbol select(const symbol& condition, const symbol& a, const symbol& b) {
    const node_id first = a.node_beside(condition);
    const node_id second = b.node_beside(condition);
    return condition.with(make(*condition.nodes_, opcode::select, condition.id_, first, second));
  }

 private:
  constexpr symbol with(node_id id) const { return {*nodes_, real_, id}; }
  constexpr symbol as(element real) const { return {*nodes_, real, make_cast(*nodes_, real, id_)}; }
  constexpr symbol truth(bool value) const { return with(make_constant(*nodes_, element::boolean, value ? 1 : 0)); }

  constexpr bool is_constant() const { return nodes_ == nullptr || (*nodes_)[id_].op == opcode::constant; }
  constexpr double number() const { return nodes_ == nullptr ? literal_ : from_raw<double>((*nodes_)[id_].value()); }

  static constexpr symbol known_of(const symbol& a, const symbol& b) { return a.nodes_ != nullptr ? a : b; }

  static constexpr symbol apply(opcode op, const symbol& a, const symbol& b) {
    const symbol known = known_of(a, b);
    const node_id first = a.node_beside(known);
    const node_id second = b.node_beside(known);
    return known.with(make(*known.nodes_, op, first, second));
  }

  node_table* nodes_ = nullptr;
  element real_ = element::f64;
  node_id id_ = no_node;
  double literal_ = 0;
};

// `in` holds three operands, then the value, then the adjoint.
using rule_function = symbol (*)(const symbol* in);

template <opcode Op, int Operand> constexpr symbol slope_rule(const symbol* in) {
  using op = operation<Op>;
  if constexpr (op::about.arity == 1)
    return op::slope(in[0], in[3]);
  else if constexpr (op::about.arity == 2 && Operand == 0)
    return op::slope_a(in[0], in[1], in[3]);
  else if constexpr (op::about.arity == 2)
    return op::slope_b(in[0], in[1], in[3]);
  else if constexpr (Operand == 0)
    return op::slope_a(in[0], in[1], in[2], in[3]);
  else if constexpr (Operand == 1)
    return op::slope_b(in[0], in[1], in[2], in[3]);
  else
    return op::slope_c(in[0], in[1], in[2], in[3]);
}

// An adjoint of 0 gives 0. Only a NaN gives way to that, since the adjoint may still have a derivative.
template <opcode Op, int Operand> constexpr symbol share_rule(const symbol* in) {
  const symbol share = share_in_table<Op, Operand>(in[4], in[0], in[1], in[3]);
  return select(in[4] == symbol(0) && share != share, symbol(0), share);
}

// How to make one operand's slope, or its share of an adjoint.
struct operand_rule {
  rule_function function = nullptr;
  bool is_share = false;
};

// A select has no slopes, since its operands differ in type.
template <opcode Op, int Operand> constexpr operand_rule rule_for() {
  constexpr signature about = operation<Op>::about;
  if constexpr (!admits(about.takes, element::f64) || is_comparison(Op) || Op == opcode::select ||
                Operand >= about.arity)
    return {};
  else if constexpr (has_share<Op, Operand>())
    return {share_rule<Op, Operand>, true};
  else
    return {slope_rule<Op, Operand>, false};
}

template <class Opcodes> struct rule_table;
template <int... Op> struct rule_table<std::integer_sequence<int, Op...>> {
  static constexpr operand_rule entries[sizeof...(Op)][3] = {
      {rule_for<opcode(Op), 0>(), rule_for<opcode(Op), 1>(), rule_for<opcode(Op), 2>()}...};
};

constexpr const operand_rule& rule_of(opcode op, int operand) {
  return rule_table<std::make_integer_sequence<int, operation_count>>::entries[static_cast<int>(op)][operand];
}

// Whether an adjoint should go through weighted_slope_of. The reciprocal of an ordinary constant is in range, and
// multiplying by it is faster than dividing.
constexpr bool needs_weighted_slope(const node_table& nodes, const node& n, int operand) {
  if (n.op != opcode::divide || nodes[n.in[1]].op != opcode::constant) return rule_of(n.op, operand).is_share;
  const double divisor = from_raw<double>(nodes[n.in[1]].value());
  return greater(divisor, -divisor) < std::numeric_limits<float>::min();
}

// The adjoint times a slope of the elementwise node `n`, whose value is `y`, for an operand that has a share.
constexpr node_id weighted_slope_of(node_table& nodes, const node& n, node_id y, int operand, node_id adjoint) {
  const auto at = [&](int i) { return symbol(nodes, n.type, i < n.count ? n.in[i] : y); };
  const symbol in[] = {at(0), at(1), at(2), at(3), symbol(nodes, n.type, adjoint)};
  return rule_of(n.op, operand).function(in).node_beside(in[3]);
}

// For any operand. A slope is the share of an adjoint of 1.
constexpr node_id slope_of(node_table& nodes, const node& n, node_id y, int operand) {
  return weighted_slope_of(nodes, n, y, operand, make_number(nodes, n.type, 1));
}

}  // namespace pleat::detail

#include "../core/end.hpp"
