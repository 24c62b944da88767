// Copies stages into the form that is differentiated. A copy can be evaluated anywhere, since it reads inputs only
// through edges; so an adjoint needs no bounds, only to be 0 where it does not count.
#pragma once

#include "../analysis/index_sources.hpp"
#include "builder.hpp"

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
// A reduction is the whole of a stage, unless it reads the stage that it updates. Edges are written out.
class forward_copy {
 public:
  // `varies` says which stages depend on what is wanted; the others are left in one piece. Edges that are `kept` stay.
  constexpr forward_copy(builder& b, const dependence_table& deps, const list<stage_id>& order,
                         const per_stage<bool>& varies, const per_stage<bool>& kept)
      : b_(b),
        p_(b.p),
        deps_(deps),
        varies_(varies),
        kept_(kept),
        copies_(b.p.stages.size(), no_stage),
        edge_bodies_(b.p.stages.size(), no_node) {
    if (p_.target.has_fma) feeds_index_ = nodes_that_feed_indices(p_, deps, order);
    for (const stage_id stage : order) add(stage);
  }

  list<stage_id> made;  // Producers first.

  constexpr stage_id operator[](stage_id original) const { return copies_[original]; }

  // For a stage that has no copy, or that is to be read in place of one.
  constexpr void substitute_for(stage_id original, stage_id stage) { copies_[original] = stage; }

  constexpr void add(stage_id original) {
    if (copies_[original] != none) return;
    const stage_info info = p_.stages[original];
    if (info.kind == stage_kind::input) return substitute_for(original, original);
    b_.subject = original;
    splits_ = varies_[original];
    const node_list axes = b_.axes_of(original);
    node_list first;
    for (const assignment& each : rewrite(info.definitions[0], no_stage)) first.push(each.value);
    if (info.kind == stage_kind::edge && !kept_[original]) {
      edge_bodies_[original] = first[0];
      return;
    }
    stage_id current = start_stage(axes, first);
    bool only_adds = true;
    for (int ordinal = 1; ordinal < info.definitions.size(); ++ordinal) {
      const definition_id d = info.definitions[ordinal];
      const bool adds = deps_[d].combine == opcode::add;
      if (!splits_ || !is_float(info.type) || (adds && only_adds)) {
        add_update(d, current, current);
      } else if (info.value_count > 1) {
        refuse_stage(p_, original,
                     "has several values, and an update that does more than add to them, which has no gradient");
      } else if (!needs_order(deps_[d]) && covers_everything(d)) {
        const assignment only = rewrite(d, current)[0];
        current = start_stage(operands_of(b_[only.target]), {only.value});
        only_adds = true;
      } else {
        const stage_id earlier = current;
        current = start_stage(axes, {b_.read(earlier, axes)});
        add_update(d, current, adds || needs_order(deps_[d]) ? current : earlier);
        only_adds = adds;
      }
    }
    copies_[original] = current;
  }

 private:
  constexpr bool covers_everything(definition_id d) const { return deps_[d].axis_count() == p_.target_of(d).count; }

  constexpr stage_id start_stage(const node_list& axes, const node_list& values) {
    return note_made(b_.new_stage("recomputed ", axes, values));
  }

  constexpr stage_id note_made(stage_id stage) {
    p_.stages[stage].holds = forward_values::recomputed;
    return made[made.push(stage)];
  }

  constexpr void add_update(definition_id d, stage_id stage, stage_id self) {
    updated_ = stage;
    list<assignment> all = rewrite(d, self);
    updated_ = no_stage;
    // What was set apart for it comes first.
    made.erase(made.find(stage));
    made.push(stage);
    for (assignment& each : all) each.target = moved_to(stage, b_[each.target]);
    // Any range that only an assign node names is dropped. So far, those have one step.
    add_definition(p_, make_assignments(p_.nodes, all));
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
    for (const node_id id : deps_[d].nodes) {
      node n = p_.nodes[id];
      if (n.is_uniform() || n.op == opcode::variable || n.op == opcode::assign || n.op == opcode::sequence) continue;
      for (int i = 0; i < n.count; ++i)
        n.in[i] = is_sum(n) && is_sum(p_.nodes[n.in[i]]) ? values_[n.in[i]] : operand(n.in[i]);
      if (n.op == opcode::read && n.stage() == own)
        values_.set(id, is_first ? id : moved_to(self, n));
      else if (n.op == opcode::read)
        values_.set(id, read_of_copy(n));
      else
        values_.set(id, must_stay_unfused(id) ? make_pinned(p_.nodes, n) : remake(p_.nodes, n));
    }
    list<assignment> all = p_.assignments_of(d);
    const node value = p_.nodes[all[0].value];
    const bool is_one_reduction = is_first && deps_[d].is_plain && value.op == opcode::reduce &&
                                  (p_.stages[own].definitions.size() == 1 || is_sum(value)) &&
                                  p_.stages[own].kind != stage_kind::edge;
    for (assignment& each : all) {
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
    if (p_.nodes[id].op != opcode::reduce || !splits_) return value;
    if (set_apart_[id] != none) return set_apart_[id];
    if (updated_ != none)
      for (const node_id inner : b_.nodes_under(value))
        if (p_.nodes[inner].op == opcode::read && p_.nodes[inner].stage() == updated_) return set_apart_.set(id, value);
    const node_id read = b_.set_apart("a reduction in ", value);
    note_made(p_.nodes[read].stage());
    return set_apart_.set(id, read);
  }

  constexpr node_id read_of_copy(const node& read) {
    const stage_id source = read.stage();
    node_list indices = operands_of(read);
    if (p_.stages[source].kind == stage_kind::input)
      for (int d = 0; d < read.count; ++d) indices[d] = within_input(indices[d], b_.shape_of(source, d));
    if (edge_bodies_[source] == none) return b_.read(copies_[source], indices, read.which_value());
    return b_.replaced(edge_bodies_[source], b_.axes_of(source), indices);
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
  const per_stage<bool>& kept_;
  per_stage<stage_id> copies_;
  per_node<bool> feeds_index_;
  per_stage<node_id> edge_bodies_;
  replacements values_;
  replacements set_apart_;
  stage_id updated_ = no_stage;
  bool splits_ = false;
};

}  // namespace pleat::detail
