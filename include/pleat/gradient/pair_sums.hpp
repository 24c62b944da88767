// Sums over all pairs, as of the forces between bodies. Each end of a pair is owed something, which would take a pass
// over the pairs for each. But what is owed to the second end of (j, i) goes to the first end of (i, j). So the two
// terms are swept together, share their work, and pay only first ends.
#pragma once

#include "inner_sums.hpp"
#include "mirror.hpp"
#include "sweep.hpp"

namespace pleat::detail {

// Values with their adjoints, at each point of some loops.
struct seeded_terms {
  node_list terms;
  node_list seeds;
  loop_list loops;
};

// The same, with the sums that all the terms are as more of the loops.
constexpr seeded_terms inside_shared_sums(builder& b, seeded_terms all) {
  const int own_loops = all.loops.size();
  while (true) {
    const node_id leader = all.terms[0];
    for (const node_id term : all.terms)
      if (!can_share_range(b, leader, term)) return all;
    all.loops.insert(own_loops, b.loop_of(b[leader].in[0]));
    for (node_id& term : all.terms) term = term_in_range_of(b, leader, term);
  }
}

struct owed_in_loops {
  loop_list loops = {};
  list<contribution> owed = {};
};

class pair_sum {
 public:
  constexpr pair_sum(builder& b, const activity& active, const seeded_terms& given)
      : b_(b), active_(active), own_(inside_shared_sums(b, given)) {
    bool has_range = false;
    for (const loop_variable& each : own_.loops) has_range = has_range || (each.is_range && is_long(each));
    if (!has_range || own_.loops.size() < 2) return;
    node_list roots = own_.terms;
    roots.append(own_.seeds);
    const node_list order = b_.nodes_under(make_sequence(b_.p.nodes, roots));
    if (has_no_loop(order) && find_pair(order)) add_images(order);
  }

  // Whether the terms are of pairs, and share work with their images.
  constexpr bool exists() const { return !both_.terms.empty(); }

  // The two ends must run over the same points. Where only the call knows if they do, a pass for each end is compiled
  // too, and the call empties the loops that it does not need.
  constexpr list<owed_in_loops> owed() {
    list<owed_in_loops> all;
    all.push({own_.loops, owed_to_first_ends()});
    all[0].loops[first_].may_stray = true;  // The images' adjoints are not 0 beyond its ends.
    if (first().over == second().over) return all;
    const node_id same_begin = b_.op(opcode::equal, first().over.begin, second().over.begin);
    const node_id are_even = b_.both(same_begin, b_.op(opcode::equal, first().over.end, second().over.end));
    all[0].loops[second_].over.end = b_.select(are_even, second().over.end, second().over.begin);

    owed_in_loops to_first{own_.loops};
    owed_in_loops to_second{own_.loops};
    to_first.loops[second_].over.end = b_.select(are_even, second().over.begin, second().over.end);
    to_second.loops[first_].over.end = b_.select(are_even, first().over.begin, first().over.end);
    to_first.loops[first_].may_stray = true;  // A few points must not cost a sum for each of the others.
    const list<contribution> apart = sweep(b_, active_, no_values_).run(own_.terms, own_.seeds);
    for (const contribution& each : apart) (moves_with(each.indices, second()) ? to_second : to_first).owed.push(each);
    all.push(to_first);
    all.push(to_second);
    return all;
  }

 private:
  constexpr const loop_variable& first() const { return own_.loops[first_]; }
  constexpr const loop_variable& second() const { return own_.loops[second_]; }

  constexpr bool is_long(const loop_variable& loop) const {
    const int64 extent = b_.constant_extent(loop.over);
    return extent == none || extent > max_short_sum;
  }

  constexpr bool has_no_loop(const node_list& order) const {
    for (const node_id id : order)
      if (b_[id].op == opcode::reduce || b_[id].op == opcode::between) return false;
    return true;
  }

  constexpr bool moves_with(const node_list& indices, const loop_variable& loop) {
    for (const node_id index : indices)
      if (b_.variables_in(index).contains(loop.id)) return true;
    return false;
  }

  // Whether the read has `variable` for an index, and is among `order` with `other` in its place.
  constexpr bool has_counterpart(node read, node_id variable, node_id other, const node_list& order) {
    bool has_variable = false;
    for (int d = 0; d < read.count; ++d) {
      const node& index = b_[read.in[d]];
      if ((is_edge(index.op) ? index.in[0] : read.in[d]) != variable) continue;
      has_variable = true;
      read.in[d] = b_.replaced(read.in[d], {variable}, {other});
    }
    return has_variable && order.contains(remake(b_.p.nodes, read));
  }

  // Two long loops along which one array is read. The second is a range.
  constexpr bool find_pair(const node_list& order) {
    for (second_ = own_.loops.size() - 1; second_ >= 0; --second_)
      for (first_ = 0; first_ < own_.loops.size(); ++first_) {
        if (first_ == second_ || !second().is_range || !is_long(first()) || !is_long(second())) continue;
        for (const node_id id : order)
          if (b_[id].op == opcode::read && has_counterpart(b_[id], first().id, second().id, order)) return true;
      }
    return false;
  }

  constexpr void add_images(const node_list& order) {
    const mirror exchanged(b_, order, first().id, second().id);
    node_map<int> marks;
    const node_list active = active_nodes(b_.p, b_.nodes_under(make_sequence(b_.p.nodes, own_.terms)), active_, marks);
    bool shares_work = false;
    for (const node_id id : active) {
      shares_work = shares_work || exchanged.is_shared(id);
      if (b_[id].op != opcode::read) continue;
      const node_list indices = operands_of(b_[id]);
      if (moves_with(indices, first()) && moves_with(indices, second())) return;  // It belongs to neither end.
    }
    if (!shares_work || !exchanged.is_faithful()) return;

    both_ = own_;
    for (const node_id term : own_.terms) both_.terms.push(exchanged.image_of(term));
    for (const node_id seed : own_.seeds) both_.seeds.push(exchanged.image_of(seed));
  }

  constexpr list<contribution> owed_to_first_ends() {
    const list<contribution> all = sweep(b_, active_, no_values_).run(both_.terms, both_.seeds);
    list<contribution> kept;
    for (const contribution& each : all)
      if (!moves_with(each.indices, second())) kept.push(each);
    // Each pair is counted twice for what belongs to neither end.
    for (contribution& each : kept)
      if (!moves_with(each.indices, first())) each.adjoint = half_of(each.adjoint);
    return kept;
  }

  constexpr node_id half_of(node_id value) {
    return b_.op(opcode::multiply, value, make_constant(b_.p.nodes, b_[value].type, to_raw(0.5)));
  }

  builder& b_;
  const activity& active_;
  seeded_terms own_;
  seeded_terms both_ = {};  // With the images.
  replacements no_values_;
  int first_ = none;  // Among the loops.
  int second_ = none;
};

}  // namespace pleat::detail
