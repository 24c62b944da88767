#include "schedule.hpp"

#include <pleat/analysis/order.hpp>

namespace support {
namespace {

using namespace pleat::detail;

class random_schedule {
 public:
  random_schedule(program& p, choices& pick)
      : p_(p), pick_(pick), facts_(survey_of(p)), loops_(p.stages.size(), {}), readers_(p.stages.size(), {}) {
    const list<int> order = realization_order(p, facts_);
    for (int i = order.size() - 1; i >= 0; --i) {
      const int stage = order[i];
      if (p.stages[stage].kind == stage_kind::input || is_scheduled(stage)) continue;
      if (p.outputs.contains(stage)) share_loop(stage);
      const bool is_stored = p.outputs.contains(stage) || place(stage);
      for (int step = 0; step < p.stages[stage].definitions.size(); ++step) {
        const int d = p.stages[stage].definitions[step];
        const list<int> names = shape_loops(stage, step, facts_[d], is_stored);
        for (const int producer : producers_of(p, facts_[d])) {
          if (is_stored)
            readers_[producer].include(stage);
          else
            readers_[producer].append(readers_[stage]);
        }
        if (step == 0 || (p.target.is_gpu && pick.one_in(2))) loops_[stage] = names;
      }
    }
  }

 private:
  directive& note(directive_kind kind, int stage, int step, const list<int>& names, cell factor = 0) {
    return p_.directives[p_.directives.push({kind, stage, step, names, factor != 0, factor})];
  }

  // By differentiation.
  bool is_scheduled(int stage) const {
    for (const directive& d : p_.directives)
      if (d.stage == stage && d.kind != directive_kind::bound) return true;
    return false;
  }

  int name_of(int variable) const { return p_.variables[variable].handle; }
  int position_of(const definition_facts& facts, int name) const {
    for (int v = 0; v < facts.variables.size(); ++v)
      if (name_of(facts.variables[v].id) == name) return v;
    return none;
  }

  int new_name() { return add_variable(p_, {joined("v", p_.variables.size())}); }

  void share_loop(int output) {
    for (const int other : p_.outputs) {
      const bool are_alike = p_.stages[other].rank == p_.stages[output].rank &&
                             p_.stages[other].definitions.size() + p_.stages[output].definitions.size() == 2;
      if (!are_alike || loops_[other].empty() || !readers_[output].empty() || !pick_.one_in(2)) continue;
      note(directive_kind::compute_with, output, 0, {pick_.among(loops_[other])}).consumer = other;
      return;
    }
  }

  // Returns whether it is now certain to be stored.
  bool place(int stage) {
    const int where = p_.stages[stage].kind == stage_kind::edge && !pick_.one_in(4) ? 0 : pick_.below(8);
    const bool has_updates = p_.stages[stage].definitions.size() > 1;
    if (where == 1 && !has_updates) note(directive_kind::compute_inline, stage, 0, {});
    if (where < 2) return has_updates;

    int host = readers_[stage].empty() ? none : readers_[stage][0];
    if (host != none && pick_.one_in(4) && !readers_[host].empty()) host = readers_[host][0];
    if (where == 2 || host == none || loops_[host].empty()) {
      note(directive_kind::compute_root, stage, 0, {});
    } else {
      const int level = pick_.below(loops_[host].size());
      note(directive_kind::compute_at, stage, 0, {loops_[host][level]}).consumer = host;
      guests_.push(stage);
      if (where >= 6) note(directive_kind::store_root, stage, 0, {});
      if (where == 5)
        note(directive_kind::store_at, stage, 0, {loops_[host][level + pick_.below(loops_[host].size() - level)]})
            .consumer = host;
    }
    list<int> axes;
    for (const free_variable v : facts_[p_.stages[stage].definitions[0]].variables)
      axes.insert(pick_.below(axes.size() + 1), name_of(v.id));
    if (!axes.empty() && pick_.one_in(6)) note(directive_kind::reorder_storage, stage, 0, axes);
    if (!axes.empty() && where >= 5 && pick_.one_in(8))
      note(directive_kind::fold_storage, stage, 0, {axes[0]}, pick_.among({8, 5, 64}));
    return true;
  }

  void unroll_one_of(int stage, int step, const list<int>& names) {
    const int name = pick_.among(names);
    note(directive_kind::unroll, stage, step, {name}, pick_.among({2, 3, 4, 2, 2, 0}));
  }

