// Copies stages into the form that is differentiated. A copy can be evaluated anywhere, since it reads inputs only
// through edges; so an adjoint needs no bounds, only to be 0 where it does not count.
#pragma once

#include "../analysis/index_sources.hpp"
#include "../analysis/iterations.hpp"
#include "../ir/iteration.hpp"
#include "folds.hpp"
#include "padded_inputs.hpp"
#include "sibling_sums.hpp"
#include "stacked_values.hpp"

namespace pleat::detail {

// Whether the order of an update's assignments may matter.
constexpr bool needs_order(const dependences& deps) {
  if (!deps.is_plain) return true;
  for (const free_variable v : deps.variables)
    if (!v.independent) return true;
  return false;
}

// Each stage that comes out has one of three forms:
//   a first definition, and perhaps updates that only add to it;
//   f = earlier, then one update that needs no order, overwrites a part, and does not read f;
//   f = earlier, then one update that needs its order.
// Only the first form may have several values.
// A reduction is the whole of a value of a stage, unless it reads the stage that it updates. Edges are written out.
class forward_copy {
 public:
  // `varies` says which stages are made from what is `wanted`, or from what depends on that; the others are left in one
  // piece. Edges that are `kept` stay.
  constexpr forward_copy(builder& b, const dependence_table& deps, const list<stage_id>& order,
                         const per_stage<bool>& varies, const activity& wanted, const per_stage<bool>& kept)
      : b_(b),
        p_(b.p),
        deps_(deps),
        varies_(varies),
        wanted_(wanted),
        query_(b.p.queries.size()),
        kept_(kept),
        iterations_(b.p.iterations.size(), none),
        copies_(b.p.stages.size(), no_stage),
        edge_bodies_(b.p.stages.size(), no_node) {
    if (p_.target.has_fma) feeds_index_ = nodes_that_feed_indices(p_, deps, order);
    add_all(order);
  }

  list<stage_id> made;  // Producers first.

  constexpr stage_id operator[](stage_id original) const { return copies_[original]; }

  // For a stage that has no copy, or that is to be read in place of one.
  constexpr void substitute_for(stage_id original, stage_id stage) { copies_[original] = stage; }

  // The stages of an iteration only give its values, and are not split.
  constexpr void add_all(const list<stage_id>& order, int within = none) {
    per_stage<int> innermost(p_.stages.size(), none);
    if (!iterations_.empty()) innermost = innermost_iterations(p_, deps_, order);
    for (const stage_id stage : order) add(stage, innermost[stage] == within, within);
  }

  // Copies one round of an iteration again, to be differentiated. It begins with `past`, and `query` will find where
  // its copies are needed. They stand for the originals until they are forgotten.
  constexpr void add_round(const list<stage_id>& members, int iteration, stage_id past, int query) {
    for (const stage_id stage : members) copies_[stage] = no_stage;
    copies_[p_.iterations[iteration].state] = past;
    query_ = query;
    add_all(members, iteration);
  }

  constexpr per_stage<stage_id> remembered() const { return copies_; }
  constexpr void forget_since(const per_stage<stage_id>& earlier) { copies_ = earlier; }

