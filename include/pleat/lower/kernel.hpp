// Builds one kernel, by evaluating a definition for all of its jammed copies side by side.
#pragma once

#include "../analysis/summarize.hpp"
#include "addressing.hpp"
#include "inline.hpp"
#include "kernel_split.hpp"
#include "long_sums.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Fills a kernel_graph from one definition and one shape.
class kernel_builder {
 public:
  constexpr kernel_builder(program& p, const list<plan_stage>& storage, uniform_list& uniforms, summarizer& summaries)
      : memory(p, storage, graph), p_(p), uniforms_(uniforms), summaries_(summaries) {}

  kernel_graph graph;
  addressing memory;
  list<kernel_loop> loops;
  list<node_id> weights;                 // The constants that it is to be given as it runs.
  list<list<node_id>> descriptor_reads;  // The graph's reads that go through each descriptor.
  int coordinate_limit = INT_MAX;
  bool rests_on_data = false;  // A table or footprint has some data's bounds, which a like definition's may pass.

  // The kernel that works out the uniforms that are neither params nor shapes.
  constexpr void build_prologue() {
    for (int number = 0; number < uniforms_.size(); ++number) {
      if (p_.nodes[uniforms_[number]].count == 0) continue;
      is_prologue_ = true;
      const int value = evaluate(walk_(p_.nodes, uniforms_[number]));
      graph.effects.push(graph.add(opcode::assign, graph.nodes[values_[value]].type, {values_[value]}, number));
    }
  }

  // `order` is the traversal of an assign node.
  constexpr void build(definition_id d, const dependences& deps, const list<node_id>& order, kernel_shape shape) {
    const node assign = p_.nodes[order.back()];
    target_ = assign.in[0];
    definition_ = d;
    is_update_ = p_.stages[p_.definitions[d].stage].definitions[0] != d;
    value_ = assign.in[1];
    is_long_sum_ = is_long_sum(p_, d, deps);
    const int carried = open_loops(deps, order, shape);
    // Lanes along a dependent range may meet at one element. Each then starts from nothing, and they are combined.
    // So does a long sum, whose target may already be too large to take its terms one by one.
    lanes_meet_ = shape.vector_variable != none && !deps.variables[shape.vector_variable].independent;
    const opcode combine = is_long_sum_ ? opcode::add : lanes_meet_ ? deps.combine : opcode::assign;
    if (carried < shape.loops.size())
      store_after_loops(scope_of_loop_[carried], combine, is_long_sum_ ? spill_period_of(turns_ * deps.terms) : 0);
    else
      store_at_each_step(combine);
  }

 private:
  struct jam {
    node_id variable;  // In the graph.
    node_id first;     // Its value in the first copy.
    int copies;
    bool in_turns;  // Its copies depend on each other, so run one after another.
  };

  static constexpr element as_number(element type) { return type == element::boolean ? element::u8 : type; }
  constexpr element stored_type(const node& read) const { return as_number(p_.stages[read.stage()].stored_type()); }
  constexpr node_id integer(int64 value) { return make_constant(graph.nodes, element::i32, value); }
  constexpr node_id pin_outside(int scope) { return scope == 1 ? integer(0) : graph.scopes[scope - 1].loop; }

  constexpr node_id pin_both(node_id a, node_id b) {
    return b == none ? a : graph.add(opcode::pin, element::i32, {a, b});
  }

  constexpr element target_type() const { return p_.nodes[target_].type; }
  constexpr node_id neutral_for(opcode combine) {
    return make_constant(graph.nodes, as_number(target_type()), neutral_of(combine, target_type()));
  }

  // What each copy stores.
  constexpr list<node_id> evaluate_value() {
    const int first = evaluate_from(value_);
    list<node_id> each_copy;
    for (int c = 0; c < copies_; ++c)
      each_copy.push(make_cast(graph.nodes, as_number(target_type()), values_[first + (is_shared_[first] ? 0 : c)]));
    return each_copy;
  }

