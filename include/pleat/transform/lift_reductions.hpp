// Turns reductions inside expressions into updates, where their ranges need loops that a schedule can reach.
#pragma once

#include "../analysis/order.hpp"
#include "../analysis/patterns.hpp"
#include "../schedule/loops.hpp"

namespace pleat::detail {

// Nested reductions of one kind, as sum(r, s, e) makes.
struct reduction_chain {
  opcode combine;
  list<variable_id> ranges;  // Innermost first.
  node_id term;
};

constexpr reduction_chain chain_at(const program& p, node_id id) {
  reduction_chain chain{p.nodes[id].combiner(), {}, id};
  while (p.nodes[chain.term].op == opcode::reduce && p.nodes[chain.term].combiner() == chain.combine &&
         chain.ranges.size() < max_variables - max_rank) {
    chain.ranges.insert(0, reduced_variable(p.nodes, p.nodes[chain.term]));
    chain.term = p.nodes[chain.term].in[1];
  }
  return chain;
}

// Lifts those of one definition, and hands each loop directive to whichever definition now has its loop.
class reduction_lifter {
 public:
  constexpr reduction_lifter(program& p, definition_id d, const dependences& deps)
      : p_(p), d_(d), stage_(p.definitions[d].stage), deps_(deps) {
    for (const directive& each : p.directives) {
      if (shapes_definition(p, each, d)) directives_.push(each);
      is_left_open_ = is_left_open_ && !shapes_definition(p, each, d) && each.consumer != stage_ &&
                      !(each.stage == stage_ && each.kind == directive_kind::compute_inline);
      if ((shapes_definition(p, each, d) && !is_plain_unroll(each)) || each.consumer == stage_)
        named_.append(each.names);
    }
    for (const free_variable v : deps.variables)
      while (named_.contains(p.variables[v.id].handle)) named_.erase(named_.find(p.variables[v.id].handle));
  }

  // Returns whether anything changed.
  constexpr bool run() {
    list<node_id> chosen;
    for (const node_id id : deps_.nodes) {
      if (p_.nodes[id].op != opcode::reduce || !is_worth_lifting(chain_at(p_, id))) continue;
      const node& n = p_.nodes[id];
      if (chosen.contains(n.in[1]) && p_.nodes[n.in[1]].combiner() == n.combiner()) chosen.erase(chosen.find(n.in[1]));
      chosen.push(id);
    }
    if (chosen.empty()) return false;

    // The definition gives up the directives that it can no longer follow, once another has taken them.
    taken_ = list<bool>(directives_.size(), false);
    replacements replaced;
    for (const node_id id : chosen) {
      const node_id current = substitute(p_.nodes, walk_(p_.nodes, id), replaced);
      const bool is_whole_stage = deps_.is_plain && p_.stages[stage_].definitions.size() == 1 && id == p_.value_of(d_);
      if (is_whole_stage) return lift_in_place(current);
      replaced.set(id, lift_to_helper(current));
    }
    p_.definitions[d_].root = substitute(p_.nodes, deps_.nodes, replaced);
    p_.stages[stage_].lifted = lifting::to_helpers;
    const int ordinal = ordinal_of(p_, d_);
    drop_own_directives();
    hand_over(stage_, ordinal, handles_of(own_variables()), true);
    return true;
  }

 private:
  constexpr list<variable_id> own_variables() const {
    list<variable_id> ids;
    for (const free_variable v : deps_.variables) ids.push(v.id);
    return ids;
  }

  constexpr list<variable_id> handles_of(const list<variable_id>& variables) const {
    list<variable_id> handles;
    for (const variable_id v : variables) handles.push(p_.variables[v].handle);
    return handles;
  }

  constexpr bool has_few_points() const {
    int64 points = 1;
    int bounds = 0;
    for (const directive& each : p_.directives)
      if (each.kind == directive_kind::bound && each.stage == stage_ && points <= max_few_points) {
        points *= each.end - each.factor;
        ++bounds;
      }
    return bounds == p_.stages[stage_].rank && points <= max_few_points;
  }

  // Unasked, only if a long range runs along rows and no axis does, or the axes are too few to fill the machine.
  constexpr bool is_worth_lifting(const reduction_chain& chain) {
    const bool has_few_axes = deps_.variables.size() <= (p_.target.is_gpu ? 1 : 0) || has_few_points();
    list<node_id> reads;
    bool reads_itself = false;
    bool is_named = false;
    bool is_long_row = false;
    for (const node_id id : walk_(p_.nodes, chain.term)) {
      if (p_.nodes[id].op != opcode::read) continue;
      reads.push(id);
      reads_itself = reads_itself || p_.nodes[id].stage() == stage_;
    }
    for (const variable_id r : chain.ranges) {
      is_named = is_named || named_.contains(p_.variables[r].handle);
      is_long_row = is_long_row || (is_long_range(p_, r) && (has_few_axes || runs_along_rows(p_, reads, r)));
    }
    if (is_named && reads_itself)
      refuse_stage(p_, stage_, "schedules a reduction that reads the stage itself; write that reduction as an update");
    if (reads_itself || is_named) return !reads_itself;
    return is_left_open_ && is_long_row && ordinal_of(p_, d_) == 0 && free_in(chain).size() <= deps_.variables.size() &&
           (has_few_axes || !runs_along_rows(p_, reads, deps_.variables[0].id));
  }

