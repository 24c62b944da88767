// Lays a kernel's live nodes out as instructions.
#pragma once

#include "kernel_graph.hpp"

namespace pleat::detail {

class emitter {
 public:
  constexpr explicit emitter(kernel_graph& k)
      : k_(k), live_(k.nodes.size(), false), slots_(k.nodes.size(), none), members_(k.scopes.size(), {}) {
    for (const node_id id : k.effects) live_[id] = true;
    for (node_id id = k.nodes.size() - 1; id >= 0; --id) {
      if (!live_[id]) continue;
      const node& n = k.nodes[id];
      for (int i = 0; i < n.count; ++i) live_[n.in[i]] = true;
      members_[k.about(id).scope].push(id);
      if (n.type == element::boolean || !k.about(id).varying) continue;
      narrowest = lesser(narrowest, size_of(n.type));
      widest = greater(widest, size_of(n.type));
    }
  }

  // In bytes, of the values that vary.
  int narrowest = 8;
  int widest = 1;
  int cost = 0;  // Operations in the innermost loop, each counted as often as its reductions might repeat it.

  constexpr list<instruction> run() {
    emit_scope(0, 1);
    return static_cast<list<instruction>&&>(code_);
  }

 private:
  constexpr void emit_scope(int scope, int repeats) {
    for (int i = members_[scope].size() - 1; i >= 0; --i) {
      const node_id id = members_[scope][i];
      const opcode op = k_.nodes[id].op;
      if (op == opcode::total) {
        const node_id accumulator = k_.nodes[k_.nodes[id].in[0]].in[0];
        for (int child = 1; child < k_.scopes.size() && slots_[accumulator] == none; ++child)
          if (k_.scopes[child].accumulators.contains(accumulator)) emit_loop(child, repeats);
        slots_[id] = slots_[accumulator];
      } else if (op != opcode::loop && op != opcode::accumulator && op != opcode::pin) {
        emit(id);
        if (scope != 0) cost = lesser(cost + repeats * (op >= opcode::cbrt && op < opcode::cast ? 20 : 1), 1 << 20);
      }
    }
    for (int child = 1; child < k_.scopes.size(); ++child)
      if (k_.scopes[child].parent == scope && k_.scopes[child].first_total == none) emit_loop(child, repeats);
  }

  constexpr void emit_loop(int scope, int repeats) {
    for (const node_id accumulator : k_.scopes[scope].accumulators)
      if (live_[accumulator]) emit(accumulator);
    const node_id id = k_.scopes[scope].loop;
    const int at = emit(id);
    if (const node& n = k_.nodes[id]; n.count == 2) {
      const node &begin = k_.nodes[n.in[0]], &end = k_.nodes[n.in[1]];
      const cell trips = begin.op == opcode::constant && end.op == opcode::constant ? end.payload - begin.payload : 64;
      repeats = static_cast<int>(lesser<cell>(repeats * greater<cell>(trips, 1), 1 << 16));
    }
    emit_scope(scope, repeats);
    code_[at].payload = code_.size() - at - 1;
    code_[at].step = k_.scopes[scope].step;
  }

  // The type that a varying bool is kept in: one as wide as what it came from.
  constexpr element mask_type(const instruction& made, const node& n) const {
    for (int i = n.op == opcode::select ? 1 : 0; i < made.count; ++i)
      if (varies(made.in[i]) || k_.nodes[n.in[i]].type != element::boolean)
        return integer_of(size_of(type_in(made.in[i])), true);
    return type_in(made.in[0]);
  }

  constexpr int emit(node_id id) {
    const node& n = k_.nodes[id];
    const bool varying = k_.about(id).varying;
    const bool is_pinned = n.op >= opcode::load && n.op <= opcode::accumulator && n.op != opcode::loop;
    instruction made{n.op, 0, n.count - (is_pinned ? 1 : 0), {}, n.payload, n.extra, 0};
    for (int i = 0; i < made.count; ++i) made.in[i] = slots_[n.in[i]];

    const element type = varying && n.type == element::boolean ? mask_type(made, n) : n.type;
    if (is_elementwise(n.op)) {
      const element from = operand_type(k_.nodes, n);
      made.extra = static_cast<int>(from == element::boolean ? type : from);
    }
    if (n.op == opcode::accumulate) {
      made.out = made.in[0];
      made.in[0] = made.in[--made.count];
    } else if (n.op == opcode::store || n.op == opcode::scatter || n.op == opcode::assign) {
      made.out = make_slot(type, false, 0);
    } else {
      made.out = make_slot(type, varying, used_[make_slot(type, varying, 0)]++);
    }
    slots_[id] = made.out;
    return code_.push(made);
  }

  kernel_graph& k_;
  list<bool> live_;
  list<slot> slots_;
  list<list<node_id>> members_;  // Of each scope, last first.
  list<instruction> code_;
  int used_[slot_kinds] = {};
};

}  // namespace pleat::detail