  constexpr void add(stage_id original, bool may_split, int within) {
    if (copies_[original] != none) return;
    const stage_info info = p_.stages[original];
    if (info.kind == stage_kind::input) return substitute_for(original, original);
    b_.subject = original;
    splits_ = varies_[original] && may_split;
    const node_list axes = b_.axes_of(original);
    if (info.role == iteration_role::state && p_.iterations[info.iteration].next == none)
      return substitute_for(original, copy_of_open_state(original, axes));
    node_list first;
    for (const assignment& each : rewrite(info.definitions[0], no_stage)) first.push(each.value);
    if (info.kind == stage_kind::edge && !kept_[original]) {
      edge_bodies_[original] = make_sequence(p_.nodes, first);
      return;
    }
    if (splits_) first = with_padded_inputs(axes, first);
    stage_id current = start_stage(axes, first);
    copies_[original] = current;
    if (info.role != iteration_role::nothing) {
      if (info.iteration != within) give_role_like(info, current);
      return;
    }
    bool only_adds = true;
    for (int ordinal = 1; ordinal < info.definitions.size(); ++ordinal) {
      const definition_id d = info.definitions[ordinal];
      const bool adds = deps_[d].only_adds();
      if (!splits_ || !info.has_floats() || (adds && only_adds)) {
        add_update(d, current, current);
      } else if (replaces_everywhere(d)) {
        current = after_replacing(d, current);
        only_adds = true;
      } else if (info.value_count > 1) {
        current = after_steps_on_values(d, current);
        only_adds = true;
      } else {
        const stage_id earlier = current;
        current = start_stage(axes, {b_.read(earlier, axes)});
        add_update(d, current, adds || needs_order(deps_[d]) ? current : earlier);
        only_adds = adds;
      }
    }
    p_.stages[current].external = info.external;
    copies_[original] = current;
  }

 private:
  // Inside the function that is iterated, the state is given, as an input is.
  constexpr stage_id copy_of_open_state(stage_id state, const node_list& axes) {
    node_list at = axes;
    for (int d = 0; d < axes.size() && p_.stages[state].region_like != none; ++d) {
      const ends shape = b_.shape_of(p_.stages[state].region_like, d);
      at[d] = b_.op(opcode::edge_clamp, axes[d], shape.begin, shape.end);
    }
    return start_stage(axes, make_reads(p_, state, at));
  }

  constexpr void give_role_like(const stage_info& original, stage_id copy) {
    if (original.role == iteration_role::state)
      iterations_[original.iteration] = open_iteration(p_, p_.iterations[original.iteration].count, copy);
    else if (original.role == iteration_role::next)
      close_iteration(p_, iterations_[original.iteration], copy);
    else
      refuse(
          p_,
          "the gradient of iterate() is differentiated again, which pleat cannot do; write the rounds as a C++ loop");
  }

  // Whether the update has one step for each element.
  constexpr bool replaces_everywhere(definition_id d) const {
    for (const assignment& each : p_.assignments_of(d))
      if (each.adds || each.condition != none) return false;
    const int axes = deps_[d].axis_count();
    return axes == p_.target_of(d).count && axes == deps_[d].variables.size() && !deps_[d].targets_may_meet;
  }

  constexpr stage_id after_replacing(definition_id d, stage_id before) {
    const list<assignment> all = rewrite(d, before);
    const node_list axes = operands_of(b_[all[0].target]);
    node_list values = make_reads(p_, before, axes);
    for (const assignment& each : all) values[b_[each.target].which_value()] = each.value;
    return start_stage(axes, values);
  }

  constexpr stage_id after_steps_on_values(definition_id d, stage_id before) {
    const node_list axes = b_.axes_of(before);
    const stacked_values stacked = start_stacked(axes, make_reads(p_, before, axes));
    updated_ = before;
    const list<assignment> all = rewrite(d, before);
    updated_ = no_stage;
    stacked_values seen = stacked;
    if (!needs_order(deps_[d])) seen.stage = b_[p_.value_of(p_.stages[stacked.stage].definitions[0])].stage();
    replacements moved;
    const node_list order = b_.nodes_under(make_assignments(p_.nodes, all));
    for (const node_id id : order) {
      node n = b_[id];
      const bool has_changed = take_operands(n, moved);
      if (n.op == opcode::read && n.stage() == before)
        moved.set(id, seen.read(operands_of(n), n.which_value()));
      else if (has_changed && !is_statement(p_.nodes, n))
        moved.set(id, remake(p_.nodes, n));
    }
    const auto now = [&](node_id id) { return id == none || moved[id] == none ? id : moved[id]; };
    list<assignment> steps;
    for (const assignment& each : all) {
      node target = b_[each.target];
      take_operands(target, moved);
      const assignment change{no_node, now(each.value), now(each.condition), each.adds};
      stacked.add_assignments(operands_of(target), target.which_value(), change, steps);
    }
    finish_update(stacked.stage, make_assignments(p_.nodes, steps));
    return start_stage(axes, stacked.read_all(axes));
  }

