// Turns an expression into interval ops that bound its value.
#pragma once

#include "summaries.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

constexpr extremes bounds_of(const interval_op& entry, const extremes* operands) {
  for (int i = 0; i < entry.count; ++i)
    if (operands[i].lo > operands[i].hi) return operands[i];  // From an empty range.
  if (entry.op == opcode::reduce) return {operands[0].lo, operands[1].hi - 1};
  if (entry.op == opcode::bit_cast || entry.op == opcode::rounded) return any_value(entry.type);
  if (entry.op == opcode::cast) return operation<opcode::cast>::bounds(entry.type, entry.operand_type, operands[0]);
  return entry.bounds(entry.operand_type, operands);
}

constexpr interval_op interval_op_for(const node_table& nodes, const node& n) {
  return {n.op,
          n.type,
          operand_type(nodes, n),
          true,
          n.count,
          {},
          {},
          is_elementwise(n.op) ? entry_of(n.op).bounds : nullptr};
}

// The values that are the same all through a call and that bounds or kernels use. They are worked out once per call.
using uniform_list = list<node_id>;

// Adds the ops for an expression, following reads into the stages that compute coordinates.
class value_bounder {
 public:
  constexpr value_bounder(const program& p, const dependence_table& deps, list<interval_op>& ops,
                          uniform_list& uniforms)
      : p_(p), deps_(deps), ops_(ops), uniforms_(uniforms) {}

  bool is_cut_short = false;  // Since the last start.

  // Ops made from now on are for this definition.
  constexpr void start(definition_id definition) {
    definition_ = definition;
    first_op_ = ops_.size();
    is_cut_short = false;
    in_definition_.forget_all();
  }

  // The next op stands for an atom of an index, and its extremes are set by whoever evaluates it.
  constexpr void leave_open(node_id atom) { in_definition_.set(atom, constant_op(any_value(p_.nodes[atom].type))); }

  constexpr int op_of(node_id id) {
    if (p_.nodes[id].is_uniform()) return uniform_op(id);
    return bound(id, in_definition_);
  }

 private:
  static constexpr int max_ops_of_substitution = 256;

  constexpr int constant_op(extremes known) {
    return ops_.push({opcode::constant, element::i32, element::i32, true, 0, {}, known, nullptr});
  }

  constexpr int uniform_op(node_id id) {
    if (per_call_[id] != none) return per_call_[id];
    const node& n = p_.nodes[id];
    if (n.op == opcode::constant) return per_call_.set(id, constant_op(exactly(n.type, n.value())));
    return per_call_.set(
        id, ops_.push({opcode::uniform, n.type, n.type, true, 0, {uniforms_.include(id)}, any_value(n.type), nullptr}));
  }

  // Folds what it can. <cmath> is left for the call, where its bounds are tighter.
  constexpr int add(interval_op entry) {
    extremes operands[3] = {};
    bool known = !is_approximate(entry.op);
    for (int i = 0; i < entry.count; ++i) {
      const interval_op& operand = ops_[entry.in[i]];
      entry.per_call = entry.per_call && operand.per_call;
      known = known && operand.op == opcode::constant;
      operands[i] = operand.known;
    }
    entry.known = bounds_of(entry, operands);
    return known ? constant_op(entry.known) : ops_.push(entry);
  }

  constexpr int add(opcode op, element type, int a, int b) {
    return add({op, type, type, true, 2, {a, b}, {}, is_elementwise(op) ? entry_of(op).bounds : nullptr});
  }

  constexpr int bound(node_id root, node_map<int>& ops) {
    const auto is_new = [&](node_id id, const node& n) {
      if (ops[id] != none || n.is_uniform() || n.op == opcode::carried || is_fold(n)) return false;
      return n.op != opcode::read || follows_coordinates(n);
    };
    const list<node_id> walked = walk_(p_.nodes, root, is_new);
    for (const node_id id : walked)
      if (ops[id] == none) ops.set(id, bound_one(id, ops));
    return ops[root];
  }

