// Turns reductions inside expressions into updates, where their ranges need loops that a schedule can reach.
#pragma once

#include "../analysis/order.hpp"
#include "loops.hpp"
#include "patterns.hpp"

namespace pleat::detail {

constexpr int step_of(const program& p, int d) { return p.stages[p.definitions[d].stage].definitions.find(d); }

constexpr bool shapes_definition(const program& p, const directive& each, int d) {
  return shapes_loops(each.kind) && each.stage == p.definitions[d].stage && each.step == step_of(p, d);
}

constexpr bool is_plain_unroll(const directive& d) { return d.kind == directive_kind::unroll && !d.has_factor; }

// Nested reductions of one kind, as sum(r, s, e) makes.
struct reduction_chain {
  opcode combine;
  list<int> ranges;  // Innermost first.
  node_id term;
};

constexpr reduction_chain chain_at(const program& p, node_id id) {
  reduction_chain chain{static_cast<opcode>(p.nodes[id].extra), {}, id};
  while (p.nodes[chain.term].op == opcode::reduce && p.nodes[chain.term].extra == p.nodes[id].extra &&
         chain.ranges.size() < max_variables - max_rank) {
    chain.ranges.insert(0, p.nodes[p.nodes[chain.term].in[0]].index());
    chain.term = p.nodes[chain.term].in[1];
  }
  return chain;
}

class reduction_lifter {
 public:
  constexpr reduction_lifter(program& p, int d, const definition_facts& facts)
      : p_(p), d_(d), stage_(p.definitions[d].stage), facts_(facts) {
    for (const directive& each : p.directives) {
      if (shapes_definition(p, each, d)) directives_.push(each);
      is_left_open_ = is_left_open_ && !shapes_definition(p, each, d) && each.consumer != stage_ &&
                      !(each.stage == stage_ && each.kind == directive_kind::compute_inline);
      if ((shapes_definition(p, each, d) && !is_plain_unroll(each)) || each.consumer == stage_)
        named_.append(each.names);
    }
    for (const free_variable v : facts.variables)
      while (named_.contains(p.variables[v.id].handle)) named_.erase(named_.find(p.variables[v.id].handle));
  }

  // Returns whether anything changed.
  constexpr bool run() {
    list<node_id> chosen;
    for (const node_id id : facts_.nodes) {
      if (p_.nodes[id].op != opcode::reduce || !is_worth_lifting(chain_at(p_, id))) continue;
      const node& n = p_.nodes[id];
      if (chosen.contains(n.in[1]) && p_.nodes[n.in[1]].extra == n.extra) chosen.erase(chosen.find(n.in[1]));
      chosen.push(id);
    }
    if (chosen.empty()) return false;

    // The definition gives up the directives that it can no longer follow, once another has taken them.
    taken_ = list<bool>(directives_.size(), false);
    node_map replaced;
    for (const node_id id : chosen) {
      const node_id current = substitute(p_.nodes, walk_(p_.nodes, id), replaced);
      if (id == p_.value_of(d_) && p_.stages[stage_].definitions.size() == 1) return lift_in_place(current);
      replaced.set(id, lift_to_helper(current));
    }
    p_.definitions[d_].root = substitute(p_.nodes, facts_.nodes, replaced);
    const int step = step_of(p_, d_);
    drop_own_directives();
    hand_over(stage_, step, handles_of(own_variables()), true);
    return true;
  }

 private:
  constexpr list<int> own_variables() const {
    list<int> ids;
    for (const free_variable v : facts_.variables) ids.push(v.id);
    return ids;
  }

  constexpr list<int> handles_of(const list<int>& variables) const {
    list<int> handles;
    for (const int v : variables) handles.push(p_.variables[v].handle);
    return handles;
  }

  constexpr bool has_few_points() const {
    cell points = 1;
    int bounds = 0;
    for (const directive& each : p_.directives)
      if (each.kind == directive_kind::bound && each.stage == stage_ && points <= max_few_points)
        points *= each.end - each.factor, ++bounds;
    return bounds == p_.stages[stage_].rank && points <= max_few_points;
  }

  // Unasked, only if a long range runs along rows and no axis does, or the axes are too few to fill the machine.
  constexpr bool is_worth_lifting(const reduction_chain& chain) {
    const bool has_few_axes = facts_.variables.size() <= (p_.target.is_gpu ? 1 : 0) || has_few_points();
    list<node_id> reads;
    bool reads_itself = false, is_named = false, is_long_row = false;
    for (const node_id id : walk_(p_.nodes, chain.term)) {
      if (p_.nodes[id].op != opcode::read) continue;
      reads.push(id);
      reads_itself = reads_itself || p_.nodes[id].payload == stage_;
    }
    for (const int r : chain.ranges) {
      is_named = is_named || named_.contains(p_.variables[r].handle);
      is_long_row = is_long_row || (is_long_range(p_, r) && (has_few_axes || runs_along_rows(p_, reads, r)));
    }
    if (is_named && reads_itself)
      refuse_stage(p_, stage_, "schedules a reduction that reads the stage itself; write that reduction as an update");
    if (reads_itself || is_named) return !reads_itself;
    return is_left_open_ && is_long_row && step_of(p_, d_) == 0 && free_in(chain).size() <= facts_.variables.size() &&
           (has_few_axes || !runs_along_rows(p_, reads, facts_.variables[0].id));
  }

