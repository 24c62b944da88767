// Differentiates an update whose steps depend on each other.
//
// Going back needs two arrays at once, a state and a record of each step, but an update writes only one. So they are
// planes of one stage, and each step is cut into phases, which each write one element.
#pragma once

#include "sweep.hpp"

namespace pleat::detail {

// Counts through several loops as one number from 0, the first fastest.
constexpr node_id counted(builder& b, const list<ends>& loops, const node_list& at) {
  node_id number = b.integer(0);
  for (int i = loops.size() - 1; i >= 0; --i) {
    const node_id digit = b.minus(at[i], loops[i].begin);
    number = i + 1 == loops.size() ? digit : b.plus(b.op(opcode::multiply, number, b.extent(loops[i])), digit);
  }
  return number;
}

constexpr list<ends> ends_of(const loop_list& loops) {
  list<ends> all;
  for (const loop_variable& each : loops) all.push(each.over);
  return all;
}

// What one step writes, in order.
class phase_list {
 public:
  constexpr explicit phase_list(builder& b) : b_(b), count_(b.integer(0)) {}

  constexpr node_id count() const { return count_; }

  // A phase for each point of `scope`.
  constexpr void add(node_id target, node_id value, const loop_list& scope = {}) {
    node_id points = b_.integer(1);
    for (const loop_variable& each : scope) points = b_.op(opcode::multiply, points, b_.extent(each.over));
    const node_id end = b_.plus(count_, points);
    all_.push({target, value, scope, {std::exchange(count_, end), end}});
  }

  // Adds the update, whose loops are the phases, and then `steps`, which run backwards if `reversed`.
  constexpr void define(const loop_list& steps, bool reversed) {
    const node_id phase = b_.new_chooser(count_);
    node_list indices;
    node_id value = no_node;
    for (int i = all_.size() - 1; i >= 0; --i) {
      const entry& each = all_[i];
      node_list digits;
      node_id rest = b_.minus(phase, each.phases.begin);
      for (const loop_variable& v : each.scope) {
        digits.push(b_.plus(b_.op(opcode::modulo, rest, b_.extent(v.over)), v.over.begin));
        rest = b_.op(opcode::divide, rest, b_.extent(v.over));
      }
      const node_list own = operands_of(b_[b_.replaced(each.target, ids_of(each.scope), digits)]);
      const node_id own_value = b_.replaced(each.value, ids_of(each.scope), digits);
      const node_id is_now = b_.op(opcode::less, phase, each.phases.end);
      if (value == none) {
        indices = own;
        value = with_guarded_reductions(own_value, phase, each.phases.begin);
      }
      for (int d = 0; d < own.size(); ++d) indices[d] = b_.select(is_now, own[d], indices[d]);
      if (i + 1 < all_.size()) value = b_.select(is_now, own_value, value);
    }
    node_list now;
    for (const loop_variable& each : steps) {
      const node_id step = b_.new_variable(variable_kind::range, each.over, each.id);
      now.push(reversed ? b_.minus(b_.offset(b_.plus(each.over.begin, each.over.end), -1), step) : step);
    }
    const node_id target = b_.read(b_[all_[0].target].stage(), indices);
    add_definition(b_.p, b_.replaced(target, ids_of(steps), now), b_.replaced(value, ids_of(steps), now));
  }

 private:
  struct entry {
    node_id target = no_node;
    node_id value = no_node;
    loop_list scope = {};
    ends phases = {};
  };

  // Every phase evaluates every value, but need not run the last one's loops.
  constexpr node_id with_guarded_reductions(node_id value, node_id phase, node_id last) {
    node_list from;
    node_list to;
    const auto outside_reductions = [](node_id, const node& n) { return n.op != opcode::reduce; };
    for (const node_id id : traversal{}(b_.p.nodes, value, outside_reductions))
      if (b_[id].op == opcode::reduce) {
        from.push(id);
        to.push(b_.masked(b_.op(opcode::greater_equal, phase, last), id));
      }
    return b_.replaced(value, from, to);
  }

  builder& b_;
  node_id count_;
  list<entry> all_;
};

// Makes the reverse sweep of one such update, and its history if it overwrites what it read.
class recurrence {
 public:
  // Definition `d` is the only update of its stage, whose first definition copies `earlier`. `region` is the stage's.
  constexpr recurrence(builder& b, definition_id d, const dependences& deps, stage_id earlier, const list<ends>& region)
      : b_(b),
        deps_(deps),
        stage_(b.p.definitions[d].stage),
        earlier_(earlier),
        target_(b[b.p.definitions[d].root].in[0]),
        value_(b.p.value_of(d)),
        region_(region) {
    for (const free_variable v : deps.variables)
      if (v.independent)
        kept_ |= 1U << private_dimension(b.p, b[target_], deps.self_reads, v.id);
      else
        steps_.push(b.loop_of(make_variable(b.p.nodes, v.id)));
    for (int dimension = 0; dimension < region.size(); ++dimension)
      if (!is_kept(dimension)) moved_.push(region[dimension]);
  }

