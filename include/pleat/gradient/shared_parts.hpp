// Makes stages of what a definition's contributions have in common. Each is about to be moved to the point that it is
// owed to, and would there work out the common part again. Parts are values of one stage, so that they share a loop.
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
    for (const contribution& each : all_) {
      const node_list order = walk(b_.p.nodes, each.adjoint, may_be_shared);
      for (const node_id id : order)
        if (places_[id] == none && !b_[id].is_uniform()) places_.set(id, parts_.push(part_for(id)));
    }

    list<int> sharers;
    for (int c = 0; c < all_.size(); ++c)
      if (const int root = places_[all_[c].adjoint]; root != none && !keeps_to_itself(c)) {
        sharers.push(c);
        offer(parts_[root], ~first_paid_with(c) - 1,
              std::popcount(parts_[root].variables) < loops + all_[c].scope.size());
      }
    list<int> chosen;
    for (int place = parts_.size() - 1; place >= 0; --place)
      if (choose_home(place)) chosen.push(place);

    for (const int c : sharers)
      if (const int root = places_[all_[c].adjoint]; repeats_work_of(chosen, root)) chosen.include(root);

    replacements replaced;
    while (!chosen.empty()) store_with_its_like(chosen, replaced);
    for (const part& each : parts_)
      if (node n = b_[each.id]; each.home != none && replaced[each.id] == none && take_operands(n, replaced))
        replaced.set(each.id, remake(b_.p.nodes, n));
    for (const int c : sharers)
      if (const node_id now = replaced[all_[c].adjoint]; now != none) all_[c].adjoint = now;
  }

 private:
  static constexpr int cost_worth_a_stage = 4;
  static constexpr int usual_values = 8;
  static constexpr int max_values = 24;

  struct part {
    node_id id;
    std::uint64_t variables;
    int widest_read;  // How many variables some read under it has, each in a dimension of its own.
    int home;         // The contribution or the part that it is worked out for.
    bool is_repeated;
    int cost;
    int first_dear =
        INT_MAX;  // The place of the earliest dear operation under it. Parts that have the same one share much.
  };

  constexpr bool has_parts(const node& n) const { return n.op != opcode::read && n.op != opcode::reduce; }

  constexpr part part_for(node_id id) {
    const node n = b_[id];
    part made{id, 0, 0, none, false, 0};
    if (n.op == opcode::variable || n.op == opcode::reduce) {
      const node_list own = b_.variables_in(id);
      for (const node_id v : own) made.variables |= std::uint64_t{1} << variables_.include(v) % 64;
      return made;
    }
    bool is_plain_read = n.op == opcode::read;
    const bool is_dear = is_float(n.type) && (is_approximate(n.op) || n.op == opcode::divide || n.op == opcode::sqrt);
    if ((n.depends & on_data) != 0 && has_parts(n)) made.cost = is_dear ? cost_worth_a_stage : 1;
    if (made.cost == cost_worth_a_stage) made.first_dear = parts_.size();
    for (int i = 0; i < n.count; ++i) {
      if (places_[n.in[i]] == none) continue;
      const part& operand = parts_[places_[n.in[i]]];
      made.variables |= operand.variables;
      if (has_parts(n)) made.cost = lesser(made.cost + operand.cost, 1 << 20);
      made.first_dear = lesser(made.first_dear, operand.first_dear);
      made.widest_read = greater(made.widest_read, operand.widest_read);
      is_plain_read = is_plain_read && std::popcount(operand.variables) <= 1;
    }
    if (is_plain_read) made.widest_read = std::popcount(made.variables);
    return made;
  }

  // The adjoints of the numbers of one element are worked out together.
  constexpr int first_paid_with(int c) const {
    const contribution& own = all_[c];
    for (int i = 0; i < c; ++i) {
      const contribution& other = all_[i];
      const bool is_other_number = !own.to.is_param() && other.to.stage == own.to.stage && other.to != own.to;
      if (is_other_number && other.indices == own.indices && other.scope.empty() && own.scope.empty()) return i;
    }
    return c;
  }

  // An input's adjoint has loops of its own, and what it shared would have to be stored whole.
  constexpr bool keeps_to_itself(int c) const {
    constexpr int cost_worth_memory = 24;
    const contribution& own = all_[c];
    for (const contribution& other : all_)
      if (other.to == own.to && &other != &own) return false;
    return own.scope.empty() && (own.to.is_param() || b_.p.stages[own.to.stage].kind == stage_kind::input) &&
           parts_[places_[own.adjoint]].cost < cost_worth_memory;
  }

  static constexpr void offer(part& each, int home, bool is_in_a_loop) {
    each.is_repeated = each.is_repeated || is_in_a_loop || (each.home != none && each.home != home);
    each.home = home;
  }

  // A stage must be no larger than what it reads. A product stays with its sum, so that the two are fused as they were.
  constexpr bool can_stand_alone(const part& each) const {
    const node& n = b_[each.id];
    return is_float(n.type) && has_parts(n) && n.op != opcode::multiply && n.op != opcode::negate &&
           std::popcount(each.variables) <= each.widest_read &&
           (!b_.p.has_varying_ranges || b_.can_stand_alone(each.id));
  }

  // Returns whether it is to be stored.
  constexpr bool choose_home(int place) {
    const part& each = parts_[place];
    const node& n = b_[each.id];
    if (!has_parts(n) || each.home == none) return false;
    if (each.is_repeated && each.cost >= cost_worth_a_stage && can_stand_alone(each)) return true;
    for (int i = 0; i < n.count; ++i)
      if (const int operand = places_[n.in[i]]; operand != none)
        offer(parts_[operand], each.home, each.is_repeated || parts_[operand].variables != each.variables);
    return false;
  }

  // Whether a part would gather again much of what the stored parts do. Then it had better be stored with them.
  constexpr bool repeats_work_of(const list<int>& chosen, int place) {
    constexpr int most_repeated_gathers = 2;
    const part& own = parts_[place];
    node_list stored;
    for (const int other : chosen)
      if (parts_[other].variables == own.variables) stored.push(parts_[other].id);
    if (stored.empty() || !is_float(b_[own.id].type) || std::popcount(own.variables) > own.widest_read) return false;
    if (!b_.can_stand_alone(own.id)) return false;
    node_map<int> theirs;
    const node_list under_stored = b_.nodes_under(make_sequence(b_.p.nodes, stored));
    for (const node_id id : under_stored) theirs.set(id, 0);
    const auto is_worked_out = [&](node_id inner, const node&) { return !stored.contains(inner); };
    const node_list order = traversal{}(b_.p.nodes, own.id, is_worked_out);
    int gathers = 0;
    for (const node_id id : order) {
      const node& n = b_[id];
      bool is_gather = false;
      for (int d = 0; n.op == opcode::read && d < n.count; ++d)
        is_gather = is_gather || (b_[n.in[d]].depends & on_data) != 0;
      gathers += is_gather && theirs[id] != none ? 1 : 0;
    }
    return gathers > most_repeated_gathers;
  }

  constexpr bool can_join(const part& first, const part& other) const {
    return other.variables == first.variables && b_[other.id].type == b_[first.id].type;
  }

  // Takes `chosen[at]`, and those before it that share its dear work.
  constexpr void take_with_sharers(list<int>& chosen, int at, node_list& values) const {
    const part first = parts_[chosen[at]];
    for (int i = at; i >= 0 && values.size() < max_values; --i) {
      const part& each = parts_[chosen[i]];
      if (i != at && (!can_join(first, each) || each.first_dear != first.first_dear || each.first_dear == INT_MAX))
        continue;
      values.push(each.id);
      chosen.erase(i);
    }
  }

  // Takes the last of `chosen`, and others that have its type and variables.
  constexpr void store_with_its_like(list<int>& chosen, replacements& replaced) {
    const part first = parts_[chosen.back()];
    node_list values;
    for (int i = chosen.size() - 1; i >= 0 && values.size() < usual_values; i = lesser(i, chosen.size()) - 1)
      if (can_join(first, parts_[chosen[i]])) take_with_sharers(chosen, i, values);
    const node_list at = b_.in_order_of_reads(first.id);
    const char* const role = values.size() == 1 ? "a part of the adjoint of " : "parts of the adjoint of ";
    const stage_id stage = b_.as_stage(role, make_sequence(b_.p.nodes, values), at);
    for (int value = 0; value < values.size(); ++value) replaced.set(values[value], b_.read(stage, at, value));
  }

  builder& b_;
  list<contribution>& all_;
  list<part> parts_;  // Operands first.
  node_map<int> places_;
  node_list variables_;
};

}  // namespace pleat::detail
