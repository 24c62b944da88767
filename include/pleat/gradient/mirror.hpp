// Exchanges two variables in an expression, and keeps each node that this leaves as it was, or only negates.
// With i and j exchanged, x(j) - x(i) is negated and its square is unchanged, so both orders share what follows.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

class mirror {
 public:
  // `order` is a traversal's, and has no reduction.
  constexpr mirror(builder& b, const node_list& order, node_id first, node_id second) : b_(b) {
    images_.set(first, second);
    images_.set(second, first);
    for (const node_id id : order) reflect(id);
  }

  constexpr node_id image_of(node_id id) const { return images_[id] == none ? id : images_[id]; }

  // Whether a node holds the variables, and yet serves for its own image.
  constexpr bool is_shared(node_id id) const { return images_[id] != none && sign_of(id) != unrelated; }

  // Whether the images have the values that a plain exchange would give.
  constexpr bool is_faithful() const { return is_faithful_; }

 private:
  static constexpr int unrelated = 0;

  static constexpr bool commutes(opcode op) {
    return op == opcode::add || op == opcode::multiply || op == opcode::equal || op == opcode::not_equal ||
           op == opcode::bit_and || op == opcode::bit_or;
  }
  static constexpr bool is_odd(opcode op) {
    return op == opcode::negate || op == opcode::round || op == opcode::trunc || op == opcode::sin ||
           op == opcode::cast || op == opcode::detach;
  }
  static constexpr bool is_even(opcode op) { return op == opcode::abs || op == opcode::cos; }

  // 1 if the image is the node, and -1 if it is its negation.
  constexpr int sign_of(node_id id) const {
    const node_id image = image_of(id);
    if (image == id) return 1;
    return b_[image].op == opcode::negate && b_[image].in[0] == id ? -1 : unrelated;
  }

  constexpr bool is_negated_or_zero(node_id id) const { return sign_of(id) == -1 || b_.is_number(id, 0); }

  // The same, from a node's operands.
  constexpr int sign_from_operands(const node& n) const {
    const bool is_exchanged = n.count == 2 && image_of(n.in[0]) == n.in[1] && image_of(n.in[1]) == n.in[0];
    if (is_exchanged && commutes(n.op)) return 1;
    if (!is_float(n.type)) return unrelated;
    if (is_exchanged && n.op == opcode::subtract) return -1;
    if (is_odd(n.op)) return sign_of(n.in[0]);
    if (is_even(n.op)) return sign_of(n.in[0]) * sign_of(n.in[0]);
    if (n.op == opcode::multiply || n.op == opcode::divide) return sign_of(n.in[0]) * sign_of(n.in[1]);
    if (adds_or_subtracts(n.op) && is_negated_or_zero(n.in[0]) && is_negated_or_zero(n.in[1])) return -1;
    const bool is_one_choice = n.op == opcode::select && sign_of(n.in[0]) == 1;
    return is_one_choice && is_negated_or_zero(n.in[1]) && is_negated_or_zero(n.in[2]) ? -1 : unrelated;
  }

  constexpr void reflect(node_id id) {
    const node n = b_[id];
    node exchanged = n;
    if (!take_operands(exchanged, images_)) return;
    const int sign = sign_from_operands(n);
    images_.set(id, sign == 1 ? id : sign == -1 ? b_.op(opcode::negate, id) : remake(b_.p.nodes, exchanged));

    if (sign == -1) with_wrong_zero_.set(id, 0);
    for (int i = 0; i < n.count; ++i) {
      if (with_wrong_zero_[n.in[i]] == none || ignores_sign_of_zero(n)) continue;
      with_wrong_zero_.set(id, 0);
      is_faithful_ = is_faithful_ && only_passes_on_sign_of_zero(n, i);
    }
  }

  static constexpr bool ignores_sign_of_zero(const node& n) {
    const bool is_square = n.op == opcode::multiply && n.in[0] == n.in[1];
    const bool makes_integer = n.op == opcode::cast && !is_float(n.type);
    return is_square || makes_integer || is_even(n.op) || is_comparison(n.op) || n.op == opcode::exp;
  }

  // A divisor does not, nor do the operands of atan2 and copysign.
  static constexpr bool only_passes_on_sign_of_zero(const node& n, int operand) {
    return adds_subtracts_or_multiplies(n.op) || is_odd(n.op) || is_min_max_or_clamp(n.op) || n.op == opcode::select ||
           n.op == opcode::sequence || (n.op == opcode::divide && operand == 0);
  }

  builder& b_;
  replacements images_;            // Of the nodes that hold either variable.
  node_map<int> with_wrong_zero_;  // Where a is b, -(a - b) is -0, but b - a is 0.
  bool is_faithful_ = true;
};

}  // namespace pleat::detail