  constexpr list<int> free_in(const reduction_chain& chain) {
    list<int> used, bound = chain.ranges, free;
    for (const node_id id : walk_(p_.nodes, chain.term)) {
      const node& n = p_.nodes[id];
      if (n.op == opcode::variable) used.push(n.index());
      if (n.op == opcode::reduce) bound.push(p_.nodes[n.in[0]].index());
    }
    for (const free_variable v : facts_.variables)
      if (used.contains(v.id)) free.push(v.id);
    for (const int v : used)
      if (!bound.contains(v)) free.include(v);
    return free;
  }

  // Adds `target = combine(target, term)`, with the chain's ranges made free.
  constexpr void add_update(node_id target, const reduction_chain& chain, node_map& renamed) {
    for (const int r : chain.ranges) renamed.set(make_variable(p_.nodes, r), make_copy_of(p_, r, variable_kind::range));
    const node_id term = substitute(p_.nodes, walk_(p_.nodes, chain.term), renamed);
    add_definition(p_, target, make(p_.nodes, chain.combine, target, term));
    // A range that the term ignores must still be looped over.
    node assign = p_.nodes[p_.definitions.back().root];
    for (const int r : chain.ranges) assign.in[assign.count++] = renamed[make_variable(p_.nodes, r)];
    p_.definitions.back().root = p_.nodes.intern(assign);
  }

  constexpr node_id start_of(const reduction_chain& chain) {
    const element type = p_.nodes[chain.term].type;
    return make_constant(p_.nodes, type, identity_of(chain.combine, type));
  }

  constexpr bool lift_in_place(node_id reduction) {
    const reduction_chain chain = chain_at(p_, reduction);
    const node_id target = p_.nodes[p_.definitions[d_].root].in[0];
    p_.definitions[d_].root = make_assign(p_.nodes, target, start_of(chain));
    node_map renamed;
    add_update(target, chain, renamed);
    list<int> loops = own_variables();
    loops.append(chain.ranges);
    drop_own_directives();
    hand_over(stage_, 1, handles_of(loops), true);
    return true;
  }

  constexpr node_id lift_to_helper(node_id reduction) {
    const reduction_chain chain = chain_at(p_, reduction);
    const list<int> free = free_in(chain);
    if (free.size() > max_rank) {
      refuse_stage(p_, stage_, "schedules a reduction inside more than ", max_rank,
                   " loops; make it a stage of its own");
      return reduction;
    }
    const stage_info& owner = p_.stages[stage_];
    const int helper = add_stage(p_, {owner.label, stage_kind::helper, p_.nodes[reduction].type, free.size(),
                                      owner.file, owner.line, is_left_open_ ? none : owner.owner});
    p_.stages[helper].takes_empty_inputs = p_.stages[stage_].takes_empty_inputs;
    list<int> names = handles_of(chain.ranges);
    list<node_id> axes, indices;
    node_map renamed;
    for (const int v : free) {
      indices.push(make_variable(p_.nodes, v));
      axes.push(renamed.set(indices.back(), make_copy_of(p_, v, variable_kind::axis)));
      if (names.contains(p_.variables[v].handle)) p_.variables.back().handle = p_.variables.size() - 1;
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
  constexpr void hand_over(int stage, int step, list<int> names, bool is_last) {
    for (int i = 0; i < directives_.size(); ++i) {
      directive d = directives_[i];
      d.stage = stage, d.step = step;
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
  int d_;
  int stage_;
  const definition_facts& facts_;
  list<directive> directives_;
  list<bool> taken_;
  list<int> named_;    // Loops that directives ask for and the definition lacks.
  list<int> offered_;  // Loops that some helper has.
  bool is_left_open_ = true;
  traversal walk_;
};

// Returns whether the graph changed.
constexpr bool lift_reductions(program& p, const survey& facts) {
  bool has_reductions = false, changed = false;
  for (const variable_info& v : p.variables) has_reductions = has_reductions || v.kind == variable_kind::reduced;
  if (!has_reductions) return false;
  list<int> roots = p.outputs;
  roots.append(p.probes);
  for (const int stage : order_from(p, facts, roots))
    for (const int d : list<int>(p.stages[stage].definitions))
      changed = reduction_lifter(p, d, facts[d]).run() || changed;
  return changed;
}

}  // namespace pleat::detail
