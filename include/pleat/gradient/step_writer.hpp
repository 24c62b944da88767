// Writes the update of a reverse sweep or of a history, whose every step makes several assignments.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

// An assignment may be made at each point of a scope, which is the reductions round a read. If the scopes are short
// they are written out. Else their points take turns, in a loop of phases inside the step.
class step_writer {
 public:
  enum class order : std::uint8_t { forwards, backwards };

  constexpr explicit step_writer(builder& b) : b_(b) {}

  constexpr void add(const assignment& a, const loop_list& scope = {}) {
    if (scope.empty())
      at_once_.push(a);
    else
      scoped_.push({a, scope});
  }

  // Going backwards, the values that are added after this may read `target`, and get `value`.
  constexpr void add_record(node_id target, node_id value) {
    at_once_.push({target, value});
    records_.push(target);
    recorded_.push(value);
  }

  // Going forwards, phases come before the rest of a step. Going backwards, they come after it.
  constexpr void define(const loop_list& steps, order direction) {
    const bool is_reversed = direction == order::backwards;
    const bool has_phases = !are_scopes_short();
    list<assignment> all = at_once_;
    if (!has_phases)
      for (const scoped& each : scoped_) write_out(each, all);
    for (assignment& each : all) each.value = b_.replaced(each.value, records_, recorded_);
    if (has_phases) add_phases(all, is_reversed);

    node_list now;
    for (const loop_variable& each : steps) {
      const node_id step = b_.new_variable(variable_kind::range, each.over, each.id);
      now.push(is_reversed ? b_.minus(b_.offset(b_.plus(each.over.begin, each.over.end), -1), step) : step);
    }
    add_definition(b_.p, b_.replaced(make_assignments(b_.p.nodes, all), ids_of(steps), now));
  }

 private:
  struct scoped {
    assignment made = {};
    loop_list scope = {};
  };

  // Or none, if only the call knows.
  constexpr int64 constant_points_in(const loop_list& scope) {
    int64 points = 1;
    for (const loop_variable& each : scope) {
      const int64 extent = b_.constant_extent(each.over);
      if (extent == none) return none;
      points = lesser<int64>(points * extent, INT_MAX);
    }
    if (points == INT_MAX)
      refuse_stage(b_.p, b_.subject, "reads itself 2^31 times in one step, which has no gradient; use shorter ranges");
    return points;
  }

  // Written-out points run faster, but each is another copy to compile.
  constexpr bool are_scopes_short() {
    constexpr int64 most_points = 32;
    constexpr int64 most_nodes = 2048;
    int64 all_points = 0;
    int64 all_nodes = 0;
    for (const scoped& each : scoped_) {
      const int64 points = constant_points_in(each.scope);
      if (points == none) return false;
      all_points += points;
      all_nodes += points * b_.nodes_under(each.made.value).size();
    }
    return all_points <= most_points && all_nodes <= most_nodes;
  }

  constexpr void write_out(const scoped& each, list<assignment>& all) {
    const int64 points = constant_points_in(each.scope);
    for (int point = 0; point < points; ++point) all.push(at_point(each.made, each.scope, b_.integer(point)));
  }

  // What is in `all` already gets one phase to itself.
  constexpr void add_phases(list<assignment>& all, bool is_reversed) {
    list<ends> turns;
    node_id count = b_.integer(0);
    for (const scoped& each : scoped_) {
      const node_id end = b_.plus(count, b_.points_in(each.scope));
      turns.push({count, end});
      count = end;
    }
    const node_id own_phase = is_reversed ? b_.integer(-1) : count;
    const ends all_phases{is_reversed ? own_phase : b_.integer(0), is_reversed ? count : b_.offset(count, 1)};
    const node_id phase = b_.new_variable(variable_kind::range, all_phases);

    for (assignment& each : all) each = only_if(b_.op(opcode::equal, phase, own_phase), each);
    for (int i = 0; i < scoped_.size(); ++i) {
      const node_id has_begun = b_.op(opcode::greater_equal, phase, turns[i].begin);
      const node_id is_now = b_.both(has_begun, b_.op(opcode::less, phase, turns[i].end));
      all.push(only_if(is_now, at_point(scoped_[i].made, scoped_[i].scope, b_.minus(phase, turns[i].begin))));
    }
  }

  // The points of a scope are numbered from 0, with the first loop fastest.
  constexpr assignment at_point(const assignment& a, const loop_list& scope, node_id number) {
    node_list digits;
    for (const loop_variable& each : scope) {
      digits.push(b_.plus(b_.op(opcode::modulo, number, b_.extent(each.over)), each.over.begin));
      number = b_.op(opcode::divide, number, b_.extent(each.over));
    }
    const node_id moved = b_.replaced(make_assign(b_.p.nodes, a), ids_of(scope), digits);
    return assignment_at(b_[moved]);
  }

  // The value is still worked out where the condition fails, but its reductions skip their loops.
  constexpr assignment only_if(node_id condition, assignment a) {
    node_list reductions;
    node_list guarded;
    const auto is_outside_reductions = [](node_id, const node& n) { return n.op != opcode::reduce; };
    const list<node_id> walked = traversal{}(b_.p.nodes, a.value, is_outside_reductions);
    for (const node_id id : walked) {
      if (b_[id].op != opcode::reduce) continue;
      reductions.push(id);
      guarded.push(b_.masked(condition, id));
    }
    a.value = b_.replaced(a.value, reductions, guarded);
    a.condition = b_.both(a.condition, condition);
    return a;
  }

  builder& b_;
  list<assignment> at_once_;
  list<scoped> scoped_;
  node_list records_;
  node_list recorded_;
};

}  // namespace pleat::detail