  // It has the third form, once it has its update.
  constexpr stacked_values start_stacked(node_list axes, const node_list& values) {
    stacked_values stacked(b_, values);
    axes.push(b_.new_variable(variable_kind::axis));
    const stage_id earlier = start_stage(axes, {stacked.chosen_by(axes.back(), values)});
    stacked.stage = start_stage(axes, {b_.read(earlier, axes)});
    return stacked;
  }

  // What was set apart for it comes first.
  constexpr void finish_update(stage_id stage, node_id root) {
    made.erase(made.find(stage));
    made.push(stage);
    add_definition(p_, root);
  }

  constexpr stage_id start_stage(const node_list& axes, const node_list& values) {
    return note_made(b_.new_stage("recomputed ", axes, values));
  }

  constexpr node_list with_padded_inputs(const node_list& axes, const node_list& values) {
    input_padder padder(b_, axes);
    node_list padded = padder.run(values);
    for (const stage_id stage : padder.made) note_made(stage);
    return padded;
  }

  constexpr stage_id note_made(stage_id stage) {
    p_.stages[stage].holds = forward_values::recomputed;
    p_.stages[stage].is_wanted = p_.stages[b_.subject].is_wanted;
    return made[made.push(stage)];
  }

  constexpr void add_update(definition_id d, stage_id stage, stage_id self) {
    updated_ = stage;
    list<assignment> all = rewrite(d, self);
    updated_ = no_stage;
    for (assignment& each : all) each.target = moved_to(stage, b_[each.target]);
    finish_update(stage, make_assignments(p_.nodes, all));
  }

  constexpr node_id moved_to(stage_id stage, const node& read) {
    return b_.read(stage, operands_of(read), read.which_value());
  }

  // Reads of the definition's own stage go to `self`.
  constexpr list<assignment> rewrite(definition_id d, stage_id self) {
    const stage_id own = p_.definitions[d].stage;
    const bool is_first = self == none;
    values_.forget_all();
    set_apart_.forget_all();
    levels_ = nesting_levels(p_, deps_[d].nodes);
    const node_list order = levels_.in_order();
    for (const node_id id : order) {
      node n = p_.nodes[id];
      if (n.is_uniform() || n.op == opcode::variable || is_statement(p_.nodes, n)) continue;
      for (int i = 0; i < n.count; ++i)
        n.in[i] = is_sum(n) && is_sum(p_.nodes[n.in[i]]) ? values_[n.in[i]] : operand(n.in[i]);
      if (n.op == opcode::read && n.stage() == own)
        values_.set(id, is_first ? id : moved_to(self, n));
      else if (n.op == opcode::read)
        values_.set(id, read_of_copy(n));
      else if (is_fold(n) && is_float(n.type) && splits_ && needs_steps(id, remake(p_.nodes, n)))
        values_.set(id, result_of_steps(n));
      else
        values_.set(id, must_stay_unfused(id) ? make_pinned(p_.nodes, n) : remake(p_.nodes, n));
    }
    list<assignment> all = p_.assignments_of(d);
    for (assignment& each : all) {
      const node value = p_.nodes[each.value];
      const bool is_alone = deps_[d].is_plain && p_.stages[own].definitions.size() == 1;
      const bool is_one_reduction = is_first && value.op == opcode::reduce && (is_alone || is_sum(value)) &&
                                    p_.stages[own].kind != stage_kind::edge;
      each.target = values_[each.target];
      each.value = is_one_reduction ? values_[each.value] : operand(each.value);
      if (each.condition != none) each.condition = operand(each.condition);
    }
    return all;
  }