  constexpr bool is_kept(int dimension) const { return (kept_ >> dimension & 1) != 0; }

  // Then each value that a step saw is still in the stage, or in the earlier one.
  constexpr bool writes_each_element_once() const { return moves_with_every_step(target_); }

  // `seed` is the stage's adjoint. Returns what the steps owe to other stages.
  constexpr list<contribution> reverse(stage_id seed, const activity& active) {
    replacements values;
    note_values(values);
    const element type = b_[target_].type;
    const element swept_type = rereads_an_element() ? element::f64 : type;
    sweep_ = start_planes("the reverse sweep of ", seed, swept_type);
    const node_id record = of_step(sweep_, b_.integer(1));
    const node_id seen = make_cast(b_.p.nodes, type, record);
    list<contribution> all = sweep(b_, active, values).run(value_, seen);
    list<contribution> outward;

    node_list written = operands_of(b_[target_]);
    for (node_id& index : written) index = values[index] == none ? index : values[index];
    node_id left = b_.zero(b_[seen].type);
    for (contribution& each : all)
      if (each.to.stage == stage_ && each.indices == written && each.scope.empty())
        left = b_.plus(b_.is_constant(left) && b_.is_number(left, 0) ? no_node : left,
                       std::exchange(each.adjoint, no_node));

    phase_list phases(b_);
    phases.add(record, of_state(sweep_, written));
    phases.add(of_state(sweep_, written), make_cast(b_.p.nodes, swept_type, left));
    for (const contribution& each : all)
      if (each.to.stage != stage_)
        outward.push(each);
      else if (const node_id owed = of_state(sweep_, each.indices); each.adjoint != none)
        phases.add(owed, b_.plus(owed, make_cast(b_.p.nodes, swept_type, each.adjoint)), each.scope);
    phases.define(steps_, true);

    for (contribution& each : outward)
      each.adjoint = b_.replaced(each.adjoint, {record}, {of_step(sweep_, b_.integer(1))});
    return outward;
  }

  // After reverse(): the adjoint of the earlier stage's element.
  constexpr node_id left_for_earlier(const node_list& axes) {
    node_list at = axes;
    node_id counts = no_node;
    for (int d = 0; d < axes.size(); ++d)
      if (!is_kept(d)) {
        at[d] = b_.kept_inside(axes[d], region_[d]);
        counts = b_.both(counts, b_.inside(axes[d], region_[d]));
      }
    return b_.masked(counts, make_cast(b_.p.nodes, b_[target_].type, of_state(sweep_, at)));
  }

 private:
  // A stage of planes has the kept dimensions, one that counts the rest or the steps, and one for the plane.
  constexpr node_list place(const node_list& indices, node_id number, node_id plane) const {
    node_list at;
    for (int d = 0; d < indices.size(); ++d)
      if (is_kept(d))
        at.push(indices[d]);
      else if (number != none)
        at.push(std::exchange(number, no_node));
    if (number != none) at.push(number);
    at.push(plane);
    return at;
  }

  constexpr node_id of_state(stage_id planes, const node_list& indices) {
    node_list moved;
    for (int d = 0; d < indices.size(); ++d)
      if (!is_kept(d)) moved.push(indices[d]);
    return b_.read(planes, place(indices, counted(b_, moved_, moved), b_.integer(0)));
  }

  constexpr node_id of_step(stage_id planes, node_id plane) {
    const node_id number = counted(b_, ends_of(steps_), ids_of(steps_));
    return b_.read(planes, place(operands_of(b_[target_]), number, plane));
  }

  // Its state is what `source` has.
  constexpr stage_id start_planes(std::string_view role, stage_id source, element type) {
    node_list at = b_.new_axes(operands_of(b_[target_]));
    const node_id number = b_.new_variable(variable_kind::axis);
    const node_id plane = b_.new_variable(variable_kind::axis);
    const stage_id planes = b_.new_stage(role, place(at, number, plane), b_.zero(type));
    for (int d = 0; d < at.size(); ++d)
      if (!is_kept(d)) at[d] = b_.new_variable(variable_kind::range, region_[d]);
    add_definition(b_.p, of_state(planes, at), make_cast(b_.p.nodes, type, b_.read(source, at)));
    return planes;
  }

