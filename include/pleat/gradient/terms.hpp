// The terms of one adjoint stage: gathered where a read can be turned around, and scattered where it cannot.
#pragma once

#include "solve.hpp"

namespace pleat::detail {

class adjoint_terms {
 public:
  constexpr adjoint_terms() = default;
  constexpr explicit adjoint_terms(const node_list& own_axes) : axes(own_axes) {}

  node_list axes;

  // Terms that are scaled by one slope are added first, so that they pay for one product.
  constexpr void gather(builder& b, node_id term, bool is_negated = false, int depth = 0) {
    constexpr int max_depth = 4;
    const node n = b[term];
    if (n.op == opcode::negate) return gather(b, n.in[0], !is_negated, depth);
    if (adds_or_subtracts(n.op) && !n.is_pinned() && depth < max_depth && b[n.in[1]].op == opcode::scale) {
      gather(b, n.in[0], is_negated, depth + 1);
      return gather(b, n.in[1], is_negated != (n.op == opcode::subtract), depth + 1);
    }
    const bool is_scaled = n.op == opcode::scale;
    const int place = slopes_.include(is_scaled ? n.in[1] : no_node);
    sums_.grow_to(slopes_.size(), {});
    sums_[place].push(is_negated ? b.op(opcode::negate, is_scaled ? n.in[0] : term) : is_scaled ? n.in[0] : term);
  }

  // `bounded` are the same indices wherever the adjoint counts, and stay near the stage's region where it does not.
  constexpr void add(builder& b, const loop_list& loops, const node_list& indices, const node_list& bounded,
                     node_id adjoint) {
    const solution first = solver(b, loops).run(indices, axes, ~0U);
    unsigned sparse = 0;
    for (int d = 0; d < indices.size(); ++d) sparse |= is_sparse(b, loops, indices[d]) ? 1U << d : 0;
    if (sparse != 0 || !leaves_nothing_open(b, loops, indices, first)) {
      // Along a row, it is better to load densely and scatter than to gather.
      const unsigned dimensions = first.solved & ~sparse & ~(first.strided & 1);
      return add_scatter(b, loops, bounded, adjoint, solver(b, loops).run(indices, axes, dimensions));
    }
    if (!first.is_ambiguous || first.left.empty()) return add_gather(b, loops, indices, adjoint, first);

    // In f(x + r), only the call knows which of the two is cheaper to loop over. The other's loop is made empty.
    solution chosen[] = {first, solver(b, loops, true).run(indices, axes, ~0U)};
    if (chosen[1].left.empty() || !leaves_nothing_open(b, loops, indices, chosen[1]))
      return add_gather(b, loops, indices, adjoint, first);
    const node_id first_work = work_of(b, first);
    const node_id is_first = b.op(opcode::less_equal, first_work, work_of(b, chosen[1]));
    for (const int i : {0, 1}) {
      for (loop_variable& each : chosen[i].left) {
        const node_id ends_by_choice[] = {each.over.end, each.over.begin};
        each.over.end = b.select(is_first, ends_by_choice[i], ends_by_choice[1 - i]);
      }
      add_gather(b, loops, indices, adjoint, chosen[i]);
    }
  }

  // All that is gathered, and then `last`.
  constexpr node_id gathered(builder& b, element type, node_id last = no_node) const {
    node_id all = no_node;
    for (int i = 0; i < slopes_.size(); ++i) {
      const node_id total = total_of(b, sums_[i]);
      all = b.plus(all, slopes_[i] == none ? total : b.op(opcode::scale, total, slopes_[i]));
    }
    all = b.plus(all, last);
    return all == none ? b.zero(type) : all;
  }

  // Adds the updates of a stage whose values have these terms. The values share the loops that they can.
  static constexpr void scatter_into(builder& b, stage_id stage, const list<const adjoint_terms*>& values) {
    list<const scatter*> leaders;
    list<list<assignment>> updates;
    for (int value = 0; value < values.size(); ++value)
      for (const scatter& each : values[value]->scatters_) {
        int at = 0;
        while (at < updates.size() &&
               (!has_loops_of(each, *leaders[at]) || b[updates[at].back().target].which_value() == value))
          ++at;
        if (at == updates.size()) {
          leaders.push(&each);
          updates.push({});
        }
        for (int i = 0; i < each.values.size(); ++i) {
          const node_id target = b.replaced(b.read(stage, each.indices[i], value), each.ranges, leaders[at]->ranges);
          updates[at].push(
              {.target = target, .value = b.replaced(each.values[i], each.ranges, leaders[at]->ranges), .adds = true});
        }
      }
    for (list<assignment>& taps : updates) {
      // Each sees the updates before it.
      for (assignment& tap : taps) tap.target = b.read(stage, operands_of(b[tap.target]), b[tap.target].which_value());
      add_definition(b.p, make_assignments(b.p.nodes, taps));
    }
  }