  // It could end up in a definition without the index that it feeds, and must still round as that does.
  constexpr bool must_stay_unfused(node_id id) const {
    const node& n = p_.nodes[id];
    return id < feeds_index_.size() && feeds_index_[id] && is_float(n.type) &&
           (adds_or_subtracts(n.op) || n.op == opcode::lerp);
  }

  constexpr node_id operand(node_id id) {
    const node_id value = values_[id] == none ? id : values_[id];
    if (p_.nodes[id].op != opcode::reduce || p_.nodes[value].op != opcode::reduce || !splits_) return value;
    if (set_apart_[id] != none) return set_apart_[id];
    if (!can_be_set_apart(value)) return set_apart_.set(id, value);
    if (is_fold(p_.nodes[value])) return set_apart_fold(id, value);
    return set_apart_with_siblings(id, value);
  }

  constexpr node_id set_apart_with_siblings(node_id id, node_id value) {
    node_list originals{id};
    node_list values{value};
    for (const node_id other : levels_.peers_of(id)) {
      const node_id copy = values_[other];
      if (other == id || copy == none || set_apart_[other] != none || values.size() == max_sibling_sums) continue;
      if (!belong_in_one_stage(b_, value, copy) || !can_be_set_apart(copy)) continue;
      originals.push(other);
      values.push(copy);
    }
    const node_list reads = set_apart_together(b_, "a reduction in ", values, b_[value].type);
    for (int i = 0; i < reads.size(); ++i) set_apart_.set(originals[i], reads[i]);
    note_made(b_[reads[0]].stage());
    return reads[0];
  }

  // Its results share a stage, as far as their sizes allow.
  constexpr node_id set_apart_fold(node_id id, node_id value) {
    const node result = b_[value];
    const node_list originals = make_fold(p_.nodes, fold_at(p_.nodes, b_[id]));
    const node_list reads =
        set_apart_together(b_, "a loop in ", make_fold(p_.nodes, fold_at(p_.nodes, result)), result.type);
    for (int i = 0; i < reads.size(); ++i)
      if (reads[i] != none) set_apart_.set(originals[i], reads[i]);
    note_made(b_[set_apart_[id]].stage());
    return set_apart_[id];
  }

  constexpr bool can_be_set_apart(node_id value) {
    if (updated_ != none) {
      const list<node_id> walked = b_.nodes_under(value);
      for (const node_id inner : walked)
        if (p_.nodes[inner].op == opcode::read && p_.nodes[inner].stage() == updated_) return false;
    }
    return b_.can_stand_alone(value);
  }

  // Whether a derivative may pass through a fold that cannot carry it along, and a stage can take its steps.
  constexpr bool needs_steps(node_id original, node_id copy) {
    node_map<int> marks;
    active_nodes(p_, b_.nodes_under(original), wanted_, marks);
    if (marks[original] == none || !can_be_set_apart(copy)) return false;
    activity copied = wanted_;
    copied.stages.grow_to(p_.stages.size(), true);
    for (stage_id stage{}; stage < copies_.size(); ++stage)
      if (copies_[stage] != none) copied.stages[copies_[stage]] = wanted_.stages[stage];
    return carried_sources(b_, node(b_[copy]), copied).empty();
  }

  // A fold, as a stage that holds its state and an update that takes its steps.
  constexpr node_id result_of_steps(const node& result) {
    int at = 0;
    while (at < folds_.size() && folds_[at].term != result.in[1]) ++at;
    if (at == folds_.size()) folds_.push({result.in[1], steps_of(result)});
    return folds_[at].last[result.which_number()];
  }

