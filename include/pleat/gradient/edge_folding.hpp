// The adjoint of an edge, which folds what was owed beyond a region back into it.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

// Closed. They have 64 bits, so that they cannot wrap.
struct index_hull {
  node_id lowest = no_node;
  node_id highest = no_node;
};

constexpr node_id saturated_index(builder& b, node_id wide) {
  const auto limit = [&](int64 value) { return make_constant(b.p.nodes, element::i64, value); };
  return make_cast(b.p.nodes, element::i32, b.op(opcode::clamp, wide, limit(INT_MIN), limit(INT_MAX - 1)));
}

// Of an index that is linear in the variables of `loops`.
constexpr index_hull hull_of(builder& b, node_id index, const loop_list& loops) {
  const index_form form = index_form_of(b.p.nodes, index);
  const auto wide = [&](int64 value) { return make_constant(b.p.nodes, element::i64, value); };
  const auto extreme = [&](bool is_highest) {
    node_id total = wide(form.numerator.offset);
    for (int i = 0; i < form.numerator.count; ++i) {
      const int64 k = form.numerator.coefficients[i];
      node_id term = form.numerator.atoms[i];
      for (const loop_variable& each : loops)
        if (each.id == form.numerator.atoms[i])
          term = (k > 0) == is_highest ? b.offset(each.over.end, -1) : each.over.begin;
      term = make_cast(b.p.nodes, element::i64, term);
      total = b.op(opcode::add, total, k == 1 ? term : b.op(opcode::multiply, term, wide(k)));
    }
    return form.divisor == 1 ? total : b.op(opcode::divide, total, wide(form.divisor));
  };
  const node_id lowest = extreme(false);
  return {lowest, extreme(true)};
}

constexpr void widen(builder& b, index_hull& hull, index_hull more) {
  if (hull.lowest == none) hull = more;
  if (hull.lowest != more.lowest) hull.lowest = b.op(opcode::min, hull.lowest, more.lowest);
  if (hull.highest != more.highest) hull.highest = b.op(opcode::max, hull.highest, more.highest);
}

// What brings an index into [first, last]. Any run of clamps, mins and maxes is one edge_clamp.
struct edge_rule {
  opcode kind = opcode::assign;  // If there is none.
  node_id first = no_node;
  node_id last = no_node;

  friend constexpr bool operator==(edge_rule, edge_rule) = default;
};

// Takes the edge off `index`. An edge_constant needs no folding, since no adjoint reaches what it throws away.
constexpr edge_rule peel_edge(builder& b, node_id& index) {
  edge_rule rule;
  while (b[index].op == opcode::edge_constant) index = b[index].in[0];
  for (node n = b[index]; !n.is_uniform(); n = b[index]) {
    const bool is_periodic = is_periodic_edge(n.op);
    const bool is_clamp = n.op == opcode::edge_clamp || is_min_max_or_clamp(n.op);
    const int side = n.count == 2 && b[n.in[0]].is_uniform() ? 1 : 0;
    if (!(is_clamp || (is_periodic && rule.first == none)) || !b[n.in[1 - side]].is_uniform() ||
        (n.count == 3 && !b[n.in[2]].is_uniform()))
      break;
    edge_rule inner{is_periodic ? n.op : opcode::edge_clamp, b.integer(INT_MIN), b.integer(INT_MAX - 1)};
    if (n.count == 2) {
      (n.op == opcode::min ? inner.last : inner.first) = n.in[1 - side];
    } else if (n.op == opcode::clamp) {
      inner.first = b.op(opcode::min, n.in[1], n.in[2]);
      inner.last = n.in[2];
    } else {
      inner.first = n.in[1];
      inner.last = b.op(opcode::max, n.in[1], b.offset(n.in[2], -1));
    }
    if (rule.first != none)
      for (node_id* end : {&inner.first, &inner.last}) *end = b.op(opcode::clamp, *end, rule.first, rule.last);
    rule = inner;
    index = n.in[side];
    if (is_periodic) break;
  }
  return rule;
}