  constexpr void store_at_each_step(opcode combine) {
    for (int turn = 0; turn < turns_; ++turn) {
      start_turn(turn);
      const list<location> targets = locate_targets();
      if (combine != opcode::assign) stand_in_for_target(list<node_id>(copies_, neutral_for(combine)));
      const list<node_id> values = evaluate_value();
      store_all(targets, values, combine, after_, lanes_meet_);
    }
  }

  // The target stays in registers while the loops from scope `outermost` inwards run.
  constexpr void store_after_loops(int outermost, opcode combine, int spill_period) {
    const element type = as_number(target_type());
    const node_id outside = pin_outside(outermost);
    start_turn(0);
    const list<location> targets = locate_targets();
    list<node_id> running;
    for (const location& at : targets) {
      const node_id first =
          combine != opcode::assign ? neutral_for(combine) : make_cast(graph.nodes, type, load_target(at, outside));
      running.push(graph.open_accumulator(outermost, first, graph.vector_scope != none));
    }
    if (spill_period != 0) graph.spill_every(spill_period, outermost);
    for (int turn = 0; turn < turns_; ++turn) {
      start_turn(turn);
      stand_in_for_target(running);
      running = evaluate_value();
    }
    running = graph.close_accumulators(outermost, running, false);
    const bool has_one_address = targets[0].offsets == none && targets[0].lane_stride == 0;
    for (int c = 0; c < copies_ && lanes_meet_ && has_one_address; ++c) {
      const node_id folded = graph.add(opcode::across_lanes, type, {running[c]}, 0, static_cast<int>(combine));
      running[c] = graph.mark(folded, graph.about(running[c]).loops, false);
    }
    store_all(targets, running, combine, outside, lanes_meet_ && !has_one_address);
  }

  // Returns the first of the innermost loops along which the target stands still, so may stay in registers.
  constexpr int open_loops(const dependences& deps, const list<node_id>& order, kernel_shape& shape) {
    const list<node_id> in_target = walk_(p_.nodes, target_);
    const auto variable_node = [&](int v) { return make_variable(p_.nodes, deps.variables[v].id); };
    const auto moves_target = [&](int v) { return in_target.contains(variable_node(v)); };
    // Lanes that share a total are added up once, after their loop, so that goes innermost.
    for (int i = 0; i + 1 < shape.loops.size(); ++i)
      if (shape.loops[i].variable == shape.vector_variable && !moves_target(shape.vector_variable)) {
        shape.loops.push(shape.loops[i]);
        shape.loops.erase(i);
      }

    bool can_carry = is_update_ && deps.self_reads.empty();
    after_ = integer(0);
    node_id outer_counter = no_node;
    for (const shape_loop& each : shape.loops) {
      const bool is_vector = each.variable == shape.vector_variable;
      const bool independent = deps.variables[each.variable].independent;
      int phases =
          (is_vector || each.copies > 1) && independent ? phases_of(p_.nodes, order, variable_node(each.variable)) : 1;
      if (!is_vector && each.copies % phases != 0) phases = 1;
      jam j{variable_node(each.variable), integer(each.fixed.begin), is_vector ? phases : each.copies, !independent};
      loops.push({each.variable, j.copies, each.fixed.empty() ? phases : 1, !each.fixed.empty(), each.fixed,
                  is_long_sum_ && !independent});
      scope_of_loop_.push(graph.scopes.size());
      if (each.fixed.empty()) {
        after_ = graph.open_loop(loops.size() - 1);
        graph.scopes.back().step = j.copies / phases;
        const node_id counter = graph.mark(graph.add(opcode::counter, element::i32, {after_}, phases),
                                           graph.about(after_).loops, is_vector);
        j.first = make(graph.nodes, opcode::multiply, counter, integer(phases));
        if (is_vector && shape.longest <= short_row) row_counter_ = outer_counter;
        outer_counter = counter;
        if (is_vector) {
          memory.lane_counter = counter;
          graph.vector_scope = graph.innermost();
          phases_ = phases;
        }
      }
      // Phases come first, so that those of one store are neighbours.
      jams_.insert(is_vector ? 0 : jams_.size(), j);
      (j.in_turns ? turns_ : copies_) *= j.copies;
      can_carry = can_carry && !(j.in_turns && j.copies > 1 && moves_target(each.variable));
    }
    int carried = shape.loops.size();
    while (can_carry && carried > 0 && !moves_target(shape.loops[carried - 1].variable)) --carried;
    return carried < shape.loops.size() && scope_of_loop_[carried] < graph.scopes.size() ? carried : shape.loops.size();
  }