  constexpr list<variable_id> free_in(const reduction_chain& chain) {
    list<variable_id> used;
    list<variable_id> bound = chain.ranges;
    list<variable_id> free;
    for (const node_id id : walk_(p_.nodes, chain.term)) {
      const node& n = p_.nodes[id];
      if (n.op == opcode::variable) used.push(n.variable());
      if (n.op == opcode::reduce) bound.push(reduced_variable(p_.nodes, n));
    }
    for (const free_variable v : deps_.variables)
      if (used.contains(v.id)) free.push(v.id);
    for (const variable_id v : used)
      if (!bound.contains(v)) free.include(v);
    return free;
  }

  // Adds `target = combine(target, term)`, with the chain's ranges made free.
  constexpr void add_update(node_id target, const reduction_chain& chain, replacements& renamed) {
    list<node_id> ranges;
    for (const variable_id r : chain.ranges)
      ranges.push(renamed.set(make_variable(p_.nodes, r), make_copy_of(p_, r, variable_kind::range)));
    const node_id term = substitute(p_.nodes, walk_(p_.nodes, chain.term), renamed);
    add_definition(p_, make_assign(p_.nodes, {target, make(p_.nodes, chain.combine, target, term)}, ranges));
  }

  constexpr node_id start_of(const reduction_chain& chain) {
    const element type = p_.nodes[chain.term].type;
    return make_constant(p_.nodes, type, identity_of(chain.combine, type));
  }

  constexpr bool lift_in_place(node_id reduction) {
    const reduction_chain chain = chain_at(p_, reduction);
    const node_id target = p_.nodes[p_.definitions[d_].root].in[0];
    p_.definitions[d_].root = make_assign(p_.nodes, {target, start_of(chain)});
    p_.stages[stage_].lifted = lifting::in_place;
    replacements renamed;
    add_update(target, chain, renamed);
    list<variable_id> loops = own_variables();
    loops.append(chain.ranges);
    drop_own_directives();
    hand_over(stage_, 1, handles_of(loops), true);
    return true;
  }

  constexpr node_id lift_to_helper(node_id reduction) {
    const reduction_chain chain = chain_at(p_, reduction);
    const list<variable_id> free = free_in(chain);
    if (free.size() > max_rank) {
      refuse_stage(p_, stage_, "schedules a reduction inside more than ", max_rank,
                   " loops; make it a stage of its own");
      return reduction;
    }
    const stage_info& owner = p_.stages[stage_];
    const stage_id helper = add_stage(p_, {owner.label, stage_kind::helper, p_.nodes[reduction].type, free.size(),
                                           owner.file, owner.line, is_left_open_ ? no_stage : owner.owner});
    p_.stages[helper].takes_empty_inputs = p_.stages[stage_].takes_empty_inputs;
    list<variable_id> names = handles_of(chain.ranges);
    list<node_id> axes;
    list<node_id> indices;
    replacements renamed;
    for (const variable_id v : free) {
      indices.push(make_variable(p_.nodes, v));
      axes.push(renamed.set(indices.back(), make_copy_of(p_, v, variable_kind::axis)));
      if (names.contains(p_.variables[v].handle)) p_.variables.back().handle = p_.variables.last_id();
      names.push(p_.variables.back().handle);
    }
    add_definition(p_, make_read(p_, helper, axes), start_of(chain));
    add_update(make_read(p_, helper, axes), chain, renamed);
    hand_over(helper, 1, names, false);
    return make_read(p_, helper, indices);
  }

  constexpr void drop_own_directives() {
    for (int i = p_.directives.size() - 1; i >= 0; --i)
      if (shapes_definition(p_, p_.directives[i], d_)) p_.directives.erase(i);
  }

  // Gives a definition with loops called `names` the directives that it can follow. The last to be offered them also
  // takes those that none could, and will be refused for it.
  constexpr void hand_over(stage_id stage, int ordinal, list<variable_id> names, bool is_last) {
    for (int i = 0; i < directives_.size(); ++i) {
      directive d = directives_[i];
      d.stage = stage;
      d.ordinal = ordinal;
      if (d.kind == directive_kind::reorder) {
        for (int k = d.names.size() - 1; k >= 0; --k)
          if (!names.contains(d.names[k]) && (!is_last || offered_.contains(d.names[k]))) d.names.erase(k);
      } else if (names.contains(d.names[0]) && (d.kind != directive_kind::fuse || names.contains(d.names[1]))) {
        names.append(d.names);
        taken_[i] = true;
      } else if (!is_last || taken_[i]) {
        continue;
      }
      p_.directives.push(d);
    }
    offered_.append(names);
  }

  program& p_;
  definition_id d_;
  stage_id stage_;
  const dependences& deps_;
  list<directive> directives_;
  list<bool> taken_;
  list<variable_id> named_;    // Loops that directives ask for and the definition lacks.
  list<variable_id> offered_;  // Loops that some helper has.
  bool is_left_open_ = true;
  traversal walk_;
};

// Returns whether the graph changed.
constexpr bool lift_reductions(program& p, const dependence_table& deps) {
  bool has_reductions = false;
  bool changed = false;
  for (const variable_info& v : p.variables) has_reductions = has_reductions || v.kind == variable_kind::reduced;
  if (!has_reductions) return false;
  list<stage_id> roots = p.outputs;
  roots.append(p.queries);
  for (const stage_id stage : order_from(p, deps, roots))
    for (const definition_id d : list<definition_id>(p.stages[stage].definitions))
      changed = reduction_lifter(p, d, deps[d]).run() || changed;
  return changed;
}

}  // namespace pleat::detail
