// Adds a definition's assignments to a kernel whose loops are open, for any target.
#pragma once

#include "../analysis/long_sums.hpp"
#include "expressions.hpp"

namespace pleat::detail {

// `Accesses` is all that depends on the target. It has these members:
//   location                 where one copy's lanes lie, with their `type` in memory
//   stage                    the one being written
//   load_value               of a read
//   locate_target, load_target
//   latest                   what the next access to the stage must follow
//   store_all, store_totals  at each step, or once after the loops
template <class Accesses> class assignment_writer {
 public:
  using location = typename Accesses::location;

  constexpr assignment_writer(program& p, kernel_graph& graph, const open_loops& nest, Accesses& accesses,
                              expression_builder<Accesses>& expressions)
      : p_(p), graph_(graph), nest_(nest), accesses_(accesses), expressions_(expressions) {}

  // `root` is the definition's, perhaps stripped of edges. If it `is_shared`, lanes or threads may meet at one element.
  constexpr void write(definition_id d, const dependences& deps, node_id root, bool is_shared) {
    assignments_ = assignments_in(p_.nodes, root);
    is_shared_ = is_shared;
    // Those that share an element each start from nothing, and are combined. So does a long sum, whose target may
    // already be too large to take its terms one by one.
    const bool is_long = is_long_sum(p_, d, deps);
    const opcode combine = is_long ? opcode::add : is_shared ? deps.combine : opcode::assign;
    if (nest_.carrying_scope != none)
      store_after_loops(combine, is_long ? spill_period_of(nest_.turns * deps.terms) : 0);
    else
      store_at_each_step(combine);
  }

  // Forgets every value, and gives the variables theirs.
  constexpr void start_turn(int turn) {
    expressions_.values.forget_all();
    int stride = 1;
    for (const jammed_variable& each : nest_.jammed) {
      list<node_id> each_copy;
      for (int c = 0; c < nest_.copies; ++c)
        each_copy.push(make_offset(graph_.nodes, each.first, (each.in_turns ? turn : c / stride) % each.copies));
      expressions_.values.set(each.variable, each_copy);
      if (each.in_turns)
        turn /= each.copies;
      else
        stride *= each.copies;
    }
  }

  constexpr list<location> locate_targets(node_id id) {
    const node target = p_.nodes[id];
    for (int d = 0; d < target.count; ++d) expressions_.evaluate(target.in[d]);
    list<location> targets;
    for (int c = 0; c < nest_.copies; ++c)
      targets.push(accesses_.locate_target(id, expressions_.values.with_operands_of(target, c)));
    return targets;
  }

 private:
  // One assignment in each copy.
  struct pending_store {
    list<location> targets = {};
    list<node_id> values = {};
    list<node_id> conditions = {};
  };

  constexpr void store_at_each_step(opcode combine) {
    for (int turn = 0; turn < nest_.turns; ++turn) {
      start_turn(turn);
      list<pending_store> stores;
      for (const assignment& a : assignments_) {
        pending_store& own = stores[stores.push({locate_targets(a.target)})];
        if (combine != opcode::assign && !a.adds)
          stand_in_for_target(a, list<node_id>(nest_.copies, neutral_for(a, combine)));
        own.values = evaluate_value(a);
        if (a.condition != none) own.conditions = in_each_copy(a.condition);
      }
      for (int k = 0; k < stores.size(); ++k)
        store(assignments_[k], stores[k], assignments_[k].adds ? opcode::add : combine);
    }
  }

  // Where its condition fails, an assignment adds nothing, or stores what was there.
  constexpr void store(const assignment& a, pending_store& s, opcode combine) {
    for (int c = 0; c < s.conditions.size(); ++c) {
      const element type = s.targets[c].type;
      const node_id otherwise = combine == opcode::assign ? accesses_.load_target(s.targets[c], accesses_.latest())
                                                          : make_cast(graph_.nodes, type, neutral_for(a, combine));
      s.values[c] =
          make(graph_.nodes, opcode::select, s.conditions[c], make_cast(graph_.nodes, type, s.values[c]), otherwise);
    }
    accesses_.store_all(s.targets, s.values, combine, accesses_.latest(), is_shared_);
  }

  // The targets stay in registers while the carrying loops run.
  constexpr void store_after_loops(opcode combine, int spill_period) {
    const int outermost = nest_.carrying_scope;
    const node_id outside =
        outermost == 1 ? make_constant(graph_.nodes, element::i32, 0) : graph_.scopes[outermost - 1].loop;
    start_turn(0);
    list<pending_store> stores;
    for (const assignment& a : assignments_) {
      pending_store& own = stores[stores.push({locate_targets(a.target)})];
      for (const location& at : own.targets) {
        const node_id first = combine != opcode::assign
                                  ? neutral_for(a, combine)
                                  : make_cast(graph_.nodes, number_type(a), accesses_.load_target(at, outside));
        own.values.push(graph_.open_accumulator(outermost, first, graph_.vector_scope != none));
      }
    }
    if (spill_period != 0) graph_.spill_every(spill_period, outermost);
    for (int turn = 0; turn < nest_.turns; ++turn) {
      start_turn(turn);
      for (int k = 0; k < stores.size(); ++k) stand_in_for_target(assignments_[k], stores[k].values);
      for (int k = 0; k < stores.size(); ++k) stores[k].values = after_step(assignments_[k], stores[k].values);
    }

    list<node_id> running;
    for (const pending_store& each : stores) running.append(each.values);
    const list<node_id> totals = graph_.close_accumulators(outermost, running, false);
    for (int k = 0; k < stores.size(); ++k) {
      pending_store& own = stores[k];
      for (int c = 0; c < nest_.copies; ++c) own.values[c] = totals[k * nest_.copies + c];
      accesses_.store_totals(own.targets, own.values, combine, outside, is_shared_);
    }
  }

  // What an assignment makes of the registers that stand for its target.
  constexpr list<node_id> after_step(const assignment& a, const list<node_id>& before) {
    list<node_id> after = evaluate_value(a);
    for (int c = 0; c < nest_.copies && a.adds; ++c) after[c] = make(graph_.nodes, opcode::add, before[c], after[c]);
    if (a.condition == none) return after;
    const list<node_id> conditions = in_each_copy(a.condition);
    for (int c = 0; c < nest_.copies; ++c)
      after[c] = make(graph_.nodes, opcode::select, conditions[c], after[c], before[c]);
    return after;
  }

  constexpr element number_type(const assignment& a) const { return as_number(p_.nodes[a.target].type); }

  constexpr node_id neutral_for(const assignment& a, opcode combine) {
    return make_constant(graph_.nodes, number_type(a), neutral_of(combine, p_.nodes[a.target].type));
  }

  // An update then reads these in place of the element that it writes.
  constexpr void stand_in_for_target(const assignment& a, const list<node_id>& stored) {
    list<node_id> each_copy;
    for (const node_id value : stored) each_copy.push(make_cast(graph_.nodes, p_.nodes[a.target].type, value));
    expressions_.values.set(a.target, each_copy);
  }

  constexpr list<node_id> in_each_copy(node_id id) {
    expressions_.evaluate(id);
    list<node_id> each_copy;
    for (int c = 0; c < nest_.copies; ++c) each_copy.push(expressions_.values.of(id, c));
    return each_copy;
  }

  // As it is stored.
  constexpr list<node_id> evaluate_value(const assignment& a) {
    list<node_id> each_copy = in_each_copy(a.value);
    for (node_id& value : each_copy) value = make_cast(graph_.nodes, number_type(a), value);
    return each_copy;
  }

  program& p_;
  kernel_graph& graph_;
  const open_loops& nest_;
  Accesses& accesses_;
  expression_builder<Accesses>& expressions_;
  list<assignment> assignments_;
  bool is_shared_ = false;
};

}  // namespace pleat::detail
