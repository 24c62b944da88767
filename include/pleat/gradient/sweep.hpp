// Carries an adjoint down one expression, to the reads and params in it.
#pragma once

#include "../analysis/value_bounds.hpp"
#include "builder.hpp"
#include "slopes.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// For each point of a definition's loops and of `scope`, `adjoint` is owed to one element.
struct contribution {
  quantity to = {};
  node_list indices = {};
  node_id adjoint = no_node;
  loop_list scope = {};  // The ranges of the reductions around it, innermost first.
};

// What a derivative is being taken through.
struct activity {
  per_stage<bool> stages;
  per_argument<bool> arguments;

  constexpr bool has(quantity q) const {
    return q.is_param() ? arguments[q.param] : q.stage < stages.size() && stages[q.stage];
  }
};

// Those of a traversal's nodes that an active value reaches.
constexpr node_list active_nodes(const program& p, const node_list& order, const activity& active,
                                 node_map<int>& marks) {
  node_list found;
  marks.forget_all();
  for (const node_id id : order) {
    const node& n = p.nodes[id];
    if (!is_float(n.type) || n.op == opcode::detach) continue;
    bool is_active = (n.op == opcode::read || n.op == opcode::param) && active.has(quantity_at(n));
    for (int i = 0; i < n.count && n.op != opcode::read; ++i) is_active = is_active || marks[n.in[i]] != none;
    if (is_active) marks.set(id, found.push(id));
  }
  return found;
}

// The chain rule for some expressions, which may share parts.
class sweep {
 public:
  // `values` has what stands for a node's value in an adjoint, where that is not the node itself.
  constexpr sweep(builder& b, const activity& active, const replacements& values)
      : b_(b), active_(active), values_(values) {}

  constexpr list<contribution> run(table<node_id> roots, table<node_id> seeds) {
    pass_down(roots, seeds, {});
    return static_cast<list<contribution>&&>(found_);
  }

 private:
  constexpr node_id value_of(node_id id) const { return values_[id] == none ? id : values_[id]; }

  constexpr void pass_down(table<node_id> roots, table<node_id> seeds, const loop_list& scope) {
    node_map<int> places;
    const node_list order = active_nodes(b_.p, b_.nodes_under(make_sequence(b_.p.nodes, roots)), active_, places);
    node_list adjoints(order.size(), no_node);
    for (int i = 0; i < roots.count; ++i)
      if (const int place = places[roots[i]]; place != none) adjoints[place] = b_.plus(adjoints[place], seeds[i]);
    const int first = found_.size();
    for (int place = order.size() - 1; place >= 0; --place) {
      if (adjoints[place] == none) continue;
      const node n = b_[order[place]];
      node known = n;
      for (int i = 0; i < n.count; ++i) known.in[i] = value_of(n.in[i]);
      // They are met from right to left, and kept from left to right.
      if (n.op == opcode::read || n.op == opcode::param)
        found_.insert(first, {quantity_at(n), operands_of(known), adjoints[place], scope});
      else if (n.op == opcode::reduce)
        pass_into(order[place], adjoints[place], scope);
      else
        for (int i = 0; i < n.count; ++i)
          if (const int to = places[n.in[i]]; to != none)
            adjoints[to] = b_.plus(adjoints[to], share_of(known, value_of(order[place]), i, adjoints[place]));
    }
  }

  constexpr node_id share_of(const node& n, node_id y, int operand, node_id adjoint) {
    if (n.op == opcode::cast) {
      const element from = b_[n.in[0]].type;
      return b_.is_number(adjoint, 1) ? make_number(b_.p.nodes, from, 1) : make_cast(b_.p.nodes, from, adjoint);
    }
    const node_id zero = b_.zero(n.type);
    if (n.op == opcode::select) return b_.select(n.in[0], operand == 1 ? adjoint : zero, operand == 1 ? zero : adjoint);
    if (needs_weighted_slope(b_.p.nodes, n, operand)) return weighted_slope_of(b_.p.nodes, n, y, operand, adjoint);
    const node_id share = times(adjoint, slope_of(b_.p.nodes, n, y, operand));
    if (n.op != opcode::scale || operand == 0) return share;
    // What an adjoint of 0 was scaled by does not count, even if this sweep's adjoint is not finite.
    return b_.select(b_.both(b_.op(opcode::equal, n.in[0], zero), b_.op(opcode::not_equal, share, share)), zero, share);
  }

