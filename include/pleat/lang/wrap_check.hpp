// Refuses narrow arithmetic that can wrap, where C++ would have promoted it and the difference would show.
//
// With a = 200 and b = 100 in uint8, (a + b) / 2 is 22 here and 150 in C++. Each node gets the range that C++ would
// give it, and one whose range leaves its type is followed to where its high bits matter.
#pragma once

#include "narrow.hpp"

namespace pleat::detail {

// Whether the low bits of the result depend only on the low bits of the operands.
constexpr bool keeps_low_bits(opcode op) {
  return op == opcode::add || op == opcode::subtract || op == opcode::multiply || op == opcode::negate ||
         op == opcode::shift_left || op == opcode::bit_and || op == opcode::bit_or || op == opcode::bit_xor ||
         op == opcode::bit_not || op == opcode::select;
}

// What `user` does that makes it wrong for an operand of this narrow type to have wrapped; or nothing.
constexpr std::string_view use_of_high_bits(const node& user, element type) {
  if (user.op == opcode::must_not_wrap) return "saturates";
  if (user.op == opcode::cast) return size_of(user.type) > size_of(type) ? "widens" : "";
  if (size_of(type) > 1) return "";
  if (user.op == opcode::divide || user.op == opcode::modulo) return "divides";
  if (user.op == opcode::shift_right) return "shifts right";
  const opcode op = user.op == opcode::reduce ? user.combiner() : user.op;
  const bool compares = is_comparison(op) || op == opcode::min || op == opcode::max || op == opcode::clamp ||
                        op == opcode::abs || op == opcode::abs_diff;
  return compares ? "compares" : "";
}

// The values that the nodes under one root can have, in any call.
class promoted_ranges {
 public:
  constexpr promoted_ranges(program& p, node_id root) : p_(p), root_(root) {}

  constexpr bool wraps(node_id id) {
    const element type = p_.nodes[id].type;
    if (!is_narrow(type)) return false;
    const extremes all = promoted(id);
    return all.lo < limits_of(type).lo || all.hi > limits_of(type).hi;
  }

 private:
  constexpr extremes actual(node_id id) { return wraps(id) ? limits_of(p_.nodes[id].type) : promoted(id); }

  constexpr extremes promoted(node_id root) {
    const auto is_open = [&](node_id id, const node& n) { return places_[id] == none && n.op != opcode::read; };
    if (places_[root] == none) {
      const list<node_id> walked = walk_(p_.nodes, root, is_open);
      for (const node_id id : walked)
        if (places_[id] == none) places_.set(id, ranges_.push(range_of(p_.nodes[id])));
    }
    return ranges_[places_[root]];
  }

  constexpr extremes range_of(const node& n) {
    switch (n.op) {
      case opcode::constant: return exactly(n.type, n.value());
      case opcode::mistake: return {0, 0};  // It has a message of its own.
      case opcode::variable: return range_of_variable(p_.variables[n.variable()]);
      case opcode::read: return range_of_read(n);
      case opcode::reduce: return range_of_reduction(n);
      case opcode::may_wrap:
      case opcode::must_not_wrap: return actual(n.in[0]);
      case opcode::cast: return operation<opcode::cast>::bounds(n.type, p_.nodes[n.in[0]].type, actual(n.in[0]));
      default: return is_elementwise(n.op) ? range_of_operation(n) : any_value(n.type);
    }
  }

  constexpr extremes range_of_operation(const node& n) {
    extremes operands[3] = {};
    bool is_promoted = is_narrow(n.type) && can_overflow(n.op);
    for (int i = 0; i < n.count; ++i) {
      const bool stays_promoted = keeps_low_bits(n.op) && wraps(n.in[i]);
      operands[i] = stays_promoted ? promoted(n.in[i]) : actual(n.in[i]);
      is_promoted = is_promoted || stays_promoted;
    }
    return entry_of(n.op).bounds(is_promoted ? element::i64 : operand_type(p_.nodes, n), operands);
  }