  // `values_` holds, from where `at_` says, one kernel node for each copy or one that they share.
  constexpr int remember(node_id id, const list<node_id>& each_copy) {
    bool is_shared = true;
    for (const node_id value : each_copy) is_shared = is_shared && value == each_copy[0];
    const int first = is_shared ? values_.push(each_copy[0]) : add_all(values_, each_copy).begin;
    is_shared_.grow_to(values_.size(), is_shared);
    return at_.set(id, first);
  }

  constexpr void start_turn(int turn) {
    at_.forget_all();
    int stride = 1;
    for (const jam& j : jams_) {
      list<node_id> each_copy;
      for (int c = 0; c < copies_; ++c)
        each_copy.push(make_offset(graph.nodes, j.first, (j.in_turns ? turn : c / stride) % j.copies));
      remember(j.variable, each_copy);
      if (j.in_turns)
        turn /= j.copies;
      else
        stride *= j.copies;
    }
  }

  constexpr void stand_in_for_target(const list<node_id>& stored) {
    list<node_id> each_copy;
    for (const node_id value : stored) each_copy.push(make_cast(graph.nodes, target_type(), value));
    remember(target_, each_copy);
  }

  constexpr node in_copy(node n, int copy) const {
    for (int i = 0; i < n.count; ++i) {
      const int first = at_[n.in[i]];
      n.in[i] = values_[is_shared_[first] ? first : first + copy];
    }
    return n;
  }

  constexpr list<location> locate_targets() {
    const node target = p_.nodes[target_];
    for (int d = 0; d < target.count; ++d) evaluate_from(target.in[d]);
    list<location> targets;
    for (int c = 0; c < copies_; ++c) targets.push(locate(target_, in_copy(target, c), phases_));
    for (const location& each : targets) memory.descriptors[each.descriptor].written = true;
    return targets;
  }

  constexpr location locate(node_id id, node read, int allowed_stride) {
    read.type = stored_type(read);
    return note_read(id, memory.locate(read, allowed_stride, is_update_ && read.stage() == p_.nodes[target_].stage()));
  }

  // The entries that a read picks among by data, if they are few and the same in every call.
  constexpr interval table_for(node_id id, const node& read) {
    if (read.count == 0 || p_.target.permuted_bytes == 0 || (p_.nodes[p_.nodes[id].in[0]].depends & on_data) == 0)
      return {};
    for (int d = 0; d < read.count; ++d)
      if (graph.about(read.in[d]).varying != (d == 0)) return {};
    rests_on_data = true;
    const extremes indices = summaries_.known_extremes(definition_, p_.nodes[id].in[0]);
    if (!memory.fits_registers(read.stage(), indices)) return {};
    return {static_cast<int>(indices.lo), static_cast<int>(indices.hi) + 1};
  }

  constexpr location note_read(node_id id, const location& at) {
    descriptor_reads.grow_to(memory.descriptors.size(), {});
    if (memory.descriptors[at.descriptor].dense == none ||
        (!descriptor_reads[at.descriptor].empty() && descriptor_reads[at.descriptor].back() == id))
      return at;
    descriptor_reads[at.descriptor].push(id);
    const node& read = p_.nodes[id];
    for (int d = 0; d < read.count; ++d) rests_on_data |= (p_.nodes[read.in[d]].depends & on_data) != 0;
    return at;
  }

