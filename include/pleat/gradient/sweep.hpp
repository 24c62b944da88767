// Carries an adjoint down one expression, to the reads and params in it.
#pragma once

#include "../analysis/value_bounds.hpp"
#include "folds.hpp"
#include "sibling_sums.hpp"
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
  struct owed_reduction {
    node_id id;
    node_id adjoint;
  };

  constexpr node_id value_of(node_id id) const { return values_[id] == none ? id : values_[id]; }

  constexpr void pass_down(table<node_id> roots, table<node_id> seeds, const loop_list& scope) {
    node_map<int> places;
    const node_list order = active_nodes(b_.p, b_.nodes_under(make_sequence(b_.p.nodes, roots)), active_, places);
    node_list adjoints(order.size(), no_node);
    for (int i = 0; i < roots.count; ++i)
      if (const int place = places[roots[i]]; place != none) adjoints[place] = b_.plus(adjoints[place], seeds[i]);
    const int first = found_.size();
    list<owed_reduction> reductions;
    for (int place = order.size() - 1; place >= 0; --place) {
      if (adjoints[place] == none) continue;
      const node n = b_[order[place]];
      node known = n;
      for (int i = 0; i < n.count; ++i) known.in[i] = value_of(n.in[i]);
      // They are met from right to left, and kept from left to right.
      if (n.op == opcode::read || n.op == opcode::param)
        found_.insert(first, {quantity_at(n), operands_of(known), adjoints[place], scope});
      else if (is_fold(n))
        pass_through_fold(n, adjoints[place], places, adjoints);
      else if (n.op == opcode::reduce)
        reductions.push({order[place], adjoints[place]});
      else
        pass_to_operands(order[place], known, adjoints[place], places, adjoints);
    }
    while (!reductions.empty()) pass_into(take_siblings(reductions), scope);
  }

  // Takes the first of `all`, and the sums that can share its range.
  constexpr list<owed_reduction> take_siblings(list<owed_reduction>& all) {
    list<owed_reduction> group;
    list<owed_reduction> others;
    for (const owed_reduction each : all) {
      const bool joins = group.empty() || (can_share_range(b_, group[0].id, each.id) && !has_stand_ins(each.id));
      (joins ? group : others).push(each);
    }
    all = others;
    return group;
  }

  // Renaming its variable would lose those.
  constexpr bool has_stand_ins(node_id reduction) {
    const list<node_id> walked = b_.nodes_under(b_[reduction].in[1]);
    for (const node_id id : walked)
      if (values_[id] != none) return true;
    return false;
  }

  // The slope of `root` in each of `leaves`, or none. Only arithmetic lies between them.
  constexpr node_list slopes_in(node_id root, const node_list& leaves) {
    const auto is_above = [&](node_id id, const node& n) { return is_arithmetic(n) && !leaves.contains(id); };
    node_map<int> places;
    node_list order;
    const list<node_id> walked = traversal{}(b_.p.nodes, root, is_above);
    for (const node_id id : walked) {
      bool is_active = leaves.contains(id);
      for (int i = 0; i < b_[id].count && is_arithmetic(b_[id]); ++i)
        is_active = is_active || places[b_[id].in[i]] != none;
      if (is_active) places.set(id, order.push(id));
    }
    node_list adjoints(order.size(), no_node);
    if (places[root] != none) adjoints[places[root]] = make_number(b_.p.nodes, b_[root].type, 1);
    for (int place = order.size() - 1; place >= 0; --place)
      if (!leaves.contains(order[place]) && adjoints[place] != none)
        pass_to_operands(order[place], node(b_[order[place]]), adjoints[place], places, adjoints);

    node_list slopes;
    for (const node_id leaf : leaves) slopes.push(places[leaf] == none ? no_node : adjoints[places[leaf]]);
    return slopes;
  }

  static constexpr bool is_arithmetic(const node& n) {
    return is_float(n.type) && (is_elementwise(n.op) || n.op == opcode::cast || n.op == opcode::rounded) &&
           n.op != opcode::detach;
  }

  // `known` is the node `id`, with the values of its operands.
  constexpr void pass_to_operands(node_id id, const node& known, node_id adjoint, const node_map<int>& places,
                                  node_list& adjoints) {
    for (int i = 0; i < known.count; ++i)
      if (const int to = places[b_[id].in[i]]; to != none)
        adjoints[to] = b_.plus(adjoints[to], share_of(known, value_of(id), i, adjoint));
  }

  // The derivatives of a fold's results. They are in the order of its floats, and for each, of its sources.
  struct fold_slopes {
    node_id term = no_node;
    element type = element::f32;  // Only those of this type are there.
    node_list sources = {};
    list<int> floats = {};  // Their numbers in the state.
    node_list slopes = {};
  };

  // Runs the fold again, with the derivative of each float in each source as more of its state.
  constexpr fold_slopes slopes_of_fold(const node& result, const node_list& sources) {
    fold f = copy_of_fold(b_, result);
    fold_slopes found{result.in[1], result.type, sources};
    node_list leaves = sources;
    for (int i = 0; i < f.state.size(); ++i)
      if (is_float(b_[f.state[i]].type)) {
        found.floats.push(i);
        leaves.push(f.state[i]);
      }
    const int first = f.state.size();
    for (const int i : found.floats)
      for (const node_id source : sources) {
        const node number = b_[f.state[i]];
        add_to_state(b_, f, make_number(b_.p.nodes, number.type, number.in[1] == source ? 1 : 0));
      }
    for (const int i : found.floats) {
      const element type = b_[f.state[i]].type;
      const node_list slopes = slopes_in(f.next[i], leaves);
      for (int k = 0; k < sources.size(); ++k) {
        node_id total = slopes[k] == none ? no_node : make_cast(b_.p.nodes, type, slopes[k]);
        for (int other = 0; other < found.floats.size(); ++other)
          if (const node_id slope = slopes[sources.size() + other]; slope != none)
            total = b_.plus(total, through_state(slope, f.state[first + other * sources.size() + k], type));
        f.next.push(total == none ? b_.zero(type) : total);
      }
    }
    const node_list results = make_fold(b_.p.nodes, f);
    for (int i = first; i < results.size(); ++i) found.slopes.push(results[i]);
    found.slopes = set_apart_together(b_, "the slopes of a loop in ", found.slopes, result.type);
    return found;
  }

  // A 0 on either side counts as one, whatever the other is.
  constexpr node_id through_state(node_id slope, node_id so_far, element type) {
    const node_id share = times(so_far, slope);
    if (share == none) return no_node;
    const node_id counts = b_.is_constant(slope) ? no_node : b_.op(opcode::not_equal, slope, b_.zero(b_[slope].type));
    return make_cast(b_.p.nodes, type, b_.masked(counts, share));
  }

  constexpr void pass_through_fold(const node& result, node_id adjoint, const node_map<int>& places,
                                   node_list& adjoints) {
    int at = 0;
    while (at < folds_.size() && (folds_[at].term != result.in[1] || folds_[at].type != result.type)) ++at;
    if (at == folds_.size()) {
      const node_list sources = carried_sources(b_, result, active_);
      if (sources.empty() || value_of(result.in[1]) != result.in[1])
        return refuse_stage(
            b_.p, b_.subject, "has a repeat_while that is inside another, or in a sum whose ends vary, or reads the ",
            "stage that it updates, and so has no gradient; make it a stage of its own, or detach() it");
      folds_.push(slopes_of_fold(result, sources));
    }
    const fold_slopes& known = folds_[at];
    const int first = known.floats.find(result.which_number()) * known.sources.size();
    for (int k = 0; k < known.sources.size(); ++k) {
      node_id& total = adjoints[places[known.sources[k]]];
      const node_id share = times(adjoint, known.slopes[first + k]);
      if (share != none) total = b_.plus(total, make_cast(b_.p.nodes, b_[known.sources[k]].type, share));
    }
  }

  constexpr node_id share_of(const node& n, node_id y, int operand, node_id adjoint) {
    if (n.op == opcode::cast || n.op == opcode::rounded) {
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
      if (n.op == opcode::reduce || n.op == opcode::between) return false;
      extremes operands[3] = {};
      for (int i = 0; i < n.count; ++i) operands[i] = values[order.find(n.in[i])];
      const extremes value = n.op == opcode::constant ? exactly(n.type, n.value())
                             : n.count == 0           ? any_value(n.type)
                                                      : bounds_of(interval_op_for(b_.p.nodes, n), operands);
      values.push(n.type == element::i32 && !value.finite() ? limits_of(n.type) : value);
    }
    return values.back().finite() && !values.back().nan;
  }

  // All of `group` run over the range of the first.
  constexpr void pass_into(const list<owed_reduction>& group, loop_list scope) {
    const loop_variable range = b_.loop_of(b_[group[0].id].in[0]);
    node_list terms;
    node_list adjoints;
    for (const owed_reduction each : group) {
      terms.push(term_in_range_of(b_, group[0].id, each.id));
      adjoints.push(adjoint_of_term(each.id, range, with_own_variable(each.adjoint, range)));
    }
    scope.insert(0, range);
    pass_down(terms, adjoints, scope);
  }

  constexpr node_id adjoint_of_term(node_id reduction, const loop_variable& range, node_id adjoint) {
    const node n = b_[reduction];
    if (n.combiner() == opcode::add) return adjoint;
    if (n.combiner() == opcode::multiply) return times(adjoint, product_of_others(range, value_of(n.in[1])));
    const node_id winner = first_with(range, value_of(n.in[1]), with_own_variable(value_of(reduction), range));
    return b_.masked(b_.op(opcode::equal, range.id, winner), adjoint);
  }

  // For what is about to be used inside a loop, and may hold a whole reduction over the same variable.
  constexpr node_id with_own_variable(node_id root, const loop_variable& range) {
    if (!b_.nodes_under(root).contains(range.id)) return root;
    return b_.replaced(root, {range.id}, {b_.new_variable(variable_kind::reduced, range.over, range.id)});
  }

  constexpr node_id first_with(const loop_variable& range, node_id term, node_id value) {
    const node_id place = b_.select(b_.op(opcode::equal, term, value), range.id, b_.integer(INT_MAX));
    return b_.set_apart("the place of an extreme in ", b_.reduced(opcode::min, {range}, place));
  }

  // Where no stage can hold running products, the others are multiplied afresh for each term.
  constexpr node_id product_without(const loop_variable& range, node_id term) {
    const node_id other = b_.new_variable(variable_kind::reduced, range.over);
    const node_id one = make_number(b_.p.nodes, b_[term].type, 1);
    const node_id factor =
        b_.select(b_.op(opcode::equal, other, range.id), one, b_.replaced(term, {range.id}, {other}));
    return make_reduce(b_.p.nodes, opcode::multiply, other, factor);
  }

  // From the running products before and after each term, since dividing would fail at a 0.
  constexpr node_id product_of_others(const loop_variable& range, node_id term) {
    if (!b_.can_stand_alone(term)) return product_without(range, term);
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
  list<fold_slopes> folds_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