  constexpr extremes range_of_variable(const variable_info& v) const {
    if (v.begin == none) return any_value(element::i32);
    const node& begin = p_.nodes[v.begin];
    const node& end = p_.nodes[v.end];
    if (begin.op != opcode::constant || end.op != opcode::constant || end.value() <= begin.value())
      return any_value(element::i32);
    return {static_cast<double>(begin.value()), static_cast<double>(end.value() - 1)};
  }

  constexpr extremes range_of_reduction(const node& n) {
    if (is_fold(n)) return any_value(n.type);
    const extremes steps = actual(n.in[0]);
    const extremes term = actual(n.in[1]);
    const auto combine = n.combiner();
    if (!steps.finite() || is_float(n.type)) return any_value(n.type);
    if (combine == opcode::min || combine == opcode::max) return term;
    const double count = steps.hi - steps.lo + 1;
    return combine == opcode::add ? rounded_to(n.type, product_of(term, {count, count})) : any_value(n.type);
  }

  // That of each stage is kept with it, so that a long chain is followed once.
  constexpr extremes range_of_read(const node& read) {
    const int definitions = read.definitions_seen();
    const node& first = p_.nodes[item_of(p_.nodes, root_, 0)];
    const bool is_own = first.op == opcode::assign && p_.nodes[first.in[0]].stage() == read.stage();
    if (definitions == 0 || (is_own && has_range(root_))) return any_value(read.type);

    stage_info& s = p_.stages[read.stage()];
    for (; s.values_as_of < definitions; ++s.values_as_of) {
      const definition_id d = s.definitions[s.values_as_of];
      promoted_ranges ranges(p_, p_.definitions[d].root);
      for (const assignment& each : p_.assignments_of(d)) {
        const extremes assigned = ranges.actual(each.value);
        const int value = p_.nodes[each.target].which_value();
        s.values.grow_to(s.value_count, any_value(read.type));
        s.values[value] = s.values_as_of == 0 ? assigned : hull(s.values[value], assigned);
      }
    }
    return s.values[read.which_value()];
  }

  // Whether an update loops over a range, and so may read its own results.
  constexpr bool has_range(node_id assign) const {
    const list<node_id> walked = traversal{}(p_.nodes, assign);
    for (const node_id id : walked)
      if (is_range(p_, p_.nodes[id])) return true;
    return false;
  }

  program& p_;
  node_id root_;
  traversal walk_;
  node_map<int> places_;
  list<extremes> ranges_;
};

constexpr void refuse_wrapping(program& p, stage_id stage, std::string_view use, element type) {
  const text fault =
      joined(use, " ", name_of(type), " arithmetic that can wrap; widen an operand first, as in ",
             "cast<int>(a) + b, or write cast<std::", name_of(type), "_t>(a + b) to say that wrapping is meant");
  if (stage == none) return refuse(p, "the end of a range ", fault);
  refuse_stage(p, stage, fault);
}

// Checks a definition of `stage`, or with none the end of a range. Returns it without its marks.
constexpr node_id checked_for_wrapping(program& p, stage_id stage, node_id root) {
  if (!p.has_narrow_arithmetic) return root;
  promoted_ranges ranges(p, root);
  replacements unmarked;
  const list<node_id> walked = traversal{}(p.nodes, root);
  for (const node_id id : walked) {
    node n = p.nodes[id];
    for (int i = 0; i < n.count; ++i) {
      const node& operand = p.nodes[n.in[i]];
      if (!is_elementwise(operand.op) || !is_narrow(operand.type)) continue;
      const std::string_view use = use_of_high_bits(n, operand.type);
      if (!use.empty() && ranges.wraps(n.in[i])) refuse_wrapping(p, stage, use, operand.type);
    }
    const bool has_changed = take_operands(n, unmarked);
    if (is_wrap_mark(n.op))
      unmarked.set(id, n.in[0]);
    else if (has_changed)
      unmarked.set(id, remake(p.nodes, n));
  }
  return unmarked[root] == none ? root : unmarked[root];
}

}  // namespace pleat::detail