  constexpr node_id load(const location& at, element type, node_id pin) {
    if (at.offsets != none)
      return graph.add(opcode::gather, type, {at.address, at.offsets, pin}, at.displacement,
                       memory.is_scratch(memory.descriptors[at.descriptor].stage) ? 1 : 0);
    return graph.add(opcode::load, type, {at.address, pin}, at.displacement, at.lane_stride);
  }

  constexpr node_id load_target(const location& at, node_id pin) {
    return load(at, stored_type(p_.nodes[target_]), pin);
  }

  // Combines each value with its target, unless `combine` is assign. Lanes that may collide do so one by one.
  constexpr void store_all(const list<location>& targets, list<node_id> values, opcode combine, node_id pin,
                           bool may_collide) {
    const element type = stored_type(p_.nodes[target_]);
    for (int c = 0; c < copies_; ++c) {
      values[c] = make_cast(graph.nodes, type, values[c]);
      if (combine != opcode::assign && !may_collide)
        values[c] = make(graph.nodes, combine, load_target(targets[c], pin), values[c]);
    }
    if (!may_collide) combine = opcode::assign;
    for (int c = 0; c < copies_; ++c) {
      const location& at = targets[c];
      const bool is_one_by_one =
          at.offsets != none || combine != opcode::assign || !starts_interleaving(targets, c, size_of(type));
      if (is_one_by_one) {
        const node_id offsets = at.offsets != none ? at.offsets : lane_offsets(at);
        pin = graph.add(opcode::scatter, type, {at.address, offsets, values[c], pin}, at.displacement,
                        static_cast<int>(combine));
      } else {
        node store{opcode::store, type, 1, {at.address}, at.displacement, at.lane_stride != 0 ? 1 : 0, on_variables};
        for (int phase = 0; phase < greater(at.lane_stride, 1); ++phase) store.in[store.count++] = values[c + phase];
        c += store.count - 2;
        store.in[store.count++] = pin;
        pin = graph.nodes.intern(store);
      }
      after_ = graph.mark(pin, graph.about(pin).loops, false);
      graph.effects.push(pin);
    }
  }

  // Whether copy `c` and the next are the phases of one row. In f(x, x % 2), they are not.
  constexpr bool starts_interleaving(const list<location>& targets, int c, int size) const {
    if (targets[c].lane_stride > 1 && c % phases_ != 0) return false;
    for (int phase = 1; phase < targets[c].lane_stride; ++phase)
      if (const location& next = targets[c + phase]; next.offsets != none || next.address != targets[c].address ||
                                                     next.displacement != targets[c].displacement + phase * size)
        return false;
    return true;
  }

  constexpr node_id lane_offsets(const location& at) {
    if (at.lane_stride == 0) return integer(0);
    const node_id first = make_cast(graph.nodes, element::i32, graph.nodes[memory.lane_counter].in[0]);
    return make(graph.nodes, opcode::multiply, make(graph.nodes, opcode::subtract, memory.lane_counter, first),
                integer(at.lane_stride));
  }

  constexpr int evaluate_from(node_id root) {
    if (at_[root] != none) return at_[root];
    return evaluate(walk_(p_.nodes, root, [&](node_id id, const node& n) {
      return at_[id] == none && !n.is_uniform() && n.op != opcode::reduce && !guards_reduction(p_.nodes, n);
    }));
  }

