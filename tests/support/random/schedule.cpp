#include "schedule.hpp"

#include <pleat/analysis/order.hpp>

namespace support {
namespace {

using namespace pleat::detail;

class random_schedule {
 public:
  random_schedule(program& p, choices& pick)
      : p_(p), pick_(pick), deps_(analyze_dependences(p)), loops_(p.stages.size(), {}), readers_(p.stages.size(), {}) {
    const list<stage_id> order = realization_order(p, deps_);
    for (int i = order.size() - 1; i >= 0; --i) {
      const stage_id stage = order[i];
      if (p.stages[stage].kind == stage_kind::input || is_scheduled(stage)) continue;
      if (p.outputs.contains(stage)) share_loop(stage);
      const bool is_stored = p.outputs.contains(stage) || place(stage);
      for (int ordinal = 0; ordinal < p.stages[stage].definitions.size(); ++ordinal) {
        const definition_id d = p.stages[stage].definitions[ordinal];
        const list<variable_id> names = shape_loops(stage, ordinal, deps_[d], is_stored);
        for (const stage_id producer : producers_of(p, deps_[d])) {
          if (is_stored)
            readers_[producer].include(stage);
          else
            readers_[producer].append(readers_[stage]);
        }
        if (ordinal == 0 || (p.target.is_gpu && pick.one_in(2))) loops_[stage] = names;
      }
    }
  }

 private:
  directive& note(directive_kind kind, stage_id stage, int ordinal, const list<variable_id>& names, int64 factor = 0) {
    return p_.directives[p_.directives.push({kind, stage, ordinal, names, factor != 0, factor})];
  }

  // By differentiation.
  bool is_scheduled(stage_id stage) const {
    for (const directive& d : p_.directives)
      if (d.stage == stage && d.kind != directive_kind::bound) return true;
    return false;
  }

  variable_id name_of(variable_id variable) const { return p_.variables[variable].handle; }
  int position_of(const dependences& deps, variable_id name) const {
    for (int v = 0; v < deps.variables.size(); ++v)
      if (name_of(deps.variables[v].id) == name) return v;
    return none;
  }

  variable_id new_name() { return add_variable(p_, {joined("v", p_.variables.size())}); }

  void share_loop(stage_id output) {
    for (const stage_id other : p_.outputs) {
      const bool are_alike = p_.stages[other].rank == p_.stages[output].rank &&
                             p_.stages[other].definitions.size() + p_.stages[output].definitions.size() == 2;
      if (!are_alike || loops_[other].empty() || !readers_[output].empty() || !pick_.one_in(2)) continue;
      note(directive_kind::compute_with, output, 0, {pick_.among(loops_[other])}).consumer = other;
      return;
    }
  }

  // Returns whether it is now certain to be stored.
  bool place(stage_id stage) {
    const int where = p_.stages[stage].kind == stage_kind::edge && !pick_.one_in(4) ? 0 : pick_.below(8);
    const bool has_updates = p_.stages[stage].definitions.size() > 1;
    if (where == 1 && !has_updates) note(directive_kind::compute_inline, stage, 0, {});
    if (where < 2) return has_updates;

    stage_id consumer = readers_[stage].empty() ? no_stage : readers_[stage][0];
    if (consumer != none && pick_.one_in(4) && !readers_[consumer].empty()) consumer = readers_[consumer][0];
    if (where == 2 || consumer == none || loops_[consumer].empty()) {
      note(directive_kind::compute_root, stage, 0, {});
    } else {
      const int level = pick_.below(loops_[consumer].size());
      note(directive_kind::compute_at, stage, 0, {loops_[consumer][level]}).consumer = consumer;
      fused_producers_.push(stage);
      if (where >= 6) note(directive_kind::store_root, stage, 0, {});
      if (where == 5)
        note(directive_kind::store_at, stage, 0,
             {loops_[consumer][level + pick_.below(loops_[consumer].size() - level)]})
            .consumer = consumer;
    }
    list<variable_id> axes;
    for (const free_variable v : deps_[p_.stages[stage].definitions[0]].variables)
      axes.insert(pick_.below(axes.size() + 1), name_of(v.id));
    if (!axes.empty() && pick_.one_in(6)) note(directive_kind::reorder_storage, stage, 0, axes);
    if (!axes.empty() && where >= 5 && pick_.one_in(8))
      note(directive_kind::fold_storage, stage, 0, {axes[0]}, pick_.among({8, 5, 64}));
    return true;
  }

  void unroll_one_of(stage_id stage, int ordinal, const list<variable_id>& names) {
    const variable_id name = pick_.among(names);
    note(directive_kind::unroll, stage, ordinal, {name}, pick_.among({2, 3, 4, 2, 2, 0}));
  }