 private:
  // Scatters with the same loops are the assignments of one update, so that they share their work.
  struct scatter {
    unsigned solved = 0;
    list<ends> loops = {};
    node_list ranges = {};
    list<node_list> indices = {};
    node_list values = {};
  };
  static constexpr int max_taps = 32;

  static constexpr bool has_loops_of(const scatter& a, const scatter& b) {
    return a.solved == b.solved && a.loops == b.loops;
  }

  static constexpr bool leaves_nothing_open(builder& b, const loop_list& loops, const node_list& indices,
                                            const solution& s) {
    const node_list open = ids_of(s.left);
    for (int d = 0; d < indices.size(); ++d)
      if ((s.solved >> d & 1) == 0)
        for (const node_id v : b.variables_in(b.replaced(indices[d], ids_of(loops), s.values)))
          if (open.contains(v)) return false;
    return true;
  }

  // A square's two operands give the same terms twice.
  static constexpr node_id total_of(builder& b, const node_list& terms) {
    bool are_pairs = terms.size() % 2 == 0;
    for (int i = 0; are_pairs && i < terms.size(); i += 2) are_pairs = terms[i] == terms[i + 1];
    node_id total = no_node;
    for (int i = 0; i < terms.size(); i += are_pairs ? 2 : 1) total = b.plus(total, terms[i]);
    return are_pairs ? b.op(opcode::add, total, total) : total;
  }

  // Whether the read misses most of some dimension, as one of a single row or of every sixth column does.
  static constexpr bool is_sparse(builder& b, const loop_list& loops, node_id index) {
    constexpr int64 longest_dense_stride = 4;
    const index_form form = index_form_of(b.p.nodes, index);
    if (b[index].is_uniform()) return !b.is_constant(form.edge == none ? index : b[index].in[0]);
    int64 shortest = INT_MAX;
    for (const loop_variable& each : loops)
      if (const int64 k = form.numerator.coefficient_of(each.id); k != 0) shortest = lesser(shortest, greater(k, -k));
    return shortest != INT_MAX && shortest > longest_dense_stride * form.divisor;
  }

  static constexpr node_id work_of(builder& b, const solution& s) {
    node_id work = make_number(b.p.nodes, element::f64, 1);
    for (const loop_variable& each : s.left)
      work = b.op(opcode::multiply, work, make_cast(b.p.nodes, element::f64, b.extent(each.over)));
    return work;
  }

  constexpr void add_gather(builder& b, const loop_list& loops, const node_list& indices, node_id adjoint,
                            const solution& s) {
    const node_list ids = ids_of(loops);
    node_id is_owed = no_node;
    for (int d = 0; d < indices.size(); ++d)
      if ((s.solved >> d & 1) == 0)
        is_owed = b.both(is_owed, b.op(opcode::equal, axes[d], b.replaced(indices[d], ids, s.values)));
    const node_id total = b.summed(s.left, b.masked(s.condition, b.replaced(adjoint, ids, s.values)));
    gather(b, b.masked(is_owed, total));
  }

  constexpr void add_scatter(builder& b, const loop_list& loops, const node_list& indices, node_id adjoint,
                             const solution& s) {
    const node_list ids = ids_of(loops);
    node_list at;
    node_list moving;
    for (int d = 0; d < indices.size(); ++d) {
      at.push((s.solved >> d & 1) != 0 ? axes[d] : b.replaced(indices[d], ids, s.values));
      moving.append(b.variables_in(at[d]));
    }
    loop_list inner;
    loop_list outer;
    list<ends> key;
    for (const loop_variable& each : s.left) (moving.contains(each.id) ? outer : inner).push(each);
    for (const loop_variable& each : outer) key.push(each.over);

    int same = 0;
    while (same < scatters_.size() && (scatters_[same].solved != s.solved || !(scatters_[same].loops == key) ||
                                       scatters_[same].values.size() == max_taps))
      ++same;
    if (same == scatters_.size()) {
      scatters_.push({s.solved, key});
      for (const loop_variable& each : outer)
        scatters_.back().ranges.push(b.new_variable(variable_kind::range, each.over, each.id));
    }
    scatter& all = scatters_[same];
    for (node_id& index : at) index = b.replaced(index, ids_of(outer), all.ranges);
    all.indices.push(at);
    const node_id total = b.summed(inner, b.masked(s.condition, b.replaced(adjoint, ids, s.values)));
    all.values.push(b.replaced(total, ids_of(outer), all.ranges));
  }

  node_list slopes_;  // none for the terms that have none.
  list<node_list> sums_;
  list<scatter> scatters_;
};

}  // namespace pleat::detail