  constexpr int evaluate(const list<node_id>& order) {
    for (const node_id id : order) {
      if (at_[id] != none) continue;
      const node n = p_.nodes[id];
      if (n.op == opcode::reduce) {
        evaluate_reduction(id, n);
        continue;
      }
      if (guards_reduction(p_.nodes, n)) {
        evaluate_from(n.in[2]);
        evaluate_from(n.in[0]);
      }
      const bool is_guarded = guards_reduction(p_.nodes, n) && at_[n.in[1]] == none;
      if (is_guarded) evaluate_reduction(n.in[1], p_.nodes[n.in[1]], in_any_copy(n.in[0]));
      const bool is_leaf = n.is_uniform() && (n.count == 0 || !is_prologue_);
      bool is_shared = true;
      for (int i = 0; i < n.count && !is_leaf; ++i) is_shared = is_shared && is_shared_[at_[n.in[i]]];
      at_.set(id, values_.size());
      if (is_leaf)
        values_.push(leaf(id));
      else
        for (int c = 0; c < (is_shared ? 1 : copies_); ++c) values_.push(evaluate_one(id, in_copy(n, c)));
      is_shared_.grow_to(values_.size(), is_shared);
      if (reduction_depth_ > 0) in_reductions_.push(id);
      if (is_guarded) at_.set(n.in[1], none);
    }
    return at_[order.back()];
  }

  // Whether a condition holds in some copy; none if that differs between lanes.
  constexpr node_id in_any_copy(node_id condition) {
    const int first = at_[condition];
    node_id any = values_[first];
    for (int c = 1; c < copies_ && !is_shared_[first]; ++c)
      any = make(graph.nodes, opcode::bit_or, any, values_[first + c]);
    return graph.about(any).varying ? no_node : any;
  }

  constexpr node_id leaf(node_id id) {
    const node& n = p_.nodes[id];
    if (n.op != opcode::constant) return make_leaf(graph.nodes, opcode::uniform, n.type, uniforms_.include(id));
    if (const int number = weights.find(id); number != none)
      return make_leaf(graph.nodes, opcode::weight, n.type, number);
    return make_constant(graph.nodes, n.type, n.value());
  }

  constexpr node_id evaluate_one(node_id id, const node& n) {
    if (n.op == opcode::read) {
      const bool is_own = n.stage() == p_.nodes[target_].stage();
      node stored = n;
      stored.type = stored_type(n);
      const node_id pin = is_own                     ? pin_both(after_, unsafe_to_leave_)
                          : unsafe_to_leave_ != none ? unsafe_to_leave_
                                                     : integer(0);
      if (const interval entries = is_own ? interval{} : table_for(id, n); !entries.empty()) {
        const location at = note_read(id, memory.locate_table(stored, entries));
        return make_cast(graph.nodes, n.type,
                         graph.add(opcode::lookup, stored.type, {at.address, at.offsets, pin}, at.displacement,
                                   entries.end - entries.begin));
      }
      const location at = locate(id, n, 0);
      if (row_counter_ != none && !is_own) memory.prefetch(stored, at, row_counter_);
      return make_cast(graph.nodes, n.type, load(at, stored.type, pin));
    }
    if (n.type == element::i32 && n.count == 2 && !adds_subtracts_or_multiplies(n.op))
      if (const node_id folded = divided_exactly(n); folded != none) return folded;
    return remake(graph.nodes, n);
  }

  // (k * u + phase) / k is u, as long as nothing wraps.
  constexpr node_id divided_exactly(const node& n) {
    const int64 divisor = period_of(graph.nodes, n);
    if (divisor < 2) return no_node;
    const affine form = affine_of(graph.nodes, n.in[0]);
    if (form.count != 1 || graph.nodes[form.atoms[0]].op != opcode::counter || form.coefficients[0] % divisor != 0)
      return no_node;
    const int64 growth =
        ceil_divide(greater(form.coefficients[0], -form.coefficients[0]), graph.nodes[form.atoms[0]].payload);
    if (growth > 16 || form.offset > 1 << 29 || form.offset < -(1 << 29) || loops_are_plain()) return no_node;
    coordinate_limit = lesser(coordinate_limit, static_cast<int>((1 << 30) / greater<int64>(growth, 1)));
    const int64 quotient = floor_divide(form.offset, divisor);
    if (constant_divisor(graph.nodes, n) == 0) return integer(form.offset - quotient * divisor);
    return make_offset(graph.nodes,
                       make(graph.nodes, opcode::multiply, form.atoms[0], integer(form.coefficients[0] / divisor)),
                       quotient);
  }

