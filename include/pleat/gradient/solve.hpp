// Turns a read around: given the element, finds the points of the loops that read it.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

// The points that read an element: `values`, for each point of `left` at which `condition` holds.
struct solution {
  node_list values;  // Of the loop variables, in terms of the element's axes and of `left`.
  loop_list left;
  node_id condition = no_node;
  unsigned solved = 0;        // A bit for each dimension.
  unsigned strided = 0;       // Of those, the ones that were multiplied or divided.
  bool is_ambiguous = false;  // Some dimension had several long variables to choose from.
};

// Solves one index after another, each for one loop variable.
class solver {
 public:
  static constexpr int64 longest_short_range = 64;

  // Of several long variables in an index, it solves for the first or for the last.
  constexpr solver(builder& b, const loop_list& loops, bool prefers_last = false)
      : b_(b), loops_(loops), count_(loops.size()), prefers_last_(prefers_last) {
    result_.values = ids_of(loops);
  }

  // `dimensions` has a bit for each that may be solved.
  constexpr solution run(const node_list& indices, const node_list& axes, unsigned dimensions) {
    for (int d = 0; d < indices.size(); ++d)
      if ((dimensions >> d & 1) != 0) solve(d, b_.replaced(indices[d], ids_of(loops_), result_.values), axes[d]);
    for (int v = 0; v < loops_.size(); ++v) {
      if (is_open(v))
        result_.left.push(loops_[v]);
      else
        confine(loops_[v], result_.values[v]);
    }
    while (result_.values.size() > count_) result_.values.pop();
    return static_cast<solution&&>(result_);
  }

 private:
  constexpr bool is_open(int v) const { return result_.values[v] == loops_[v].id; }

  constexpr int64 length_of(int v) const {
    const int64 extent = b_.constant_extent(loops_[v].over);
    return extent == none ? longest_short_range + 1 : lesser(extent, longest_short_range + 1);
  }

  // The longest, since the rest stay loops. It must occur in no other term.
  constexpr int choose_variable(const affine& form) {
    node_list entangled;
    for (int i = 0; i < form.count; ++i) {
      if ((b_[form.atoms[i]].depends & on_data) != 0) return none;
      if (b_[form.atoms[i]].op != opcode::variable) entangled.append(b_.variables_in(form.atoms[i]));
    }
    int best = none;
    for (int v = 0; v < loops_.size(); ++v) {
      if (!is_open(v) || form.coefficient_of(loops_[v].id) == 0 || entangled.contains(loops_[v].id)) continue;
      const bool ties = best != none && lesser(length_of(v), length_of(best)) > longest_short_range;
      result_.is_ambiguous = result_.is_ambiguous || ties;
      if (best == none || length_of(v) > length_of(best) || (ties && prefers_last_)) best = v;
    }
    return best;
  }

  constexpr node_id add_loop(node_id count) {
    if (b_.is_constant(count) && b_[count].value() == 1) return b_.integer(0);
    const ends all{b_.integer(0), count};
    loops_.push({b_.new_variable(variable_kind::range, all), all, true});
    return result_.values[result_.values.push(loops_.back().id)];
  }

  constexpr void assign(int v, node_id value) {
    const node_list from{loops_[v].id};
    const node_list to{value};
    for (node_id& each : result_.values) each = b_.replaced(each, from, to);
    if (result_.condition != none) result_.condition = b_.replaced(result_.condition, from, to);
  }

  constexpr void solve(int d, node_id index, node_id axis) {
    const index_form form = index_form_of(b_.p.nodes, index);
    const affine& sum = form.numerator;
    const int v = form.edge == none && fits_int(sum.offset) && sum.offset != INT_MIN ? choose_variable(sum) : none;
    if (v == none) return;
    const int64 k = sum.coefficient_of(loops_[v].id);
    const int64 stride = greater(k, -k);
    result_.solved |= 1U << d;
    if (stride > 1 || form.divisor > 1) result_.strided |= 1U << d;

    int phase = none;
    for (int w = 0; w < loops_.size() && k > 1; ++w)
      if (is_open(w) && sum.coefficient_of(loops_[w].id) == 1 && sum.count <= 2) phase = w;

    const node_id divisor = b_.integer(form.divisor);
    node_id rest = b_.offset(b_.plus(b_.op(opcode::multiply, axis, divisor), add_loop(divisor)), -sum.offset);
    for (int i = 0; i < sum.count; ++i)
      if (sum.atoms[i] != loops_[v].id && (phase == none || sum.atoms[i] != loops_[phase].id) &&
          sum.coefficients[i] != 0)
        rest = b_.minus(rest, b_.op(opcode::multiply, sum.atoms[i], b_.integer(sum.coefficients[i])));
    if (phase != none) return solve_with_phase(v, phase, rest, k);

    if (k < 0) rest = b_.minus(b_.integer(0), rest);
    if (stride == 1) return assign(v, rest);
    const node_id is_hit = b_.op(opcode::equal, b_.op(opcode::modulo, rest, b_.integer(stride)), b_.integer(0));
    result_.condition = b_.both(result_.condition, is_hit);
    assign(v, b_.op(opcode::divide, rest, b_.integer(stride)));
  }

  // Of k * v + w = total. Only every k-th value of w can serve, so only those are tried.
  constexpr void solve_with_phase(int v, int w, node_id total, int64 k) {
    const ends all = loops_[w].over;
    const node_id stride = b_.integer(k);
    const node_id rest = b_.minus(total, all.begin);
    const node_id lap = add_loop(b_.op(opcode::divide, b_.offset(b_.extent(all), k - 1), stride));
    if (const int64 extent = b_.constant_extent(all); extent != none && extent % k == 0) exact_.push(loops_[w].id);
    assign(w, b_.plus(b_.plus(b_.op(opcode::modulo, rest, stride), b_.op(opcode::multiply, lap, stride)), all.begin));
    assign(v, b_.minus(b_.op(opcode::divide, rest, stride), lap));
  }

  // A value that may lie far from its loop is also brought back, or whatever it reads would be stored over the gap.
  constexpr void confine(const loop_variable& loop, node_id& value) {
    constexpr int64 near = 1024;
    if (exact_.contains(loop.id)) return;
    const affine form = index_form_of(b_.p.nodes, value).numerator;
    bool is_far = loop.may_stray || form.offset > near || form.offset < -near;
    for (int i = 0; i < form.count; ++i) is_far = is_far || b_[form.atoms[i]].op != opcode::variable;
    if (loop.is_range || is_far) result_.condition = b_.both(result_.condition, b_.inside(value, loop.over));
    if (is_far) value = b_.kept_inside(value, loop.over);
  }

  builder& b_;
  loop_list loops_;  // Those given, then the ones that solving adds.
  int count_;
  bool prefers_last_;
  node_list exact_;  // Variables whose values cannot leave their loops.
  solution result_;
};

}  // namespace pleat::detail
