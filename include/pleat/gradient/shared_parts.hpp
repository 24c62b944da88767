// Makes stages of what a definition's contributions have in common. Each is about to be moved to the point that it is
// owed to, and would there work out the common part again. The schedule may still inline them.
#pragma once

#include "sweep.hpp"

namespace pleat::detail {

class part_sharer {
 public:
  constexpr part_sharer(builder& b, list<contribution>& all) : b_(b), all_(all) {}

  // `loops` counts the definition's own.
  constexpr void run(int loops) {
    const auto may_be_shared = [&](node_id id, const node& n) {
      return places_[id] == none && !n.is_uniform() && n.op != opcode::reduce;
    };
    traversal walk;
    for (const contribution& each : all_)
      for (const node_id id : walk(b_.p.nodes, each.adjoint, may_be_shared))
        if (places_[id] == none && !b_[id].is_uniform()) places_.set(id, parts_.push(part_for(id)));

    for (int c = 0; c < all_.size(); ++c)
      if (const int root = places_[all_[c].adjoint]; root != none)
        offer(parts_[root], ~c - 1, std::popcount(parts_[root].variables) < loops + all_[c].scope.size());
    for (int place = parts_.size() - 1; place >= 0; --place) choose_home(place);

    node_map replaced;
    for (part& each : parts_) settle(each, replaced);
    for (contribution& each : all_)
      if (replaced[each.adjoint] != none) each.adjoint = replaced[each.adjoint];
  }

 private:
  static constexpr int cost_worth_a_stage = 4;

  struct part {
    node_id id;
    std::uint64_t variables;
    int widest_read;  // How many variables some read under it has, each in a dimension of its own.
    int home;         // The contribution or the part that it is worked out for.
    bool is_repeated;
    int cost;
  };

  constexpr bool has_parts(const node& n) const { return n.op != opcode::read && n.op != opcode::reduce; }

  constexpr part part_for(node_id id) {
    const node n = b_[id];
    part made{id, 0, 0, none, false, 0};
    if (n.op == opcode::variable || n.op == opcode::reduce) {
      for (const node_id v : b_.variables_in(id)) made.variables |= std::uint64_t{1} << variables_.include(v) % 64;
      return made;
    }
    bool is_plain_read = n.op == opcode::read;
    for (int i = 0; i < n.count; ++i) {
      if (places_[n.in[i]] == none) continue;
      const part& operand = parts_[places_[n.in[i]]];
      made.variables |= operand.variables;
      made.widest_read = greater(made.widest_read, operand.widest_read);
      is_plain_read = is_plain_read && std::popcount(operand.variables) <= 1;
    }
    if (is_plain_read) made.widest_read = std::popcount(made.variables);
    return made;
  }

  static constexpr void offer(part& each, int home, bool is_in_a_loop) {
    each.is_repeated = each.is_repeated || is_in_a_loop || (each.home != none && each.home != home);
    each.home = home;
  }

  // A stage must be no larger than what it reads. A product stays with its sum, so that the two are fused as they were.
  constexpr bool can_stand_alone(const part& each) const {
    const node& n = b_[each.id];
    return is_float(n.type) && has_parts(n) && n.op != opcode::multiply && n.op != opcode::negate &&
           std::popcount(each.variables) <= each.widest_read;
  }

  constexpr void choose_home(int place) {
    part& each = parts_[place];
    const node& n = b_[each.id];
    if (!has_parts(n) || each.home == none) return;
    const bool passes_on = each.is_repeated && !can_stand_alone(each);
    if (each.is_repeated) each.home = place;
    for (int i = 0; i < n.count; ++i)
      if (const int operand = places_[n.in[i]]; operand != none)
        offer(parts_[operand], each.home, passes_on || parts_[operand].variables != each.variables);
  }

  constexpr void settle(part& each, node_map& replaced) {
    node n = b_[each.id];
    if (!has_parts(n) || each.home == none) return;
    const bool is_dear = is_approximate(n.op) || n.op == opcode::divide || n.op == opcode::sqrt;
    each.cost = (n.depends & on_data) == 0 ? 0 : is_dear && is_float(n.type) ? cost_worth_a_stage : 1;
    for (int i = 0; i < n.count; ++i)
      if (places_[n.in[i]] != none) each.cost = lesser(each.cost + parts_[places_[n.in[i]]].cost, 1 << 20);
    node_id now = take_operands(n, replaced) ? remake(b_.p.nodes, n) : each.id;
    if (each.is_repeated && each.cost >= cost_worth_a_stage && can_stand_alone(each))
      now = b_.set_apart("a part of the adjoint of ", now), each.cost = 0;
    if (now != each.id) replaced.set(each.id, now);
  }

  builder& b_;
  list<contribution>& all_;
  list<part> parts_;  // Operands first.
  node_map places_;
  node_list variables_;
};

}  // namespace pleat::detail