  // The last kernel of a definition has no lanes and no loop with copies, and must serve any coordinates.
  constexpr bool loops_are_plain() const {
    for (const kernel_loop& each : loops)
      if (each.block > 1 && !each.is_fixed) return false;
    return graph.vector_scope == none;
  }

  // Returns false if there are too many loops open.
  constexpr bool open_reduction(const node& n, node_id is_wanted) {
    if (graph.depth() == kernel_graph::max_depth - 1) return false;
    const variable_info& range = p_.variables[reduced_variable(p_.nodes, n)];
    const node_id begin = leaf(range.begin);
    node_id end = leaf(range.end);
    if (is_wanted != none) end = make(graph.nodes, opcode::select, is_wanted, end, begin);
    const bool never_empty = graph.nodes[begin].op == opcode::constant && graph.nodes[end].op == opcode::constant &&
                             graph.nodes[begin].value() < graph.nodes[end].value();
    const node_id loop = graph.open_loop(none, begin, end);
    if (!never_empty) unsafe_to_leave_ = pin_both(loop, unsafe_to_leave_);
    remember(n.in[0], {graph.add(opcode::counter, element::i32, {loop}, 1)});
    in_reductions_.push(n.in[0]);
    return true;
  }

  constexpr void evaluate_reduction(node_id id, node n, node_id is_wanted = no_node) {
    const node_id outer_pin = unsafe_to_leave_;
    const int first_inside = in_reductions_.size();
    if (!open_reduction(n, is_wanted)) {
      refuse_stage(p_, p_.nodes[target_].stage(), "nests too many reductions; store some of the stages that it reads");
      remember(id, {make_constant(graph.nodes, n.type, 0)});
      return;
    }
    const int scope = graph.innermost();
    ++reduction_depth_;
    if (is_long_sum(p_, n)) {
      while (is_float_sum(p_.nodes[n.in[1]]) && at_[n.in[1]] == none && open_reduction(p_.nodes[n.in[1]], no_node))
        n = p_.nodes[n.in[1]];
      graph.spill_every(spill_period_of(1), scope);
    }

    const int term = evaluate_from(n.in[1]);
    const node_id first = make_constant(graph.nodes, n.type, identity_of(n.combiner(), n.type));
    list<node_id> next;
    for (int c = 0; c < (is_shared_[term] ? 1 : copies_); ++c) {
      const node_id total = graph.open_accumulator(scope, first, graph.about(values_[term + c]).varying);
      next.push(make_accumulation(graph.nodes, n, total, values_[term + c]));
    }
    // What was worked out inside the loop is gone after it.
    while (in_reductions_.size() > first_inside) at_.set(in_reductions_.pop(), none);
    --reduction_depth_;
    unsafe_to_leave_ = outer_pin;
    remember(id, graph.close_accumulators(scope, next, true));
    if (reduction_depth_ > 0) in_reductions_.push(id);
  }

  program& p_;
  uniform_list& uniforms_;
  summarizer& summaries_;
  traversal walk_;
  node_map<int> at_;
  list<node_id> values_;
  list<bool> is_shared_;
  list<jam> jams_;
  list<int> scope_of_loop_;
  list<node_id> in_reductions_;
  definition_id definition_ = no_definition;
  node_id row_counter_ = no_node;  // If rows are too short for the processor to see what comes next.
  node_id target_ = no_node;
  node_id value_ = no_node;
  node_id after_ = no_node;            // What a load of the stage's own elements must follow.
  node_id unsafe_to_leave_ = no_node;  // The open loops that might not run at all, so that loads must stay in them.
  int reduction_depth_ = 0;
  int copies_ = 1;
  int turns_ = 1;
  int phases_ = 1;
  bool is_update_ = false;
  bool is_long_sum_ = false;
  bool lanes_meet_ = false;
  bool is_prologue_ = false;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
