// Builds one kernel: opens its loops, evaluates the definition in them, and stores the result.
#pragma once

#include "expressions.hpp"

namespace pleat::detail {

class kernel_builder {
 public:
  // `order` is the traversal of the definition's assign node, perhaps stripped of edges.
  constexpr kernel_builder(program& p, const list<plan_stage>& storage, uniform_list& uniforms, summarizer& summaries,
                           definition_id d, const dependences& deps, const list<node_id>& order,
                           const kernel_shape& shape, table<node_id> weights)
      : nest(open_kernel_loops(p, d, deps, order, shape, graph)),
        accesses(p, storage, summaries, d, nest, graph),
        expressions(p, uniforms, graph, nest, accesses, weights),
        p_(p),
        target_(p.nodes[order.back()].in[0]),
        value_(p.nodes[order.back()].in[1]),
        type_(p.nodes[target_].type),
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
  constexpr void store_at_each_step(opcode combine) {
    for (int turn = 0; turn < nest.turns; ++turn) {
      start_turn(turn);
      const list<location> targets = locate_targets();
      if (combine != opcode::assign) stand_in_for_target(list<node_id>(nest.copies, neutral_for(combine)));
      const list<node_id> values = evaluate_value();
      accesses.store_all(targets, values, combine, accesses.latest(), lanes_meet_);
    }
  }

  // The target stays in registers while the carrying loops run.
  constexpr void store_after_loops(opcode combine, int spill_period) {
    const int outermost = nest.carrying_scope;
    const node_id outside =
        outermost == 1 ? make_constant(graph.nodes, element::i32, 0) : graph.scopes[outermost - 1].loop;
    start_turn(0);
    const list<location> targets = locate_targets();
    list<node_id> running;
    for (const location& at : targets) {
      const node_id first = combine != opcode::assign
                                ? neutral_for(combine)
                                : make_cast(graph.nodes, as_number(type_), accesses.load_target(at, outside));
      running.push(graph.open_accumulator(outermost, first, graph.vector_scope != none));
    }
    if (spill_period != 0) graph.spill_every(spill_period, outermost);
    for (int turn = 0; turn < nest.turns; ++turn) {
      start_turn(turn);
      stand_in_for_target(running);
      running = evaluate_value();
    }
    running = graph.close_accumulators(outermost, running, false);

    const bool has_one_address = targets[0].offsets == none && targets[0].lane_stride == 0;
    if (lanes_meet_ && has_one_address)
      for (node_id& total : running) total = across_lanes(total, combine);
    accesses.store_all(targets, running, combine, outside, lanes_meet_ && !has_one_address);
  }

  constexpr node_id across_lanes(node_id total, opcode combine) {
    const node_id folded = graph.add(opcode::across_lanes, as_number(type_), {total}, 0, static_cast<int>(combine));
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

  constexpr list<location> locate_targets() {
    const node target = p_.nodes[target_];
    for (int d = 0; d < target.count; ++d) expressions.evaluate(target.in[d]);
    list<location> targets;
    for (int c = 0; c < nest.copies; ++c)
      targets.push(accesses.locate_target(target_, expressions.values.with_operands_of(target, c)));
    return targets;
  }

  constexpr node_id neutral_for(opcode combine) {
    return make_constant(graph.nodes, as_number(type_), neutral_of(combine, type_));
  }

  // An update then reads these in place of the element that it writes.
  constexpr void stand_in_for_target(const list<node_id>& stored) {
    list<node_id> each_copy;
    for (const node_id value : stored) each_copy.push(make_cast(graph.nodes, type_, value));
    expressions.values.set(target_, each_copy);
  }

  // What each copy stores.
  constexpr list<node_id> evaluate_value() {
    expressions.evaluate(value_);
    list<node_id> each_copy;
    for (int c = 0; c < nest.copies; ++c)
      each_copy.push(make_cast(graph.nodes, as_number(type_), expressions.values.of(value_, c)));
    return each_copy;
  }

  program& p_;
  node_id target_;
  node_id value_;
  element type_;
  bool lanes_meet_;
};

}  // namespace pleat::detail