  constexpr bool is_choice_of_constants(node_id id) const {
    const node& n = b_[id];
    return n.op == opcode::constant ||
           (n.op == opcode::select && is_choice_of_constants(n.in[1]) && is_choice_of_constants(n.in[2]));
  }

  constexpr node_id times(node_id adjoint, node_id slope) {
    if (b_.is_number(slope, 0)) return no_node;
    if (b_.is_number(slope, 1)) return adjoint;
    if (b_.is_number(adjoint, 1)) return slope;
    if (b_.is_number(slope, -1)) return negated(adjoint);
    // The side that a min or a clamp did not take gets 0, even from an infinite adjoint.
    if (const node n = b_[slope]; n.op == opcode::select && is_choice_of_constants(slope)) {
      const node_id a = times(adjoint, n.in[1]);
      const node_id b = times(adjoint, n.in[2]);
      const node_id zero = b_.zero(n.type);
      return b_.select(n.in[0], a == none ? zero : a, b == none ? zero : b);
    }
    // A sign is kept outside, so that terms which differ only in it share the rest.
    if (b_[adjoint].op == opcode::negate) return negated(times(b_[adjoint].in[0], slope));
    const bool is_never_zero = b_.is_constant(adjoint) && !b_.is_number(adjoint, 0);
    return b_.op(is_never_zero || is_finite(slope) ? opcode::multiply : opcode::scale, adjoint, slope);
  }

  constexpr node_id negated(node_id a) { return b_[a].op == opcode::negate ? b_[a].in[0] : b_.op(opcode::negate, a); }

  // Whether that is so in any call.
  constexpr bool is_finite(node_id root) {
    if ((b_[root].depends & on_data) != 0) return false;
    const node_list order = b_.nodes_under(root);
    list<extremes> values;
    for (const node_id id : order) {
      const node& n = b_[id];
      if (n.op == opcode::reduce) return false;
      extremes operands[3] = {};
      for (int i = 0; i < n.count; ++i) operands[i] = values[order.find(n.in[i])];
      const extremes value = n.op == opcode::constant ? exactly(n.type, n.value())
                             : n.count == 0           ? any_value(n.type)
                                                      : bounds_of(interval_op_for(b_.p.nodes, n), operands);
      values.push(n.type == element::i32 && !value.finite() ? limits_of(n.type) : value);
    }
    return values.back().finite() && !values.back().nan;
  }

  constexpr void pass_into(node_id id, node_id adjoint, loop_list scope) {
    const node n = b_[id];
    const loop_variable range = b_.loop_of(n.in[0]);
    const auto combine = n.combiner();
    if (combine == opcode::multiply)
      adjoint = times(adjoint, product_of_others(range, value_of(n.in[1])));
    else if (combine != opcode::add)
      adjoint = b_.masked(b_.op(opcode::equal, range.id, first_with(range, value_of(n.in[1]), value_of(id))), adjoint);
    scope.insert(0, range);
    pass_down({&n.in[1], 1}, {&adjoint, 1}, scope);
  }

  constexpr node_id first_with(const loop_variable& range, node_id term, node_id value) {
    const node_id place = b_.select(b_.op(opcode::equal, term, value), range.id, b_.integer(INT_MAX));
    return b_.set_apart("the place of an extreme in ", b_.reduced(opcode::min, {range}, place));
  }

  // From the running products before and after each term, since dividing would fail at a 0.
  constexpr node_id product_of_others(const loop_variable& range, node_id term) {
    node_list variables = b_.variables_in(term);
    if (variables.contains(range.id)) variables.erase(variables.find(range.id));
    variables.push(range.id);
    const auto running = [&](int direction) {
      node_list at = b_.new_axes(variables);
      const stage_id stage = b_.new_stage("a running product in ", at, make_number(b_.p.nodes, b_[term].type, 1));
      const ends all = range.over;
      const node_id step = b_.new_variable(variable_kind::range, {b_.offset(all.begin, 1), all.end});
      const node_id here = direction > 0 ? step : b_.minus(b_.offset(b_.plus(all.begin, all.end), -1), step);
      at.back() = b_.offset(here, -direction);
      const node_id value = b_.op(opcode::multiply, b_.read(stage, at), b_.replaced(term, variables, at));
      at.back() = here;
      add_definition(b_.p, b_.read(stage, at), value);
      return b_.read(stage, variables);
    };
    const node_id before = running(1);
    return b_.op(opcode::multiply, before, running(-1));
  }

  builder& b_;
  const activity& active_;
  const replacements& values_;
  list<contribution> found_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
