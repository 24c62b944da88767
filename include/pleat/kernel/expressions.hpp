// Turns a definition's expressions into a kernel's nodes, for all of its unrolled copies side by side.
#pragma once

#include "../analysis/value_bounds.hpp"
#include "../transform/inline.hpp"
#include "companions.hpp"
#include "fixed_point.hpp"
#include "open_loops.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// assignments.hpp says what `Accesses` has.
template <class Accesses> class expression_builder {
 public:
  // For the prologue, which has no loops and reads no array.
  constexpr expression_builder(program& p, uniform_list& uniforms, kernel_graph& graph)
      : fixed_point(p, graph, values), p_(p), uniforms_(uniforms), graph_(graph) {}

  // `weights` are the constants that the kernel is to be given as it runs.
  constexpr expression_builder(program& p, uniform_list& uniforms, kernel_graph& graph, const open_loops& nest,
                               Accesses& accesses, table<node_id> weights)
      : fixed_point(p, graph, values),
        p_(p),
        uniforms_(uniforms),
        graph_(graph),
        nest_(&nest),
        accesses_(&accesses),
        weights_(weights),
        copies_(nest.copies) {
    has_blocks_ = graph.vector_scope != none;
    for (const kernel_loop& each : nest.loops) has_blocks_ = has_blocks_ || (each.block > 1 && !each.is_fixed);
  }

  copy_values values;
  companion_finder companions;
  fixed_point_builder fixed_point;
  int coordinate_limit = INT_MAX;

  // Gives values to `root`, and to whatever it needs that has none.
  constexpr void evaluate(node_id root) {
    if (values.has(root)) return;
    evaluate_in_order(walk_(p_.nodes, root, [&](node_id id, const node& n) {
      return !values.has(id) && !n.is_uniform() && n.op != opcode::reduce && !guards_reduction(p_.nodes, n);
    }));
  }

  constexpr list<node_id> in_each_copy(node_id id) {
    evaluate(id);
    list<node_id> each_copy;
    for (int c = 0; c < copies_; ++c) each_copy.push(values.of(id, c));
    return each_copy;
  }

  // For a range of an update, given its between nodes. Returns the loop.
  constexpr node_id open_varying_range(const list<node_id>& betweens) {
    const node_id begin = across_points(opcode::min, ends_in(betweens, 1));
    const node_id counter = open_range(begin, across_points(opcode::max, ends_in(betweens, 2)));
    values.set(p_.nodes[betweens[0]].in[0], {counter});
    return graph_.nodes[counter].in[0];
  }

  constexpr node_id evaluate_uniform(node_id root) {
    evaluate_in_order(walk_(p_.nodes, root));
    return values.of(root, 0);
  }

 private:
  constexpr node_id integer(int64 value) { return make_constant(graph_.nodes, element::i32, value); }
  constexpr bool is_prologue() const { return accesses_ == nullptr; }

  constexpr void evaluate_in_order(const list<node_id>& order) {
    for (const node_id id : order) {
      if (values.has(id)) continue;
      const node n = p_.nodes[id];
      if (n.op == opcode::reduce)
        evaluate_reduction(id, no_node, no_node);
      else if (guards_reduction(p_.nodes, n))
        evaluate_guard(id, n);
      else
        evaluate_node(id, n);
    }
  }

  // Its operands have their values.
  constexpr void evaluate_node(node_id id, const node& n) {
    if (n.is_uniform() && (n.count == 0 || !is_prologue())) {
      values.start(id, true);
      values.push(leaf(id));
    } else {
      bool is_shared = true;
      for (int i = 0; i < n.count && copies_ > 1; ++i) is_shared = is_shared && values.is_shared(n.in[i]);
      values.start(id, is_shared);
      for (int c = 0; c < (is_shared ? 1 : copies_); ++c) values.push(value_of(id, values.with_operands_of(n, c), c));
    }
    if (open_reductions_ > 0) in_reductions_.push(id);
  }

  // In select(c, sum(...), 0) the loop is skipped where c is false, so its total serves only this select.
  constexpr void evaluate_guard(node_id id, const node& n) {
    const node_id reduction = n.in[1];
    evaluate(n.in[2]);
    evaluate(n.in[0]);
    if (values.has(reduction)) return evaluate_node(id, n);
    // The results of a fold would each need a loop.
    const node_id is_wanted = is_fold(p_.nodes[reduction]) ? no_node : in_any_copy(n.in[0]);
    const list<node_id> members = evaluate_reduction(reduction, n.in[0], is_wanted);
    evaluate_node(id, n);
    if (is_wanted == none) return;
    for (const node_id member : members) {
      if (member != reduction) evaluate_in_order({companions.guard_of(member)});
      values.forget(member);
    }
  }

  // Whether a condition holds in some copy; none if that differs between lanes, or points that share their loops.
  constexpr node_id in_any_copy(node_id condition) {
    if (nest_->is_repeated) return no_node;
    node_id any = values.of(condition, 0);
    for (int c = 1; c < copies_ && !values.is_shared(condition); ++c)
      any = make(graph_.nodes, opcode::bit_or, any, values.of(condition, c));
    return graph_.about(any).varying ? no_node : any;
  }

  constexpr node_id leaf(node_id id) {
    const node& n = p_.nodes[id];
    if (n.op != opcode::constant) return make_leaf(graph_.nodes, opcode::uniform, n.type, uniforms_.include(id));
    for (int number = 0; number < weights_.count; ++number)
      if (weights_[number] == id) return make_leaf(graph_.nodes, opcode::weight, n.type, number);
    return make_constant(graph_.nodes, n.type, n.value());
  }

  // `n` is the node `id`, with the kernel's nodes for operands.
  constexpr node_id value_of(node_id id, const node& n, int copy) {
    if (n.op == opcode::read) return accesses_->load_value(id, n, unsafe_to_leave_);
    if (n.op == opcode::between) return n.in[0];
    if (n.op == opcode::running_total) return continued_total(n);
    if (n.op == opcode::rounded) {
      short_float_coder coder(graph_.nodes, n.format());
      return coder.decoded(coder.encoded(n.in[0]));
    }
    if (n.op == opcode::inside && runs_between(n.in[0], n.in[1], n.in[2]))
      return make_constant(graph_.nodes, element::boolean, 1);
    if (n.type == element::i32 && n.count == 2 && !adds_subtracts_or_multiplies(n.op))
      if (const node_id folded = divided_exactly(n); folded != none) return folded;
    if (graph_.vector_scope != none && !p_.target.is_gpu)
      if (const node_id narrow = fixed_point.build(id, n, copy); narrow != none) return narrow;
    return remake(graph_.nodes, n);
  }

  // See continued_sums.hpp. Along the lanes, only the first has a point before it in memory.
  constexpr node_id continued_total(const node& n) {
    node_table& nodes = graph_.nodes;
    const bool is_along_lanes = graph_.vector_scope != none && n.payload == nest_->vector_variable;
    if (!is_along_lanes) return make(nodes, opcode::add, n.in[1], n.in[0]);
    node first = nodes[before_casts(nodes, n.in[1])];
    first.extra = 0;
    const node_id before = make_cast(nodes, n.type, nodes.intern(first));
    const node_id changes = graph_.add(opcode::running_total, n.type, {n.in[0]});
    return make(nodes, opcode::add, before, graph_.mark(changes, graph_.about(changes).loops, true));
  }

  constexpr bool runs_between(node_id counter, node_id begin, node_id end) const {
    if (graph_.nodes[counter].op != opcode::counter) return false;
    const node& loop = graph_.nodes[graph_.nodes[counter].in[0]];
    return loop.count == 2 && loop.in[0] == begin && loop.in[1] == end;
  }

  // (k * u + phase) / k is u, as long as nothing wraps. A kernel with no blocks is the last, and serves any
  // coordinates.
  constexpr node_id divided_exactly(const node& n) {
    constexpr int64 most_growth = 16;
    constexpr int64 largest_offset = 1 << 29;
    const int64 divisor = period_of(graph_.nodes, n);
    if (divisor < 2 || !has_blocks_) return no_node;
    const affine form = affine_of(graph_.nodes, n.in[0]);
    if (form.count != 1 || graph_.nodes[form.atoms[0]].op != opcode::counter) return no_node;
    const node_id counter = form.atoms[0];
    const int64 rate = form.coefficients[0];
    const int64 growth = ceil_divide(greater(rate, -rate), graph_.nodes[counter].payload);
    if (rate % divisor != 0 || growth > most_growth || greater(form.offset, -form.offset) > largest_offset)
      return no_node;

    coordinate_limit = lesser(coordinate_limit, static_cast<int>(2 * largest_offset / greater<int64>(growth, 1)));
    const int64 quotient = floor_divide(form.offset, divisor);
    if (constant_divisor(graph_.nodes, n) == 0) return integer(form.offset - quotient * divisor);
    return make_offset(graph_.nodes, make(graph_.nodes, opcode::multiply, counter, integer(rate / divisor)), quotient);
  }

  // One value for all the points that run side by side, and so share their loops.
  constexpr node_id across_points(opcode combine, const list<node_id>& each) {
    node_id all = each[0];
    for (const node_id value : each) all = value == all ? all : make(graph_.nodes, combine, all, value);
    if (graph_.nodes[all].type == element::boolean) all = make_cast(graph_.nodes, element::i32, all);
    const bool may_differ = graph_.about(all).varying || (nest_->is_repeated && !graph_.nodes[all].is_uniform());
    return may_differ ? graph_.across_lanes(all, combine) : all;
  }

  // Operand `side` of each between node, in each copy.
  constexpr list<node_id> ends_in(const list<node_id>& betweens, int side) {
    list<node_id> all;
    for (const node_id id : betweens)
      for (const node_id value : in_each_copy(p_.nodes[id].in[side])) all.include(value);
    return all;
  }

  constexpr void set_in_loop(node_id id, const list<node_id>& each_copy) {
    values.set(id, each_copy);
    in_reductions_.push(id);
  }

  // For some reductions over one range. The loop is empty unless `is_wanted` holds, or is none.
  constexpr void open_reductions(const list<node>& group, node_id is_wanted) {
    const variable_info range = p_.variables[reduced_variable(p_.nodes, group[0])];
    list<node_id> betweens;
    for (int i = 0; i < group.size() && p_.has_varying_ranges; ++i)
      betweens.append(betweens_of(p_.nodes, walk_(p_.nodes, group[i].in[1]), group[i].in[0]));
    if (!betweens.empty() && !is_one_step(p_.nodes, range.end)) {
      const node_id runs = make(graph_.nodes, opcode::less, leaf(range.begin), leaf(range.end));
      is_wanted = is_wanted == none ? runs : make(graph_.nodes, opcode::bit_and, is_wanted, runs);
    }
    const node_id begin = betweens.empty() ? leaf(range.begin) : across_points(opcode::min, ends_in(betweens, 1));
    node_id end = betweens.empty() ? leaf(range.end) : across_points(opcode::max, ends_in(betweens, 2));
    if (is_wanted != none) end = make(graph_.nodes, opcode::select, is_wanted, end, begin);
    const node_id counter = open_range(begin, end);
    for (const node& each : group) set_in_loop(each.in[0], {counter});
  }

  // Returns its counter.
  constexpr node_id open_range(node_id begin, node_id end) {
    const bool is_constant = graph_.nodes[begin].op == opcode::constant && graph_.nodes[end].op == opcode::constant;
    const bool is_never_empty = is_constant && graph_.nodes[begin].value() < graph_.nodes[end].value();
    const node_id loop = graph_.open_loop(none, begin, end);
    if (!is_never_empty) unsafe_to_leave_ = graph_.pin_both(loop, unsafe_to_leave_);
    return graph_.add(opcode::counter, element::i32, {loop}, 1);
  }

  constexpr bool has_room_for_a_loop() const { return graph_.depth() < kernel_graph::max_depth - 1; }

  // Nested long sums share one total, so their loops are opened together. Afterwards `group` has the innermost.
  constexpr void open_inner_sums(list<node>& group) {
    for (; has_room_for_a_loop(); open_reductions(group, no_node)) {
      for (const node& each : group)
        if (!is_float_sum(each) || !is_float_sum(p_.nodes[each.in[1]]) || values.has(each.in[1])) return;
      for (node& each : group) each = p_.nodes[each.in[1]];
    }
  }

  // The accumulators of one loop.
  struct open_totals {
    int scope;
    list<node_id> next = {};
    node_id last = no_node;  // As close_accumulators takes it.
  };

  // Returns where its accumulators are among the loop's: one for each copy, or one for all.
  constexpr slice accumulate(const node& n, bool is_long, open_totals& totals) {
    evaluate(n.in[1]);
    const int start = totals.next.size();
    const node_id first = make_constant(graph_.nodes, n.type, identity_of(n.combiner(), n.type));
    for (int c = 0; c < (values.is_shared(n.in[1]) ? 1 : copies_); ++c) {
      const node_id term = values.of(n.in[1], c);
      const node_id total = graph_.open_accumulator(totals.scope, first, graph_.about(term).varying);
      if (is_long) graph_.spill_every(spill_period_of(1), totals.scope, {total});
      totals.next.push(make_accumulation(graph_.nodes, n, total, term));
    }
    return {start, totals.next.size()};
  }

  // Gives each number of the state an accumulator in each copy. The loop ends after a step that no point takes.
  constexpr void carry(const node& n, open_totals& totals) {
    fold f = fold_at(p_.nodes, n);
    list<node_id> before;
    for (const node_id number : f.state) {
      const element type = p_.nodes[number].type;
      list<node_id> each_copy = in_each_copy(p_.nodes[number].in[1]);
      for (node_id& value : each_copy) {
        const node_id first = make_cast(graph_.nodes, as_number(type), value);
        before.push(graph_.open_accumulator(totals.scope, first, graph_.vector_scope != none));
        value = make_cast(graph_.nodes, type, before.back());
      }
      set_in_loop(number, each_copy);
    }
    const list<node_id> is_taken = in_each_copy(f.condition);
    for (int i = 0; i < f.next.size(); ++i) {
      const list<node_id> after = in_each_copy(f.next[i]);
      for (int c = 0; c < copies_; ++c) {
        const node_id old = before[i * copies_ + c];
        const node_id changed = make_cast(graph_.nodes, graph_.nodes[old].type, after[c]);
        totals.next.push(make(graph_.nodes, opcode::select, is_taken[c], changed, old));
      }
    }
    totals.last = graph_.no_pin();
    if (may_end_early(p_.nodes, n))
      totals.last =
          graph_.leave_unless(make_cast(graph_.nodes, element::boolean, across_points(opcode::bit_or, is_taken)));
  }

  // Returns where the accumulators of each member are.
  constexpr list<slice> take_step(const list<node>& group, const list<bool>& is_long, open_totals& totals) {
    list<slice> places;
    node_map<int> folds;  // Where the state of each starts.
    for (int i = 0; i < group.size(); ++i) {
      const node& n = group[i];
      if (!is_fold(n)) {
        places.push(accumulate(n, is_long[i], totals));
        continue;
      }
      if (folds[n.in[1]] == none) {
        folds.set(n.in[1], totals.next.size());
        carry(n, totals);
      }
      const int start = folds[n.in[1]] + n.which_number() * copies_;
      places.push({start, start + copies_});
    }
    return places;
  }

  // Returns it and its companions, which get their values too. `condition` is the graph's node that guards it, and
  // `is_wanted` the kernel's that skips its loop; either may be none.
  constexpr list<node_id> evaluate_reduction(node_id leader, node_id condition, node_id is_wanted) {
    if (!has_room_for_a_loop()) {
      refuse_stage(p_, accesses_->stage(), "nests too many reductions; store some of the stages that it reads");
      values.set(leader, {make_constant(graph_.nodes, p_.nodes[leader].type, 0)});
      return {leader};
    }
    list<node_id> members = companions.group_of(p_, leader, values, condition, is_wanted != none);
    list<node> group;
    list<bool> is_long;
    for (const node_id id : members) {
      group.push(p_.nodes[id]);
      is_long.push(is_long_sum(p_, group.back()));
      if (!is_fold(group.back())) continue;
      for (const node_id number : list<node_id>(fold_at(p_.nodes, group.back()).state))
        evaluate(p_.nodes[number].in[1]);
    }

    const node_id outer_loops = unsafe_to_leave_;
    const int first_inside = in_reductions_.size();
    open_reductions(group, is_wanted);
    open_totals totals{graph_.innermost()};
    ++open_reductions_;
    if (is_long[0]) open_inner_sums(group);
    const list<slice> places = take_step(group, is_long, totals);

    // What was worked out inside the loop is gone after it.
    while (in_reductions_.size() > first_inside) values.forget(in_reductions_.pop());
    --open_reductions_;
    unsafe_to_leave_ = outer_loops;
    const list<node_id> results = graph_.close_accumulators(totals.scope, totals.next, true, totals.last);
    for (int i = 0; i < members.size(); ++i) {
      list<node_id> each_copy;
      for (int at = places[i].begin; at < places[i].end; ++at)
        each_copy.push(make_cast(graph_.nodes, group[i].type, results[at]));
      values.set(members[i], each_copy);
      if (open_reductions_ > 0) in_reductions_.push(members[i]);
    }
    return members;
  }

  program& p_;
  uniform_list& uniforms_;
  kernel_graph& graph_;
  const open_loops* nest_ = nullptr;
  Accesses* accesses_ = nullptr;
  table<node_id> weights_;
  int copies_ = 1;
  bool has_blocks_ = false;  // Whether a step of some loop takes several coordinates.
  traversal walk_;
  int open_reductions_ = 0;
  list<node_id> in_reductions_;
  node_id unsafe_to_leave_ = no_node;  // The open loops that might not run at all, so that loads must stay in them.
};

}  // namespace pleat::detail

#include "../core/end.hpp"