// Folds one dimension, into a new stage.
class edge_folder {
 public:
  // `stage` has what is owed to each index before the edge, and is 0 outside `hull` along dimension `d`.
  constexpr edge_folder(builder& b, stage_id stage, int d, edge_rule rule, index_hull hull)
      : b_(b),
        stage_(stage),
        d_(d),
        rule_(rule),
        lowest_(saturated_index(b, hull.lowest)),
        highest_(saturated_index(b, hull.highest)),
        axes_(b.new_axes(b.axes_of(stage))) {}

  constexpr stage_id run() { return rule_.kind == opcode::edge_clamp ? gather_at_ends() : scatter_margins(); }

 private:
  constexpr node_id at(stage_id stage, node_id index) {
    node_list indices = axes_;
    indices[d_] = index;
    return b_.read(stage, indices);
  }

  constexpr node_id clamped(node_id index) { return b_.op(opcode::clamp, index, rule_.first, rule_.last); }
  constexpr node_id count_of(opcode comparison, node_id a) {
    return make_cast(b_.p.nodes, element::i32, b_.op(comparison, a, b_.integer(0)));
  }

  // Every read is near the point being computed, so the stage can still slide. Only the two ends run the sum.
  constexpr stage_id gather_at_ends() {
    const node_id x = axes_[d_];
    const node_id zero = b_.integer(0);
    const node_id least = b_.minus(lowest_, clamped(lowest_));
    const node_id most = b_.minus(highest_, clamped(highest_));
    const node_id nearest = b_.op(opcode::clamp, zero, least, most);
    const node_id overlaps = b_.op(opcode::equal, nearest, zero);
    const node_id begin = b_.plus(rule_.first, count_of(opcode::less, least));
    const ends middle{begin,
                      b_.select(overlaps, b_.minus(b_.offset(rule_.last, 1), count_of(opcode::greater, most)), begin)};

    const ends reach{least, b_.offset(most, 1)};
    const node_id k = b_.new_variable(variable_kind::range, reach);
    const node_id from = b_.plus(x, k);
    const node_id term = b_.masked(b_.op(opcode::equal, clamped(from), x), at(stage_, from));
    const node_id is_end =
        b_.op(opcode::bit_or, b_.op(opcode::equal, x, rule_.first), b_.op(opcode::equal, x, rule_.last));
    const node_id at_ends = b_.masked(is_end, b_.summed({{k, reach, true}}, term));
    return b_.new_stage("the folded adjoint of ", axes_,
                        b_.select(b_.inside(x, middle), at(stage_, b_.plus(x, nearest)), at_ends));
  }

  constexpr stage_id scatter_margins() {
    const node_id x = axes_[d_];
    const node_id end = b_.offset(rule_.last, 1);
    const node_id beyond = b_.offset(highest_, 1);
    const ends all{lowest_, beyond};
    const node_id counts = b_.both(b_.inside(x, {rule_.first, end}), b_.inside(x, all));
    const stage_id folded =
        b_.new_stage("the folded adjoint of ", axes_, b_.masked(counts, at(stage_, b_.kept_inside(x, all))));

    const ends after{b_.op(opcode::max, lowest_, end), beyond};
    const node_id before = b_.extent({lowest_, b_.op(opcode::min, beyond, rule_.first)});
    const node_id step = b_.new_variable(variable_kind::range, {b_.integer(0), b_.plus(before, b_.extent(after))});
    const node_id outside = b_.select(b_.op(opcode::less, step, before), b_.plus(lowest_, step),
                                      b_.plus(after.begin, b_.minus(step, before)));
    const node_id target = at(folded, b_.op(rule_.kind, outside, rule_.first, end));
    add_definition(b_.p, target, b_.plus(target, at(stage_, b_.kept_inside(outside, all))));
    return folded;
  }

  builder& b_;
  stage_id stage_;
  int d_;
  edge_rule rule_;
  node_id lowest_;
  node_id highest_;
  node_list axes_;
};

}  // namespace pleat::detail