  constexpr int bound_one(node_id id, const node_map<int>& ops) {
    const node& n = p_.nodes[id];
    if (n.is_uniform()) return uniform_op(id);
    if (n.op == opcode::read) return bound_read(n, ops);
    if (n.op == opcode::between) return add(opcode::reduce, element::i32, ops[n.in[1]], ops[n.in[2]]);
    if (n.op == opcode::carried || is_fold(n)) return unknown_op(n.type);
    if (n.op == opcode::reduce) return bound_reduction(n, ops[n.in[1]]);
    if (n.op == opcode::variable) {
      const variable_info& v = p_.variables[n.variable()];
      if (v.kind == variable_kind::reduced)
        return add(opcode::reduce, element::i32, uniform_op(v.begin), uniform_op(v.end));
      return ops_.push({opcode::variable,
                        n.type,
                        n.type,
                        false,
                        0,
                        {deps_[definition_].position_of(n.variable())},
                        any_value(n.type),
                        nullptr});
    }
    interval_op entry = interval_op_for(p_.nodes, n);
    for (int i = 0; i < n.count; ++i) entry.in[i] = ops[n.in[i]];
    return add(entry);
  }

  // The term's own bounds serve only if the range is known not to be empty.
  constexpr int bound_reduction(const node& n, int term) {
    const variable_info& range = p_.variables[reduced_variable(p_.nodes, n)];
    const node& begin = p_.nodes[range.begin];
    const node& end = p_.nodes[range.end];
    const auto combine = n.combiner();
    const bool is_known = begin.op == opcode::constant && end.op == opcode::constant && begin.value() < end.value();
    const interval_op inner = ops_[term];
    if (is_known && is_integer(n.type) && inner.op == opcode::constant && inner.known.lo <= inner.known.hi) {
      if (combine == opcode::min || combine == opcode::max) return term;
      if (combine == opcode::add)
        return add(opcode::multiply, n.type, term, constant_op(exactly(element::i64, end.value() - begin.value())));
    }
    return constant_op(any_value(n.type));
  }

  // The expression that a read gives; none if its stage is an input or has updates.
  constexpr node_id expression_of(const node& read) const {
    const list<definition_id>& definitions = p_.stages[read.stage()].definitions;
    return definitions.size() == 1 ? p_.value_of(definitions[0], read.which_value()) : no_node;
  }

  // Whether what is read is made from its coordinates, and not only from data found at them.
  constexpr bool follows_coordinates(const node& read) {
    const node_id value = expression_of(read);
    if (value == none) return false;
    if (follows_[value] == none) {
      const auto outside_reads = [](node_id, const node& n) { return n.op != opcode::read; };
      bool follows = false;
      const list<node_id> walked = traversal{}(p_.nodes, value, outside_reads);
      for (const node_id id : walked) {
        const node& n = p_.nodes[id];
        follows = follows || n.op == opcode::variable || (n.op == opcode::read && follows_coordinates(n));
      }
      follows_.set(value, follows ? 1 : 0);
    }
    return follows_[value] == 1;
  }

  constexpr int unknown_op(element type) {
    unknown_.grow_to(element_count, none);
    int& known = unknown_[static_cast<int>(type)];
    if (known == none) known = constant_op(any_value(type));
    return known;
  }

  constexpr int surveyed_op(const node& read) {
    for (const int known : surveyed_)
      if (ops_[known].in[0] == read.stage() && ops_[known].in[1] == read.which_value()) return known;
    const extremes any = any_value(read.type);
    surveyed_.push(
        ops_.push({opcode::read, read.type, read.type, true, 0, {read.stage(), read.which_value()}, any, nullptr}));
    return surveyed_.back();
  }

  constexpr int bound_read(const node& read, const node_map<int>& ops) {
    const node_id value = expression_of(read);
    if (const stage_info& source = p_.stages[read.stage()]; source.is_surveyed && source.format == float_format::plain)
      return surveyed_op(read);
    if (value == none) return unknown_op(read.type);
    const bool here = follows_coordinates(read) && ops_.size() - first_op_ < max_ops_of_substitution;
    is_cut_short = is_cut_short || (!here && follows_coordinates(read));
    if (!here && anywhere_[value] != none) return anywhere_[value];

    const node& target = p_.target_of(p_.stages[read.stage()].definitions[0]);
    node_map<int> inside;
    for (int d = 0; d < read.count; ++d) inside.set(target.in[d], here ? ops[read.in[d]] : unknown_op(element::i32));
    const int result = bound(value, inside);
    return here ? result : anywhere_.set(value, result);
  }

  const program& p_;
  const dependence_table& deps_;
  list<interval_op>& ops_;
  uniform_list& uniforms_;
  node_map<int> anywhere_;  // The op that bounds each stage's expression over the whole grid.
  node_map<int> follows_;
  list<int> unknown_;  // The op for any value of each type.
  list<int> surveyed_;
  node_map<int> per_call_;
  node_map<int> in_definition_;
  traversal walk_;
  definition_id definition_ = no_definition;
  int first_op_ = 0;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
