// Differentiates an update whose steps depend on each other.
//
// Going back needs a state and some records of each step. Only the call may know how many, so they are the planes of
// one stage.
#pragma once

#include "step_writer.hpp"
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

// Makes the reverse sweep of one such update, and its history if it overwrites what it read.
class recurrence {
 public:
  // Definition `d` is the only update of its stage, whose first definition copies `earlier`. `region` is the stage's.
  constexpr recurrence(builder& b, definition_id d, const dependences& deps, stage_id earlier, const list<ends>& region)
      : b_(b),
        deps_(deps),
        stage_(b.p.definitions[d].stage),
        earlier_(earlier),
        assignments_(b.p.assignments_of(d)),
        target_(assignments_[0].target),
        region_(region) {
    for (const free_variable v : deps.variables)
      if (v.independent)
        kept_ |= 1U << v.own_dimension;
      else
        steps_.push(b.loop_of(make_variable(b.p.nodes, v.id)));
    for (int dimension = 0; dimension < region.size(); ++dimension)
      if (!is_kept(dimension)) moved_.push(region[dimension]);
  }

  // Whether its steps, and the points at which each reads the stage, can be counted before they run.
  constexpr bool can_be_reversed() const {
    for (const loop_variable& each : steps_)
      if (!betweens_of(b_.p.nodes, deps_.nodes, each.id).empty()) return false;
    for (const node_id read : deps_.self_reads)
      if (!b_.can_stand_alone(read)) return false;
    return true;
  }

  // Then each value that a step saw is still in the stage, or in the earlier one.
  constexpr bool writes_each_element_once() const { return deps_.is_plain && moves_with_every_step(target_); }

  // `seed` is the stage's adjoint. Returns what the steps owe to other stages.
  constexpr list<contribution> reverse(stage_id seed, const activity& active) {
    replacements values;
    note_values(values);
    const element type = b_[target_].type;
    const element swept_type = rereads_an_element() ? element::f64 : type;
    sweep_ = start_planes("the reverse sweep of ", seed, swept_type);
    const list<place_written> places = places_written(values);
    step_writer step(b_);
    node_list roots;
    node_list records;  // Of the adjoint of each assignment's value.
    node_list seeds;
    for (int k = 0; k < places.size(); ++k) {
      roots.push(assignments_[k].value);
      records.push(record_of(k));
      seeds.push(make_cast(b_.p.nodes, type, records[k]));
      step.add_record(records[k], b_.masked(survives(places, k), of_state(sweep_, places[k].indices)));
    }
    list<contribution> all = sweep(b_, active, values).run(roots, seeds);

    // What a plain update owes to the element that it replaced is all that is left there.
    node_id left = no_node;
    for (contribution& each : all)
      if (deps_.is_plain && each.to.stage == stage_ && each.indices == places[0].indices && each.scope.empty())
        left = b_.plus(left, std::exchange(each.adjoint, no_node));
    left = left == none ? b_.zero(swept_type) : make_cast(b_.p.nodes, swept_type, left);
    for (int k = 0; k < places.size(); ++k)
      if (!assignments_[k].adds) step.add({of_state(sweep_, places[k].indices), left, places[k].condition});

    list<contribution> outward;
    for (const contribution& each : all) {
      if (each.to.stage != stage_) {
        outward.push(each);
      } else if (each.adjoint != none) {
        const node_id target = of_state(sweep_, each.indices);
        const node_list in_target = b_.variables_in(target);
        loop_list moving;
        loop_list summed;
        for (const loop_variable& v : each.scope) (in_target.contains(v.id) ? moving : summed).push(v);
        const node_id term = b_.summed(summed, make_cast(b_.p.nodes, swept_type, each.adjoint));
        step.add({.target = target, .value = term, .adds = true}, moving);
      }
    }
    step.define(steps_, step_writer::order::backwards);

    node_list finished_records;
    for (int k = 0; k < places.size(); ++k) finished_records.push(record_of(k));
    for (contribution& each : outward) each.adjoint = b_.replaced(each.adjoint, records, finished_records);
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
  // Where an assignment wrote, and whether it did, in terms that do not read the stage.
  struct place_written {
    node_list indices = {};
    node_id condition = no_node;
  };

  constexpr bool is_kept(int dimension) const { return (kept_ >> dimension & 1) != 0; }

  constexpr list<place_written> places_written(const replacements& values) const {
    const auto known = [&](node_id id) { return id == none || values[id] == none ? id : values[id]; };
    list<place_written> all;
    for (const assignment& each : assignments_) {
      node_list indices = operands_of(b_[each.target]);
      for (node_id& index : indices) index = known(index);
      all.push({indices, known(each.condition)});
    }
    return all;
  }

  // Whether assignment `k` was made, and no later one of the step replaced its element.
  constexpr node_id survives(const list<place_written>& places, int k) {
    node_id result = places[k].condition;
    for (int later = k + 1; later < places.size(); ++later) {
      if (assignments_[later].adds) continue;
      if (are_apart(b_.p.nodes, b_[assignments_[k].target], b_[assignments_[later].target])) continue;
      node_id replaces = b_.both(make_constant(b_.p.nodes, element::boolean, 1), places[later].condition);
      for (int d = 0; d < places[k].indices.size(); ++d)
        if (places[k].indices[d] != places[later].indices[d])
          replaces = b_.both(replaces, b_.op(opcode::equal, places[k].indices[d], places[later].indices[d]));
      result = b_.both(result, b_.op(opcode::bit_not, replaces));
    }
    return result;
  }

  constexpr node_id record_of(int assignment_number) { return of_step(sweep_, b_.integer(1 + assignment_number)); }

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

  constexpr bool is_own(const node& n) const { return n.op == opcode::read && n.stage() == stage_; }

  constexpr node_list reads_of_itself() const {
    node_list reads = deps_.self_reads;
    if (deps_.reads_target) reads.append(targets_of(assignments_));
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
      if (is_own(n))
        now.set(id, of_state(history, operands_of(n)));
      else if (changed)
        now.set(id, remake(b_.p.nodes, n));
    }
    step_writer step(b_);
    node_list planes;
    node_id next_plane = b_.integer(1);
    for (const node_id read : reads_of_itself()) {
      loop_list scope;
      for (const node_id v : b_.variables_in(read))
        if (b_.p.variables[b_[v].variable()].kind == variable_kind::reduced) scope.push(b_.loop_of(v));
      planes.push(b_.plus(next_plane, counted(b_, ends_of(scope), ids_of(scope))));
      next_plane = b_.plus(next_plane, b_.points_in(scope));
      step.add({of_step(history, planes.back()), now[read]}, scope);
    }
    for (const assignment& each : assignments_in(b_.p.nodes, now[deps_.nodes.back()])) step.add(each);
    step.define(steps_, step_writer::order::forwards);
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
      else if (changed && !is_own(n) && !is_statement(b_.p.nodes, n))
        values.set(id, remake(b_.p.nodes, n));
    }
  }

  builder& b_;
  const dependences& deps_;
  stage_id stage_;
  stage_id earlier_;
  list<assignment> assignments_;
  node_id target_;  // The first. All have its indices in the kept dimensions.
  const list<ends>& region_;
  unsigned kept_ = 0;  // The dimensions of independent variables.
  list<ends> moved_;
  loop_list steps_;  // Innermost first.
  stage_id sweep_ = no_stage;
};

}  // namespace pleat::detail
