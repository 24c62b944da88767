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
      if (each.consumer == stage_) fused_producers_.push(each.stage);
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
      if (p_.nodes[id].op != opcode::reduce || !can_be_lifted(id) || !is_worth_lifting(id)) continue;
      const node& n = p_.nodes[id];
      if (chosen.contains(n.in[1]) && p_.nodes[n.in[1]].combiner() == n.combiner()) chosen.erase(chosen.find(n.in[1]));
      chosen.push(id);
    }
    if (chosen.empty()) return false;

    // The definition gives up the directives that it can no longer follow, once another has taken them.
    taken_ = list<bool>(directives_.size(), false);
    replacements replaced;
    for (const node_id id : chosen) {
      if (replaced[id] != none) continue;
      const node_id current = substitute(p_.nodes, walk_(p_.nodes, id), replaced);
      const bool is_whole_stage = deps_.is_plain && p_.stages[stage_].definitions.size() == 1 && id == p_.value_of(d_);
      if (is_whole_stage && !is_shared(chain_at(p_, current))) return lift_in_place(current);
      const list<node_id> siblings = siblings_of(id, chosen, replaced);
      list<reduction_chain> chains;
      for (const node_id each : siblings)
        chains.push(chain_at(p_, substitute(p_.nodes, walk_(p_.nodes, each), replaced)));
      const list<node_id> reads = lift_to_helper(chains);
      for (int i = 0; i < reads.size(); ++i) replaced.set(siblings[i], reads[i]);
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

  constexpr bool can_be_lifted(node_id reduction) {
    if (!is_fold(p_.nodes[reduction]) && can_stand_alone(p_.nodes, reduction)) return true;
    const variable_id range = reduced_variable(p_.nodes, p_.nodes[reduction]);
    if (named_.contains(p_.variables[range].handle))
      refuse_stage(p_, stage_, "schedules ", variable_name(p_, range), ", whose loop must stay inside an expression; ",
                   "schedule the stage's axes instead");
    return false;
  }

  // Unasked, only if a range is long: and several points share the reduction, or the range runs along rows and no axis
  // does, or the axes are too few to fill the machine, or ranks could share it.
  constexpr bool is_worth_lifting(node_id reduction) {
    const reduction_chain chain = chain_at(p_, reduction);
    list<node_id> reads;
    bool reads_itself = false;
    bool is_named = false;
    bool is_long = false;
    bool is_long_row = false;
    const list<node_id> walked = walk_(p_.nodes, chain.term);
    for (const node_id id : walked) {
      if (p_.nodes[id].op != opcode::read) continue;
      reads.push(id);
      reads_itself = reads_itself || p_.nodes[id].stage() == stage_;
    }
    const bool has_few_axes = deps_.variables.size() <= (p_.target.is_gpu ? 1 : 0) || has_few_points() ||
                              (p_.target.has_ranks && !is_window(reads, chain));
    for (const variable_id r : chain.ranges) {
      is_named = is_named || named_.contains(p_.variables[r].handle);
      if (!is_long_range(p_, r)) continue;
      is_long = true;
      const bool has_fixed_ends = !is_one_step(p_.nodes, p_.variables[r].end);
      is_long_row = is_long_row || (has_fixed_ends && (has_few_axes || runs_along_rows(p_, reads, r)));
    }
    if (is_named && reads_itself)
      refuse_stage(p_, stage_, "schedules a reduction that reads the stage itself; write that reduction as an update");
    if (reads_itself || is_named) return !reads_itself;
    if (is_long && is_shared(chain, is_in_a_loop(reduction))) return true;
    return is_left_open_ && is_long_row && ordinal_of(p_, d_) == 0 && free_in(chain).size() <= deps_.variables.size() &&
           (has_few_axes || !suits_lanes(deps_.variables[0].id, reads_along(p_.nodes, reads, chain.ranges)));
  }

  // Whether some index moves both with the ranges and with the point being computed.
  constexpr bool is_window(const list<node_id>& reads, const reduction_chain& chain) const {
    list<node_id> indices;
    for (const node_id id : reads)
      for (int d = 0; d < p_.nodes[id].count; ++d) indices.include(p_.nodes[id].in[d]);
    const list<node_id> along_ranges = reads_along(p_.nodes, indices, chain.ranges);
    return !reads_along(p_.nodes, along_ranges, own_variables()).empty();
  }

  // Whether lanes had better run along this axis than along the ranges, with which these reads move. Elements of
  // several numbers that all lanes share are broadcast, where lanes along a range would have to take them apart.
  constexpr bool suits_lanes(variable_id axis, const list<node_id>& reads) const {
    if (runs_along_rows(p_, reads, axis)) return true;
    if (!reads_along(p_.nodes, reads, {axis}).empty()) return false;
    for (const node_id id : reads)
      if (p_.stages[p_.nodes[id].stage()].value_count > 1) return true;
    return false;
  }

  constexpr bool is_in_a_loop(node_id reduction) {
    for (const node_id id : deps_.nodes)
      if (p_.nodes[id].op == opcode::reduce && walk_(p_.nodes, p_.nodes[id].in[1]).contains(reduction)) return true;
    return false;
  }

  // Whether several points or the steps of a loop share it, and no directive needs it to stay where it is.
  constexpr bool is_shared(const reduction_chain& chain, bool is_in_a_loop = false) {
    for (const directive& each : directives_)
      for (const variable_id name : handles_of(chain.ranges))
        if (each.names.contains(name)) return false;
    const list<variable_id> free = free_in(chain);
    for (const variable_id v : free)
      if (deps_.position_of(v) == none) return false;
    return (is_in_a_loop || free.size() < deps_.variables.size()) && !needs_fused_producer(chain.term);
  }

  constexpr bool needs_fused_producer(node_id term) {
    list<node_id> roots{term};
    for (int i = 0; i < roots.size() && !fused_producers_.empty(); ++i) {
      const list<node_id> walked = walk_(p_.nodes, roots[i]);
      for (const node_id id : walked) {
        if (p_.nodes[id].op != opcode::read) continue;
        if (fused_producers_.contains(p_.nodes[id].stage())) return true;
        for (const definition_id d : p_.stages[p_.nodes[id].stage()].definitions) roots.include(p_.definitions[d].root);
      }
    }
    return false;
  }

  constexpr list<variable_id> free_in(const reduction_chain& chain) {
    list<variable_id> used;
    list<variable_id> bound = chain.ranges;
    list<variable_id> free;
    const list<node_id> walked = walk_(p_.nodes, chain.term);
    for (const node_id id : walked) {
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

  constexpr list<stage_id> stages_under(node_id root) {
    const list<node_id> order = walk_(p_.nodes, root);
    list<stage_id> all;
    for (const node_id id : order)
      if (p_.nodes[id].op == opcode::read) all.include(p_.nodes[id].stage());
    return all;
  }

  // Whether two reductions can be values of one stage, and would share work there.
  constexpr bool are_siblings(node_id a, node_id b) {
    const reduction_chain own = chain_at(p_, a);
    const reduction_chain other = chain_at(p_, b);
    if (own.combine != other.combine || p_.nodes[a].type != p_.nodes[b].type) return false;
    if (handles_of(own.ranges) != handles_of(other.ranges) || free_in(own) != free_in(other)) return false;
    for (int i = 0; i < own.ranges.size(); ++i) {
      const variable_info& mine = p_.variables[own.ranges[i]];
      const variable_info& theirs = p_.variables[other.ranges[i]];
      if (mine.begin != theirs.begin || mine.end != theirs.end || is_one_step(p_.nodes, mine.end)) return false;
    }
    const list<stage_id> read = stages_under(a);
    for (const stage_id stage : stages_under(b))
      if (read.contains(stage)) return true;
    return false;
  }

  // `first`, and those of `chosen` that can be lifted with it, since they hold none that is still to be lifted.
  constexpr list<node_id> siblings_of(node_id first, const list<node_id>& chosen, const replacements& lifted) {
    constexpr int most_siblings = 16;
    list<node_id> all{first};
    for (int i = chosen.find(first) + 1; i < chosen.size() && all.size() < most_siblings; ++i) {
      bool is_ready = lifted[chosen[i]] == none && are_siblings(first, chosen[i]);
      const list<node_id> walked = walk_(p_.nodes, p_.nodes[chosen[i]].in[1]);
      for (const node_id inner : walked)
        is_ready =
            is_ready && !(p_.nodes[inner].op == opcode::reduce && chosen.contains(inner) && lifted[inner] == none);
      if (is_ready) all.push(chosen[i]);
    }
    return all;
  }

  // Adds `target = combine(target, term)` for each chain, with their ranges made free.
  constexpr void add_update(const list<node_id>& targets, const list<reduction_chain>& chains, replacements& renamed) {
    list<node_id> ranges;
    for (const variable_id r : chains[0].ranges) ranges.push(make_copy_of(p_, r, variable_kind::range));
    list<assignment> all;
    for (const reduction_chain& chain : chains) {
      for (int i = 0; i < ranges.size(); ++i) renamed.set(make_variable(p_.nodes, chain.ranges[i]), ranges[i]);
      const node_id target = targets[all.size()];
      all.push(
          {target, make(p_.nodes, chain.combine, target, substitute(p_.nodes, walk_(p_.nodes, chain.term), renamed))});
    }
    add_definition(p_, make_assignments(p_.nodes, all, ranges));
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
    list<reduction_chain> chains;
    chains.push(chain);
    add_update({target}, chains, renamed);
    list<variable_id> loops = own_variables();
    loops.append(chain.ranges);
    drop_own_directives();
    hand_over(stage_, 1, handles_of(loops), true);
    return true;
  }

  // Returns a read for each.
  constexpr list<node_id> lift_to_helper(const list<reduction_chain>& chains) {
    const reduction_chain& chain = chains[0];
    const list<variable_id> free = free_in(chain);
    if (free.size() > max_rank) {
      refuse_stage(p_, stage_, "schedules a reduction inside more than ", max_rank,
                   " loops; make it a stage of its own");
      return {};
    }
    const bool stands_apart = is_left_open_ || is_shared(chain, true);
    const stage_info& owner = p_.stages[stage_];
    const stage_id helper = add_stage(p_, {owner.label, stage_kind::helper, p_.nodes[chain.term].type, free.size(),
                                           owner.file, owner.line, stands_apart ? no_stage : owner.owner});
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
    add_first_definition(p_, helper, axes, list<node_id>(chains.size(), start_of(chain)));
    add_update(make_reads(p_, helper, axes), chains, renamed);
    if (!stands_apart) hand_over(helper, 1, names, false);
    return make_reads(p_, helper, indices);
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
  list<stage_id> fused_producers_;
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
      if (!p.stages[stage].external.exists) changed = reduction_lifter(p, d, deps[d]).run() || changed;
  return changed;
}

}  // namespace pleat::detail
