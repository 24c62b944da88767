// Turns a definition's expressions into a kernel's nodes, for all of its unrolled copies side by side.
#pragma once

#include "../analysis/value_bounds.hpp"
#include "../transform/inline.hpp"
#include "copy_values.hpp"
#include "open_loops.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// assignments.hpp says what `Accesses` has.
template <class Accesses> class expression_builder {
 public:
  // For the prologue, which has no loops and reads no array.
  constexpr expression_builder(program& p, uniform_list& uniforms, kernel_graph& graph)
      : p_(p), uniforms_(uniforms), graph_(graph) {}

  // `weights` are the constants that the kernel is to be given as it runs.
  constexpr expression_builder(program& p, uniform_list& uniforms, kernel_graph& graph, const open_loops& nest,
                               Accesses& accesses, table<node_id> weights)
      : p_(p),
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
  int coordinate_limit = INT_MAX;

  // Gives values to `root`, and to whatever it needs that has none.
  constexpr void evaluate(node_id root) {
    if (values.has(root)) return;
    evaluate_in_order(walk_(p_.nodes, root, [&](node_id id, const node& n) {
      return !values.has(id) && !n.is_uniform() && n.op != opcode::reduce && !guards_reduction(p_.nodes, n);
    }));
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
        evaluate_reduction(id, n, no_node);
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
      for (int c = 0; c < (is_shared ? 1 : copies_); ++c) values.push(value_of(id, values.with_operands_of(n, c)));
    }
    if (open_reductions_ > 0) in_reductions_.push(id);
  }

  // In select(c, sum(...), 0) the loop is skipped where c is false, so its total serves only this select.
  constexpr void evaluate_guard(node_id id, const node& n) {
    const node_id reduction = n.in[1];
    evaluate(n.in[2]);
    evaluate(n.in[0]);
    if (values.has(reduction)) return evaluate_node(id, n);
    evaluate_reduction(reduction, p_.nodes[reduction], in_any_copy(n.in[0]));
    evaluate_node(id, n);
    values.forget(reduction);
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
  constexpr node_id value_of(node_id id, const node& n) {
    if (n.op == opcode::read) return accesses_->load_value(id, n, unsafe_to_leave_);
    if (n.type == element::i32 && n.count == 2 && !adds_subtracts_or_multiplies(n.op))
      if (const node_id folded = divided_exactly(n); folded != none) return folded;
    return remake(graph_.nodes, n);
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

  // The loop is empty unless `is_wanted` holds, or is none. Returns false if there are too many loops open.
  constexpr bool open_reduction(const node& n, node_id is_wanted) {
    if (graph_.depth() == kernel_graph::max_depth - 1) return false;
    const variable_info& range = p_.variables[reduced_variable(p_.nodes, n)];
    const node_id begin = leaf(range.begin);
    node_id end = leaf(range.end);
    if (is_wanted != none) end = make(graph_.nodes, opcode::select, is_wanted, end, begin);
    const bool is_constant = graph_.nodes[begin].op == opcode::constant && graph_.nodes[end].op == opcode::constant;
    const bool is_never_empty = is_constant && graph_.nodes[begin].value() < graph_.nodes[end].value();
    const node_id loop = graph_.open_loop(none, begin, end);
    if (!is_never_empty) unsafe_to_leave_ = graph_.pin_both(loop, unsafe_to_leave_);
    values.set(n.in[0], {graph_.add(opcode::counter, element::i32, {loop}, 1)});
    in_reductions_.push(n.in[0]);
    return true;
  }

  constexpr void evaluate_reduction(node_id id, node n, node_id is_wanted) {
    const node_id outer_loops = unsafe_to_leave_;
    const int first_inside = in_reductions_.size();
    if (!open_reduction(n, is_wanted)) {
      refuse_stage(p_, accesses_->stage(), "nests too many reductions; store some of the stages that it reads");
      return values.set(id, {make_constant(graph_.nodes, n.type, 0)});
    }
    const int scope = graph_.innermost();
    ++open_reductions_;
    if (is_long_sum(p_, n)) {
      // Nested sums share one total.
      while (is_float_sum(p_.nodes[n.in[1]]) && !values.has(n.in[1]) && open_reduction(p_.nodes[n.in[1]], no_node))
        n = p_.nodes[n.in[1]];
      graph_.spill_every(spill_period_of(1), scope);
    }

    evaluate(n.in[1]);
    const node_id first = make_constant(graph_.nodes, n.type, identity_of(n.combiner(), n.type));
    list<node_id> next;
    for (int c = 0; c < (values.is_shared(n.in[1]) ? 1 : copies_); ++c) {
      const node_id term = values.of(n.in[1], c);
      const node_id total = graph_.open_accumulator(scope, first, graph_.about(term).varying);
      next.push(make_accumulation(graph_.nodes, n, total, term));
    }

    // What was worked out inside the loop is gone after it.
    while (in_reductions_.size() > first_inside) values.forget(in_reductions_.pop());
    --open_reductions_;
    unsafe_to_leave_ = outer_loops;
    values.set(id, graph_.close_accumulators(scope, next, true));
    if (open_reductions_ > 0) in_reductions_.push(id);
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