  constexpr bool moves_with_every_step(node_id read) const {
    for (const loop_variable& each : steps_)
      if (dimension_of(each.id, b_[read]) == none) return false;
    return true;
  }

  // Whether many steps may read one element, whose adjoint is then a long total.
  constexpr bool rereads_an_element() const {
    for (const node_id read : deps_.self_reads)
      if (!moves_with_every_step(read)) return true;
    return false;
  }

  // Where a step stands alone in a read's indices, going up or down; or none.
  constexpr int dimension_of(node_id step, const node& read) const {
    for (int d = 0; d < read.count; ++d) {
      const affine form = affine_of(b_.p.nodes, read.in[d]);
      int moving = 0;
      for (int i = 0; i < form.count; ++i) moving += b_[form.atoms[i]].is_uniform() ? 0 : 1;
      if (moving == 1 && form.coefficient_of(step) != 0) return d;
    }
    return none;
  }

  // If no step writes the element, the two stages agree.
  constexpr node_id final_or_earlier(const node_list& indices) {
    node_id value = b_.read(earlier_, indices);
    for (const loop_variable& each : steps_) {
      const int d = dimension_of(each.id, b_[target_]);
      node_id read = indices[d];
      node_id written = b_[target_].in[d];
      const bool rises = affine_of(b_.p.nodes, written).coefficient_of(each.id) > 0;
      const affine gap = affine_of(b_.p.nodes, b_.minus(read, written));
      bool is_constant = fits_int(gap.offset);
      for (int i = 0; i < gap.count; ++i) is_constant = is_constant && gap.coefficients[i] == 0;
      if (is_constant) {
        read = b_.integer(gap.offset);
        written = b_.integer(0);
      }
      const node_id is_done = b_.op(rises ? opcode::less : opcode::greater, read, written);
      value = b_.select(b_.op(opcode::equal, read, written), value,
                        b_.select(is_done, b_.read(stage_, indices), b_.read(earlier_, indices)));
    }
    return value;
  }

  constexpr node_list reads_of_itself() const {
    node_list reads = deps_.self_reads;
    if (deps_.reads_target) reads.push(target_);
    return reads;
  }

  // Runs the update again, and records what each step reads of the stage. Returns a read of each record.
  constexpr node_list record_history() {
    const stage_id history = start_planes("the history of ", earlier_, b_[target_].type);
    b_.p.stages[history].holds = forward_values::history;
    replacements now;
    for (const node_id id : deps_.nodes) {
      node n = b_[id];
      const bool changed = take_operands(n, now);
      if (n.op == opcode::read && n.stage() == stage_)
        now.set(id, of_state(history, operands_of(n)));
      else if (changed && n.op != opcode::assign)
        now.set(id, remake(b_.p.nodes, n));
    }
    phase_list phases(b_);
    node_list planes;
    for (const node_id read : reads_of_itself()) {
      loop_list scope;
      for (const node_id v : b_.variables_in(read))
        if (b_.p.variables[b_[v].variable()].kind == variable_kind::reduced) scope.push(b_.loop_of(v));
      planes.push(b_.offset(b_.plus(phases.count(), counted(b_, ends_of(scope), ids_of(scope))), 1));
      phases.add(of_step(history, planes.back()), now[read], scope);
    }
    phases.add(now[target_], now[value_] == none ? value_ : now[value_]);
    phases.define(steps_, false);
    for (node_id& each : planes) each = of_step(history, each);
    return planes;
  }

  // Gives each node that reads the stage a value that does not.
  constexpr void note_values(replacements& values) {
    const node_list reads = reads_of_itself();
    node_list records;
    if (!writes_each_element_once() && !reads.empty()) records = record_history();
    for (const node_id id : deps_.nodes) {
      node n = b_[id];
      const bool changed = take_operands(n, values);
      if (const int number = n.op == opcode::read ? reads.find(id) : none; number != none)
        values.set(id, records.empty() ? final_or_earlier(operands_of(n)) : records[number]);
      else if (changed && n.op == opcode::reduce)
        values.set(id, b_.set_apart("a reduction in ", remake(b_.p.nodes, n)));
      else if (changed && n.op != opcode::assign && id != target_)
        values.set(id, remake(b_.p.nodes, n));
    }
  }

  builder& b_;
  const dependences& deps_;
  stage_id stage_;
  stage_id earlier_;
  node_id target_;
  node_id value_;
  const list<ends>& region_;
  unsigned kept_ = 0;  // The dimensions of independent variables.
  list<ends> moved_;
  loop_list steps_;  // Innermost first.
  stage_id sweep_ = no_stage;
};

}  // namespace pleat::detail
