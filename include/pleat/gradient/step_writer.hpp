// Writes the update of a reverse sweep or of a history, whose every step makes several assignments.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

// An assignment may be made at each point of a scope, which is the reductions round a read. A short scope is written
// out. The points of the others take turns, in a loop of phases inside the step.
class step_writer {
 public:
  enum class order : std::uint8_t { forwards, backwards };

  constexpr explicit step_writer(builder& b) : b_(b), phases_(b.integer(0)) {}

  constexpr bool is_written_out(const loop_list& scope) const {
    constexpr int64 most_points = 32;
    const node_id points = b_.points_in(scope);
    return b_.is_constant(points) && b_[points].value() >= 0 && b_[points].value() <= most_points;
  }

  constexpr void add(const assignment& a, const loop_list& scope = {}) {
    const node_id points = b_.points_in(scope);
    if (is_written_out(scope)) {
      for (int point = 0; point < b_[points].value(); ++point) at_once_.push(at_point(a, scope, b_.integer(point)));
      return;
    }
    const node_id end = b_.plus(phases_, points);
    in_phases_.push({a, scope, {phases_, end}});
    phases_ = end;
  }

  // Going forwards, the phases come before the rest of a step. Going backwards, they come after it.
  constexpr void define(const loop_list& steps, order direction) {
    const bool is_reversed = direction == order::backwards;
    list<assignment> all = at_once_;
    if (!in_phases_.empty()) {
      const node_id own_phase = is_reversed ? b_.integer(-1) : phases_;
      const ends all_phases = is_reversed ? ends{own_phase, phases_} : ends{b_.integer(0), b_.offset(phases_, 1)};
      const node_id phase = b_.new_variable(variable_kind::range, all_phases);
      for (assignment& each : all) each = only_if(b_.op(opcode::equal, phase, own_phase), each);
      for (const phased& each : in_phases_) {
        const node_id has_begun = b_.op(opcode::greater_equal, phase, each.phases.begin);
        const node_id is_now = b_.both(has_begun, b_.op(opcode::less, phase, each.phases.end));
        all.push(only_if(is_now, at_point(each.made, each.scope, b_.minus(phase, each.phases.begin))));
      }
    }

    node_list now;
    for (const loop_variable& each : steps) {
      const node_id step = b_.new_variable(variable_kind::range, each.over, each.id);
      now.push(is_reversed ? b_.minus(b_.offset(b_.plus(each.over.begin, each.over.end), -1), step) : step);
    }
    add_definition(b_.p, b_.replaced(make_assignments(b_.p.nodes, all), ids_of(steps), now));
  }

 private:
  struct phased {
    assignment made = {};
    loop_list scope = {};
    ends phases = {};
  };

  // The points of a scope are numbered from 0, with the first loop fastest.
  constexpr assignment at_point(const assignment& a, const loop_list& scope, node_id number) {
    if (scope.empty()) return a;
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
    for (const node_id id : traversal{}(b_.p.nodes, a.value, is_outside_reductions)) {
      if (b_[id].op != opcode::reduce) continue;
      reductions.push(id);
      guarded.push(b_.masked(condition, id));
    }
    a.value = b_.replaced(a.value, reductions, guarded);
    a.condition = b_.both(a.condition, condition);
    return a;
  }

  builder& b_;
  node_id phases_;  // How many there are so far.
  list<assignment> at_once_;
  list<phased> in_phases_;
};

}  // namespace pleat::detail
