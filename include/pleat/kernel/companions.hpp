// Finds the reductions of a definition that can run in one loop, and so share their work.
#pragma once

#include "../analysis/long_sums.hpp"
#include "copy_values.hpp"

namespace pleat::detail {

class companion_finder {
 public:
  // `order` is the traversal of the definition.
  constexpr void note_reductions(const program& p, const list<node_id>& order) {
    for (const node_id id : order) {
      const node& n = p.nodes[id];
      if (n.op == opcode::reduce) all_.push({id});
      if (guards_reduction(p.nodes, n)) entry_for(n.in[1]).guard = id;
    }
  }

  // `leader`, and those that can join it now. The results of one fold always go together. Others must run over the
  // same range for the same points, read a stage in common, and not need each other. They must also be wanted under
  // the leader's `condition`, which may be none.
  constexpr list<node_id> group_of(const program& p, node_id leader, const copy_values& values, node_id condition,
                                   bool may_be_skipped) {
    constexpr int most_members = 16;
    list<node_id> group{leader};
    const node first = p.nodes[leader];
    for (reduction& other : all_) {
      const bool is_running = values.has(p.nodes[other.id].in[0]);
      if (other.id == leader || values.has(other.id) || is_running) continue;
      const bool may_join = is_wanted_with(p, other, values, condition, may_be_skipped) && group.size() < most_members;
      if (is_result_of_any(p, other.id, group) ||
          (may_join && have_one_loop(p, first, p.nodes[other.id]) && can_join(p, other, group, values)))
        group.push(other.id);
    }
    return group;
  }

  // A select that takes the reduction only at times; or none.
  constexpr node_id guard_of(node_id id) { return entry_for(id).guard; }

 private:
  struct reduction {
    node_id id = no_node;
    node_id guard = no_node;
    bool is_described = false;
    list<node_id> variables = {};
    list<stage_id> stages = {};
    list<node_id> inner = {};  // The variables of the reductions under it.
  };

  constexpr reduction& entry_for(node_id id) {
    int at = 0;
    while (all_[at].id != id) ++at;
    return all_[at];
  }

  constexpr const reduction& described(const program& p, reduction& r) {
    if (r.is_described) return r;
    r.is_described = true;
    r.variables = free_variables_in(p.nodes, r.id, walk_);
    const list<node_id> walked = walk_(p.nodes, p.nodes[r.id].in[1]);
    for (const node_id id : walked) {
      if (p.nodes[id].op == opcode::read) r.stages.include(p.nodes[id].stage());
      if (p.nodes[id].op == opcode::reduce) r.inner.include(p.nodes[id].in[0]);
    }
    return r;
  }

  // A fold is never skipped, since its other results may have no guard.
  static constexpr bool is_wanted_with(const program& p, const reduction& other, const copy_values& values,
                                       node_id condition, bool may_be_skipped) {
    if (other.guard == none) return !may_be_skipped;
    const node& guard = p.nodes[other.guard];
    if (values.has(other.guard) || is_fold(p.nodes[other.id])) return false;
    return guard.in[0] == condition && p.nodes[guard.in[2]].is_uniform();
  }

  static constexpr bool is_result_of_any(const program& p, node_id id, const list<node_id>& group) {
    for (const node_id member : group)
      if (is_fold(p.nodes[id]) && p.nodes[member].in[1] == p.nodes[id].in[1]) return true;
    return false;
  }

  // The nested loops of a long sum are opened together, so those must agree too.
  static constexpr bool have_one_loop(const program& p, const node& a, const node& b) {
    const variable_info& own = p.variables[reduced_variable(p.nodes, a)];
    const variable_info& other = p.variables[reduced_variable(p.nodes, b)];
    if (own.handle != other.handle || own.begin != other.begin || own.end != other.end) return false;
    if (may_end_early(p.nodes, a) || may_end_early(p.nodes, b)) return false;
    const bool is_nested = is_float_sum(a) && is_float_sum(p.nodes[a.in[1]]);
    if (is_nested != (is_float_sum(b) && is_float_sum(p.nodes[b.in[1]]))) return false;
    return !is_nested || have_one_loop(p, p.nodes[a.in[1]], p.nodes[b.in[1]]);
  }

  // Whether each variable of `a` has the value of one of `b`'s.
  static constexpr bool has_no_other_variable(const reduction& a, const reduction& b, const copy_values& values) {
    for (const node_id own : a.variables) {
      bool is_found = false;
      for (const node_id other : b.variables)
        is_found = is_found || (values.has(own) && values.has(other) && values.of(own, 0) == values.of(other, 0));
      if (!is_found) return false;
    }
    return true;
  }

  constexpr bool can_join(const program& p, reduction& other, const list<node_id>& group, const copy_values& values) {
    const reduction& leader = described(p, entry_for(group[0]));
    described(p, other);
    if (!has_no_other_variable(other, leader, values) || !has_no_other_variable(leader, other, values)) return false;
    for (const node_id inner : other.inner)
      if (values.has(inner)) return false;  // That one's loop is open, and has no result yet.
    // Copies of a reduction share its variable, which cannot count in the group's loop and in one inside that.
    for (const node_id member : group) {
      if (other.inner.contains(p.nodes[member].in[0])) return false;
      if (described(p, entry_for(member)).inner.contains(p.nodes[other.id].in[0])) return false;
    }
    for (const stage_id stage : other.stages)
      if (leader.stages.contains(stage)) return true;
    return other.stages.empty() && leader.stages.empty();
  }

  list<reduction> all_;
  traversal walk_;
};

}  // namespace pleat::detail
