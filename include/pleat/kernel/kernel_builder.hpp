// Builds one kernel: opens its loops, evaluates the definition in them, and stores the results.
#pragma once

#include "expressions.hpp"

namespace pleat::detail {

class kernel_builder {
 public:
  // `order` is the traversal of the definition's root, perhaps stripped of edges.
  constexpr kernel_builder(program& p, const list<plan_stage>& storage, uniform_list& uniforms, summarizer& summaries,
                           definition_id d, const dependences& deps, const list<node_id>& order,
                           const kernel_shape& shape, table<node_id> weights)
      : nest(open_kernel_loops(p, d, deps, order, shape, graph)),
        accesses(p, storage, summaries, d, nest, graph),
        expressions(p, uniforms, graph, nest, accesses, weights),
        p_(p),
        assignments_(assignments_in(p.nodes, order.back())),
        lanes_meet_(shape.vector_variable != none && !deps.variables[shape.vector_variable].independent) {
    // Lanes along a dependent range may meet at one element. Each then starts from nothing, and they are combined.
    // So does a long sum, whose target may already be too large to take its terms one by one.
    const bool is_long = is_long_sum(p, d, deps);
    const opcode combine = is_long ? opcode::add : lanes_meet_ ? deps.combine : opcode::assign;
    if (nest.carrying_scope != none)
      store_after_loops(combine, is_long ? spill_period_of(nest.turns * deps.terms) : 0);
    else
      store_at_each_step(combine);
  }

  kernel_graph graph;
  open_loops nest;
  access_builder accesses;
  expression_builder expressions;

 private:
  // One assignment in each copy.
  struct pending_store {
    list<location> targets = {};
    list<node_id> values = {};
    list<node_id> conditions = {};
  };

  constexpr void store_at_each_step(opcode combine) {
    for (int turn = 0; turn < nest.turns; ++turn) {
      start_turn(turn);
      list<pending_store> stores;
      for (const assignment& a : assignments_) {
        pending_store& own = stores[stores.push({locate_targets(a)})];
        if (combine != opcode::assign && !a.adds)
          stand_in_for_target(a, list<node_id>(nest.copies, neutral_for(a, combine)));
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
      const node_id otherwise = combine == opcode::assign ? accesses.load_target(s.targets[c], accesses.latest())
                                                          : make_cast(graph.nodes, type, neutral_for(a, combine));
      s.values[c] =
          make(graph.nodes, opcode::select, s.conditions[c], make_cast(graph.nodes, type, s.values[c]), otherwise);
    }
    accesses.store_all(s.targets, s.values, combine, accesses.latest(), lanes_meet_);
  }

  // The targets stay in registers while the carrying loops run.
  constexpr void store_after_loops(opcode combine, int spill_period) {
    const int outermost = nest.carrying_scope;
    const node_id outside =
        outermost == 1 ? make_constant(graph.nodes, element::i32, 0) : graph.scopes[outermost - 1].loop;
    start_turn(0);
    list<pending_store> stores;
    for (const assignment& a : assignments_) {
      pending_store& own = stores[stores.push({locate_targets(a)})];
      for (const location& at : own.targets) {
        const node_id first = combine != opcode::assign
                                  ? neutral_for(a, combine)
                                  : make_cast(graph.nodes, number_type(a), accesses.load_target(at, outside));
        own.values.push(graph.open_accumulator(outermost, first, graph.vector_scope != none));
      }
    }
    if (spill_period != 0) graph.spill_every(spill_period, outermost);
    for (int turn = 0; turn < nest.turns; ++turn) {
      start_turn(turn);
      for (int k = 0; k < stores.size(); ++k) stand_in_for_target(assignments_[k], stores[k].values);
      for (int k = 0; k < stores.size(); ++k) stores[k].values = after_step(assignments_[k], stores[k].values);
    }

    list<node_id> running;
    for (const pending_store& each : stores) running.append(each.values);
    const list<node_id> totals = graph.close_accumulators(outermost, running, false);
    for (int k = 0; k < stores.size(); ++k) {
      pending_store& own = stores[k];
      const bool has_one_address = own.targets[0].offsets == none && own.targets[0].lane_stride == 0;
      for (int c = 0; c < nest.copies; ++c) {
        const node_id total = totals[k * nest.copies + c];
        own.values[c] = lanes_meet_ && has_one_address ? across_lanes(total, combine) : total;
      }
      accesses.store_all(own.targets, own.values, combine, outside, lanes_meet_ && !has_one_address);
    }
  }

  // What an assignment makes of the registers that stand for its target.
  constexpr list<node_id> after_step(const assignment& a, const list<node_id>& before) {
    list<node_id> after = evaluate_value(a);
    for (int c = 0; c < nest.copies && a.adds; ++c) after[c] = make(graph.nodes, opcode::add, before[c], after[c]);
    if (a.condition == none) return after;
    const list<node_id> conditions = in_each_copy(a.condition);
    for (int c = 0; c < nest.copies; ++c)
      after[c] = make(graph.nodes, opcode::select, conditions[c], after[c], before[c]);
    return after;
  }

  constexpr node_id across_lanes(node_id total, opcode combine) {
    const node_id folded =
        graph.add(opcode::across_lanes, graph.nodes[total].type, {total}, 0, static_cast<int>(combine));
    return graph.mark(folded, graph.about(total).loops, false);
  }

  // Forgets every value, and gives the variables theirs.
  constexpr void start_turn(int turn) {
    expressions.values.forget_all();
    int stride = 1;
    for (const jammed_variable& each : nest.jammed) {
      list<node_id> each_copy;
      for (int c = 0; c < nest.copies; ++c)
        each_copy.push(make_offset(graph.nodes, each.first, (each.in_turns ? turn : c / stride) % each.copies));
      expressions.values.set(each.variable, each_copy);
      if (each.in_turns)
        turn /= each.copies;
      else
        stride *= each.copies;
    }
  }

  constexpr list<location> locate_targets(const assignment& a) {
    const node target = p_.nodes[a.target];
    for (int d = 0; d < target.count; ++d) expressions.evaluate(target.in[d]);
    list<location> targets;
    for (int c = 0; c < nest.copies; ++c)
      targets.push(accesses.locate_target(a.target, expressions.values.with_operands_of(target, c)));
    return targets;
  }

  constexpr element number_type(const assignment& a) const { return as_number(p_.nodes[a.target].type); }

  constexpr node_id neutral_for(const assignment& a, opcode combine) {
    return make_constant(graph.nodes, number_type(a), neutral_of(combine, p_.nodes[a.target].type));
  }

  // An update then reads these in place of the element that it writes.
  constexpr void stand_in_for_target(const assignment& a, const list<node_id>& stored) {
    list<node_id> each_copy;
    for (const node_id value : stored) each_copy.push(make_cast(graph.nodes, p_.nodes[a.target].type, value));
    expressions.values.set(a.target, each_copy);
  }

  constexpr list<node_id> in_each_copy(node_id id) {
    expressions.evaluate(id);
    list<node_id> each_copy;
    for (int c = 0; c < nest.copies; ++c) each_copy.push(expressions.values.of(id, c));
    return each_copy;
  }

  // As it is stored.
  constexpr list<node_id> evaluate_value(const assignment& a) {
    list<node_id> each_copy = in_each_copy(a.value);
    for (node_id& value : each_copy) value = make_cast(graph.nodes, number_type(a), value);
    return each_copy;
  }

  program& p_;
  list<assignment> assignments_;
  bool lanes_meet_;
};

}  // namespace pleat::detail