  // Returns the names of the loops, innermost first.
  list<int> shape_loops(int stage, int step, const definition_facts& facts, bool is_stored) {
    list<int> names;
    for (const free_variable v : facts.variables)
      if (v.dimension == none && !p_.variables[v.id].is_unrolled) names.push(name_of(v.id));
    for (const free_variable v : facts.variables)
      if (v.dimension != none && !p_.variables[v.id].is_unrolled) names.push(name_of(v.id));
    if (!is_stored || pick_.one_in(4)) return names;
    for (const node_id id : facts.nodes)
      if (p_.nodes[id].op == opcode::reduce && pick_.one_in(2)) {
        const int range = name_of(p_.nodes[p_.nodes[id].in[0]].index());
        const directive_kind kind =
            pick_.among({directive_kind::unroll, directive_kind::vectorize, directive_kind::parallel});
        note(kind, stage, step, {range}, pick_.among({0, 2, 4}));
      }

    const bool has_two_ranges = names.size() > 1 && facts.variables.size() - facts.axis_count() > 1;
    if (has_two_ranges && pick_.one_in(3)) {
      note(directive_kind::reorder, stage, step, {names[1], names[0]});
      std::swap(names[0], names[1]);
    }

    const int most_changes = p_.target.is_gpu && !pick_.one_in(3) ? 0 : 3;
    for (int count = names.empty() ? 0 : pick_.below(most_changes + 1); count > 0; --count) {
      const int at = pick_.below(names.size()), other = pick_.below(names.size()), kind = pick_.below(4);
      if (kind < 2) {
        const int outer = pick_.one_in(2) ? names[at] : new_name(), inner = new_name();
        note(directive_kind::split, stage, step, {names[at], outer, inner}, pick_.among({2, 4, 3, 8, 1, 16, 5}));
        names[at] = outer;
        names.insert(at, inner);
      } else if (at != other && kind == 2) {
        note(directive_kind::reorder, stage, step, {names[greater(at, other)], names[lesser(at, other)]});
        std::swap(names[at], names[other]);
      } else if (at != other) {
        const int fused = new_name();
        note(directive_kind::fuse, stage, step, {names[at], names[other], fused});
        names[at] = fused;
        names.erase(other);
      }
    }
    if (names.empty()) return names;
    if (p_.target.is_gpu && !pick_.one_in(8)) return give_to_threads(stage, step, facts, names);
    if (!pick_.one_in(3)) {
      const int name = pick_.one_in(4) ? pick_.among(names) : names[0];
      note(directive_kind::vectorize, stage, step, {name}, pick_.among({4, 0, 2, 8, 3}));
    }
    if (pick_.one_in(3)) unroll_one_of(stage, step, names);
    for (int count = pick_.among({0, 1, 0, 2}); count > 0; --count) {
      const int name = pick_.one_in(3) ? pick_.among(names) : names[greater(names.size() - count, 0)];
      note(directive_kind::parallel, stage, step, {name}, pick_.among({2, 0, 3}));
      if (count == 1 && pick_.one_in(6)) note(directive_kind::grain, stage, step, {name}, pick_.among({16, 100, 1}));
    }
    return names;
  }

  // Cells, then tiles of some of the loops. A range has threads only where that has a chance of being allowed.
  list<int> give_to_threads(int stage, int step, const definition_facts& facts, const list<int>& names) {
    list<int> tiled, inner;
    for (const int name : names) {
      const int v = position_of(facts, name);
      const bool is_free = v == none || facts.variables[v].independent;
      if (tiled.size() < 3 && (is_free ? !pick_.one_in(6) : facts.combine != opcode::assign && pick_.one_in(2)))
        tiled.push(name);
    }
    if (!tiled.empty() && pick_.one_in(2))
      note(directive_kind::vectorize, stage, step, {tiled[0]}, pick_.among({4, 2, 0, 8, 3}));
    if (pick_.one_in(3)) unroll_one_of(stage, step, names);
    if (tiled.size() > 1 && pick_.one_in(8)) std::swap(tiled[0], tiled[1]);

    list<int> order;
    for (const int name : names)
      if (!tiled.contains(name)) (pick_.one_in(3) ? inner : order).push(name);
    list<int> outer = order;
    const bool is_guest = guests_.contains(stage);
    for (const int name : tiled) {
      const int thread = is_guest && pick_.one_in(2) ? name : new_name();
      if (thread != name)
        note(directive_kind::split, stage, step, {name, name, thread},
             pick_.among({4, 2, 3, 8, 1, name == tiled[0] ? 64 : 2}));
      if (!pick_.one_in(10)) note(directive_kind::gpu_threads, stage, step, {thread});
      if (!is_guest) note(directive_kind::gpu_blocks, stage, step, {name});
      inner.push(thread);
    }
    // Ranges that are not tiled keep their order, and one may be cut to give a block steps to take.
    order.clear();
    for (const int name : names)
      if (const int v = position_of(facts, name);
          v != none && !facts.variables[v].independent && !tiled.contains(name)) {
        (inner.contains(name) ? inner : outer).erase((inner.contains(name) ? inner : outer).find(name));
        order.push(name);
      }
    if (!order.empty() && pick_.one_in(2)) {
      inner.push(order.back());
      note(directive_kind::split, stage, step, {inner.back(), inner.back(), order.back() = new_name()},
           pick_.among({2, 4}));
    }
    order.append(inner);
    for (const int name : tiled) order.include(name);
    order.append(outer);
    note(directive_kind::reorder, stage, step, order);
    return order;
  }

  program& p_;
  choices& pick_;
  survey facts_;
  list<int> guests_;
  list<list<int>> loops_;
  list<list<int>> readers_;  // Stored stages that read each stage, perhaps through inlined ones.
};

}  // namespace

void add_random_schedule(program& p, choices& pick) { const random_schedule made(p, pick); }

}  // namespace support