  // Returns the names of the loops, innermost first.
  list<variable_id> shape_loops(stage_id stage, int ordinal, const dependences& deps, bool is_stored) {
    list<variable_id> names;
    for (const free_variable v : deps.variables)
      if (v.dimension == none) names.push(name_of(v.id));
    for (const free_variable v : deps.variables)
      if (v.dimension != none) names.push(name_of(v.id));
    if (!is_stored || pick_.one_in(4)) return names;
    for (const node_id id : deps.nodes)
      if (p_.nodes[id].op == opcode::reduce && pick_.one_in(2)) {
        const variable_id range = name_of(reduced_variable(p_.nodes, p_.nodes[id]));
        const directive_kind kind =
            pick_.among({directive_kind::unroll, directive_kind::vectorize, directive_kind::parallel});
        note(kind, stage, ordinal, {range}, pick_.among({0, 2, 4}));
      }

    const bool has_two_ranges = names.size() > 1 && deps.variables.size() - deps.axis_count() > 1;
    if (has_two_ranges && pick_.one_in(3)) {
      note(directive_kind::reorder, stage, ordinal, {names[1], names[0]});
      std::swap(names[0], names[1]);
    }

    const int most_changes = p_.target.is_gpu && !pick_.one_in(3) ? 0 : 3;
    for (int count = names.empty() ? 0 : pick_.below(most_changes + 1); count > 0; --count) {
      const int at = pick_.below(names.size()), other = pick_.below(names.size()), kind = pick_.below(4);
      if (kind < 2) {
        const variable_id outer = pick_.one_in(2) ? names[at] : new_name(), inner = new_name();
        note(directive_kind::split, stage, ordinal, {names[at], outer, inner}, pick_.among({2, 4, 3, 8, 1, 16, 5}));
        names[at] = outer;
        names.insert(at, inner);
      } else if (at != other && kind == 2) {
        note(directive_kind::reorder, stage, ordinal, {names[greater(at, other)], names[lesser(at, other)]});
        std::swap(names[at], names[other]);
      } else if (at != other) {
        const variable_id fused = new_name();
        note(directive_kind::fuse, stage, ordinal, {names[at], names[other], fused});
        names[at] = fused;
        names.erase(other);
      }
    }
    if (names.empty()) return names;
    if (p_.target.is_gpu && !pick_.one_in(8)) return give_to_threads(stage, ordinal, deps, names);
    if (!pick_.one_in(3)) {
      const variable_id name = pick_.one_in(4) ? pick_.among(names) : names[0];
      note(directive_kind::vectorize, stage, ordinal, {name}, pick_.among({4, 0, 2, 8, 3}));
    }
    if (pick_.one_in(3)) unroll_one_of(stage, ordinal, names);
    for (int count = pick_.among({0, 1, 0, 2}); count > 0; --count) {
      const variable_id name = pick_.one_in(3) ? pick_.among(names) : names[greater(names.size() - count, 0)];
      note(directive_kind::parallel, stage, ordinal, {name}, pick_.among({2, 0, 3}));
      if (count == 1 && pick_.one_in(6)) note(directive_kind::grain, stage, ordinal, {name}, pick_.among({16, 100, 1}));
    }
    return names;
  }

  // Cells, then tiles of some of the loops. A range has threads only where that has a chance of being allowed.
  list<variable_id> give_to_threads(stage_id stage, int ordinal, const dependences& deps,
                                    const list<variable_id>& names) {
    list<variable_id> tiled, inner;
    for (const variable_id name : names) {
      const int v = position_of(deps, name);
      const bool is_free = v == none || deps.variables[v].independent;
      if (tiled.size() < 3 && (is_free ? !pick_.one_in(6) : deps.combine != opcode::assign && pick_.one_in(2)))
        tiled.push(name);
    }
    if (!tiled.empty() && pick_.one_in(2))
      note(directive_kind::vectorize, stage, ordinal, {tiled[0]}, pick_.among({4, 2, 0, 8, 3}));
    if (pick_.one_in(3)) unroll_one_of(stage, ordinal, names);
    if (tiled.size() > 1 && pick_.one_in(8)) std::swap(tiled[0], tiled[1]);

    list<variable_id> order;
    for (const variable_id name : names)
      if (!tiled.contains(name)) (pick_.one_in(3) ? inner : order).push(name);
    list<variable_id> outer = order;
    const bool is_fused_producer = fused_producers_.contains(stage);
    for (const variable_id name : tiled) {
      const variable_id thread = is_fused_producer && pick_.one_in(2) ? name : new_name();
      if (thread != name)
        note(directive_kind::split, stage, ordinal, {name, name, thread},
             pick_.among({4, 2, 3, 8, 1, name == tiled[0] ? 64 : 2}));
      if (!pick_.one_in(10)) note(directive_kind::gpu_threads, stage, ordinal, {thread});
      if (!is_fused_producer) note(directive_kind::gpu_blocks, stage, ordinal, {name});
      inner.push(thread);
    }
    // Ranges that are not tiled keep their order, and one may be cut to give a block steps to take.
    order.clear();
    for (const variable_id name : names)
      if (const int v = position_of(deps, name); v != none && !deps.variables[v].independent && !tiled.contains(name)) {
        (inner.contains(name) ? inner : outer).erase((inner.contains(name) ? inner : outer).find(name));
        order.push(name);
      }
    if (!order.empty() && pick_.one_in(2)) {
      inner.push(order.back());
      note(directive_kind::split, stage, ordinal, {inner.back(), inner.back(), order.back() = new_name()},
           pick_.among({2, 4}));
    }
    order.append(inner);
    for (const variable_id name : tiled) order.include(name);
    order.append(outer);
    note(directive_kind::reorder, stage, ordinal, order);
    return order;
  }

  program& p_;
  choices& pick_;
  dependence_table deps_;
  list<stage_id> fused_producers_;
  per_stage<list<variable_id>> loops_;
  per_stage<list<stage_id>> readers_;  // Stored stages that read each stage, perhaps through inlined ones.
};

}  // namespace

void add_random_schedule(program& p, choices& pick) { const random_schedule made(p, pick); }

}  // namespace support
