// Turns a fold along rows, such as an argmin, into an update, so that its steps can be regrouped.
#pragma once

#include "../analysis/order.hpp"
#include "../analysis/patterns.hpp"
#include "../schedule/loops.hpp"
#include "carried_state.hpp"

namespace pleat::detail {

inline constexpr int max_regrouped_rank = max_rank - 3;  // Lanes, pieces and values take a dimension each.

// Whether a range had better fill the lanes than any of the variables that name the `points`.
constexpr bool suits_lanes(const program& p, const list<node_id>& reads, variable_id range,
                           const list<node_id>& points) {
  const list<node_id> moving = reads_along(p.nodes, reads, {range});
  if (!is_long_range(p, range) || is_one_step(p.nodes, p.variables[range].end)) return false;
  for (const node_id point : points)
    if (runs_along_rows(p, moving, p.nodes[point].variable())) return false;
  return points.empty() ? !moving.empty() : runs_along_rows(p, moving, range);
}

// Whether no directive concerns the definition's loops.
constexpr bool is_left_open(const program& p, definition_id d) {
  const stage_id stage = p.definitions[d].stage;
  for (const directive& each : p.directives) {
    const bool inlines = each.stage == stage && each.kind == directive_kind::compute_inline;
    if (inlines || shapes_definition(p, each, d) || each.consumer == stage) return false;
  }
  return true;
}

class fold_lifter {
 public:
  constexpr fold_lifter(program& p, definition_id d) : p_(p), d_(d), stage_(p.definitions[d].stage) {}

  // `order` is the definition's. Returns whether anything changed.
  constexpr bool run(const list<node_id>& order) {
    bool has_changed = false;
    replacements replaced;
    for (const node_id id : order)
      if (is_fold(p_.nodes[id]) && replaced[id] == none && is_left_open(p_, d_))
        has_changed = try_lifting(id, replaced) || has_changed;
    if (has_changed) p_.definitions[d_].root = substitute(p_.nodes, order, replaced);
    return has_changed;
  }

 private:
  // If it is lifted, all of the fold's results are `replaced`.
  constexpr bool try_lifting(node_id id, replacements& replaced) {
    const node_id current = substitute(p_.nodes, walk_(p_.nodes, id), replaced);
    const list<node_id> points = free_variables_in(p_.nodes, current, walk_);
    if (!is_worth_lifting(current, points)) return false;
    const list<node_id> results = make_fold(p_.nodes, fold_at(p_.nodes, p_.nodes[id]));
    const list<node_id> reads = lift(fold_at(p_.nodes, p_.nodes[current]), points);
    for (int i = 0; i < results.size(); ++i) replaced.set(results[i], reads[i]);
    return true;
  }

  constexpr bool is_worth_lifting(node_id id, const list<node_id>& points) {
    const node result = p_.nodes[id];
    if (may_end_early(p_.nodes, result) || !can_stand_alone(p_.nodes, id) || points.size() > max_regrouped_rank)
      return false;
    list<node_id> reads;
    const list<node_id> walked = walk_(p_.nodes, id);
    for (const node_id inner : walked) {
      if (p_.nodes[inner].op != opcode::read) continue;
      if (p_.nodes[inner].stage() == stage_) return false;
      reads.push(inner);
    }
    return suits_lanes(p_, reads, reduced_variable(p_.nodes, result), points);
  }

  // Returns reads of the last state.
  constexpr list<node_id> lift(const fold& f, const list<node_id>& points) {
    replacements renamed;
    const auto moved = [&](node_id id) { return substitute(p_.nodes, walk_(p_.nodes, id), renamed); };
    list<node_id> axes;
    for (const node_id point : points)
      axes.push(renamed.set(point, make_copy_of(p_, p_.nodes[point].variable(), variable_kind::axis)));
    list<node_id> first;
    for (const node_id number : f.state) first.push(moved(p_.nodes[number].in[1]));
    const carried_state state(p_, stage_, axes, first);

    const node_id range = renamed.set(f.range, make_copy_of(p_, p_.nodes[f.range].variable(), variable_kind::range));
    const list<node_id> old = state.here();
    for (int i = 0; i < old.size(); ++i) renamed.set(f.state[i], old[i]);
    list<node_id> next;
    for (const node_id each : f.next) next.push(moved(each));
    state.update(next, {range});
    return state.at(points);
  }

  program& p_;
  definition_id d_;
  stage_id stage_;
  traversal walk_;
};

// Returns whether the graph changed.
constexpr bool lift_folds(program& p, const dependence_table& deps) {
  if (!p.has_folds) return false;
  bool has_changed = false;
  for (const stage_id stage : realization_order(p, deps)) {
    for (const definition_id d : list<definition_id>(p.stages[stage].definitions)) {
      fold_lifter lifter(p, d);
      has_changed = lifter.run(deps[d].nodes) || has_changed;
    }
  }
  return has_changed;
}

}  // namespace pleat::detail