  // Returns reads of the last state.
  constexpr node_list steps_of(const node& result) {
    fold f = fold_at(p_.nodes, result);
    const node_list variables = b_.in_order_of_reads(remake(p_.nodes, result));
    const node_list axes = b_.new_axes(variables);
    node_list first;
    for (const node_id number : f.state) first.push(b_.replaced(b_[number].in[1], variables, axes));
    const stacked_values stacked = start_stacked(axes, first);

    node_list from = variables;
    node_list to = axes;
    from.append(f.state);
    to.append(stacked.read_all(axes));
    const node_list betweens = betweens_of(p_.nodes, b_.nodes_under(f.condition), f.range);
    const node_id limit = betweens.empty() ? b_.loop_of(f.range).over.end : fixed_limit(b_[betweens[0]].in[2]);
    const stage_id counter = most_steps(result, variables, stacked.stage);
    const ends all{b_.integer(0), b_.op(opcode::min, limit, make_measured(p_.nodes, counter))};
    const node_id step = b_.new_variable(variable_kind::range, all, f.range);
    for (const node_id id : betweens) {
      from.push(id);
      to.push(step);
    }
    f = fold_at(p_.nodes, {opcode::reduce, result.type, 2, {step, b_.replaced(result.in[1], from, to)}, 0, 0, 0});

    // That is so at every step, but reading the counter has it computed first.
    f.condition = b_.both(f.condition, b_.op(opcode::less, step, b_.read(counter, {})));
    list<assignment> steps;
    for (int i = 0; i < f.next.size(); ++i)
      stacked.add_assignments(axes, i, {.value = b_.select(f.condition, f.next[i], f.state[i])}, steps);
    finish_update(stacked.stage, make_assignments(p_.nodes, steps, {&step, 1}));
    return stacked.read_all(variables);
  }

  // A stage of rank 0 with the most steps that the fold takes at any point where `stage` is needed.
  constexpr stage_id most_steps(const node& result, const node_list& variables, stage_id stage) {
    loop_list points;
    for (const node_id v : variables) points.push({v, b_.queried(query_, stage, points.size()), false});
    const node_id most = b_.reduced(opcode::max, points, steps_taken_by(b_, result));
    const stage_id counter = b_.new_stage("the most steps of a loop in ", {}, b_.op(opcode::max, most, b_.integer(0)));
    p_.directives.push({directive_kind::compute_root, counter});
    return counter;
  }

  // The most steps that any point may take.
  constexpr node_id fixed_limit(node_id limit) {
    const node n = b_[limit];
    for (int i = n.op == opcode::clamp ? 2 : 0; i < n.count && (n.op == opcode::min || n.op == opcode::clamp); ++i)
      if (b_[n.in[i]].is_uniform()) return n.in[i];
    refuse_stage(p_, b_.subject, "has a repeat_while whose limit varies, so its gradient cannot count the steps; ",
                 "write the limit as min(limit, most), where `most` is a constant or a param");
    return b_.integer(0);
  }

  constexpr node_id read_of_copy(const node& read) {
    const stage_id source = read.stage();
    node_list indices = operands_of(read);
    if (p_.stages[source].kind == stage_kind::input)
      for (int d = 0; d < read.count; ++d) indices[d] = within_input(indices[d], b_.shape_of(source, d));
    if (edge_bodies_[source] == none) return b_.read(copies_[source], indices, read.which_value());
    return b_.replaced(item_of(p_.nodes, edge_bodies_[source], read.which_value()), b_.axes_of(source), indices);
  }

  constexpr node_id within_input(node_id index, ends shape) {
    const node n = p_.nodes[index];
    if (is_clamping_edge(n.op) && ends{n.in[1], n.in[2]} == shape) return index;
    return b_.kept_inside(index, shape);
  }

  builder& b_;
  program& p_;
  const dependence_table& deps_;
  const per_stage<bool>& varies_;
  const activity& wanted_;
  int query_;  // The next, which finds where the copies are needed.
  const per_stage<bool>& kept_;
  list<int> iterations_;  // The latest copy of each.
  struct stepped_fold {
    node_id term = no_node;
    node_list last = {};
  };
  list<stepped_fold> folds_;
  per_stage<stage_id> copies_;
  per_node<bool> feeds_index_;
  per_stage<node_id> edge_bodies_;
  replacements values_;
  replacements set_apart_;
  nesting_levels levels_;  // Of the definition that is being rewritten.
  stage_id updated_ = no_stage;
  bool splits_ = false;
};

}  // namespace pleat::detail
