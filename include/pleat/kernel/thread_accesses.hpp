// Adds the loads and stores of one point of a GPU's pass. They keep their indices apart, so that templates can repeat
// them for each point of a cell, and the compiler can see which are the same.
#pragma once

#include "cell_edges.hpp"
#include "cell_shape.hpp"
#include "kernel_draft.hpp"
#include "open_loops.hpp"

namespace pleat::detail {

// One index of an access, whose values have no slots yet.
struct placed_index {
  access_index index = {};
  node_id base = no_node;
  node_id past_cell = no_node;
  node_id limit = no_node;  // The end of the region that acts there.
  unsigned variables = 0;   // A bit for each coordinate that it depends on.
  int follows = none;       // A coordinate that is a term of it.
  bool is_multiple = false;
};

// The payload of a load, store or scatter node is the number of one of these.
struct thread_access {
  int descriptor = none;
  list<placed_index> indices = {};  // Innermost first.
};

// assignments.hpp says what its members are for.
class thread_accesses {
 public:
  struct location {
    element type;
    int access;
    node_id bases;  // A pin that keeps them alive.
  };

  // `target_descriptor` is where the stage is written.
  constexpr thread_accesses(const program& p, kernel_draft& draft, kernel_graph& graph, const open_loops& nest,
                            const cell_shape& cell, stage_id stage, int target_descriptor)
      : p_(p),
        draft_(draft),
        graph_(graph),
        cell_(cell),
        stage_(stage),
        target_descriptor_(target_descriptor),
        latest_(nest.innermost) {}

  list<thread_access> made;

  constexpr stage_id stage() const { return stage_; }
  constexpr node_id latest() const { return latest_; }
  constexpr void enter(node_id loop) { latest_ = loop; }

  // `read` has the kernel's nodes for indices. The load stays inside `loops`, unless that is none.
  constexpr node_id load_value(node_id /*id*/, node read, node_id loops) {
    const node_id pin = read.stage() == stage_ ? graph_.pin_both(latest_, loops) : loops;
    const node_id loaded = load_target(locate(read, draft_.descriptor_for(read.stage())), pin);
    return from_memory(graph_.nodes, p_.stages[read.stage()], read.type, loaded);
  }

  constexpr location locate_target(node_id /*id*/, const node& target) { return locate(target, target_descriptor_); }

  constexpr location locate(const node& read, int descriptor) {
    thread_access access{descriptor};
    node_id bases = graph_.no_pin();
    for (const int d : draft_.storage_order(read.stage())) {
      access.indices.push(place(read.in[d], draft_.descriptors[descriptor].strides[d]));
      bases = graph_.pin_both(graph_.pin_both(bases, access.indices.back().base), access.indices.back().past_cell);
    }
    if (p_.stages[read.stage()].value_count > 1) {
      const node_id value = make_constant(graph_.nodes, element::i32, read.which_value());
      access.indices.push(place(value, draft_.descriptors[descriptor].strides[read.count]));
    }
    return {as_number(p_.stored_type_of(read)), made.push(static_cast<thread_access&&>(access)), bases};
  }

  // `pin` may be none.
  constexpr node_id load_target(const location& at, node_id pin) {
    return graph_.add(opcode::load, at.type, {graph_.pin_both(at.bases, pin)}, at.access);
  }

  // Combines the value with its target, unless `combine` is assign. Threads that may collide do so atomically.
  constexpr void store_all(const list<location>& targets, const list<node_id>& values, opcode combine, node_id pin,
                           bool may_collide) {
    const opcode op = may_collide ? opcode::scatter : opcode::store;
    const int extra = static_cast<int>(may_collide ? combine : opcode::assign);
    list<node_id> encoded;  // First, so that nothing comes between the stores.
    for (int k = 0; k < targets.size(); ++k)
      encoded.push(to_memory(graph_.nodes, p_.stages[stage_], targets[k].type, values[k]));
    for (int k = 0; k < targets.size(); ++k) {
      const location& at = targets[k];
      node_id value = encoded[k];
      if (combine != opcode::assign && !may_collide) value = make(graph_.nodes, combine, load_target(at, pin), value);
      latest_ = graph_.add(op, at.type, {value, graph_.pin_both(at.bases, pin)}, at.access, extra);
      graph_.effects.push(latest_);
      pin = latest_;
    }
  }

  // Threads that share a total hand it to the block, which combines them in a tree.
  constexpr void store_totals(const list<location>& targets, const list<node_id>& totals, opcode combine, node_id pin,
                              bool threads_meet) {
    if (!threads_meet) return store_all(targets, totals, combine, pin, false);
    const element type = p_.stages[stage_].stored_type();
    graph_.effects.push(graph_.add(opcode::assign, type, {make_cast(graph_.nodes, type, totals[0])}));
  }

 private:
  constexpr unsigned coordinates_in(node_id id) {
    while (coordinates_.size() <= id) {
      const node& n = graph_.nodes[coordinates_.next_id()];
      // An accumulator's later values are not among its operands.
      unsigned all = n.op == opcode::accumulator ? ~0U : 0;
      if (n.op == opcode::coordinate) all = 1U << (n.payload == none ? n.extra : n.payload);
      for (int i = 0; i < n.count; ++i) all |= coordinates_[n.in[i]];
      coordinates_.push(all);
    }
    return coordinates_[id];
  }

  // An index less its constant. A sum is made in 64 bits, since it could wrap where the whole index does not.
  constexpr node_id base_of(const affine& form) {
    if (form.count == 1 && form.coefficients[0] == 1) return form.atoms[0];
    node_id sum = no_node;
    for (int i = 0; i < form.count; ++i) {
      node_id term = make_cast(graph_.nodes, element::i64, form.atoms[i]);
      if (form.coefficients[i] != 1)
        term =
            make(graph_.nodes, opcode::multiply, term, make_constant(graph_.nodes, element::i64, form.coefficients[i]));
      sum = sum == none ? term : make(graph_.nodes, opcode::add, sum, term);
    }
    return sum;
  }

  constexpr bool differs_within_cell(node_id id) {
    for (int v = 0; v < cell_.counts.size(); ++v)
      if (cell_.counts[v] > 1 && (coordinates_in(id) >> v & 1) != 0) return true;
    return false;
  }

  // The points of a cell share an index's base if only one coordinate moves it, at a constant rate.
  constexpr placed_index place(node_id id, amount stride) {
    if (const node edge = graph_.nodes[id]; is_pinned_edge(edge)) {
      placed_index result = place(edge.in[0], stride);
      result.past_cell = with_one_side(graph_.nodes, edge);
      result.limit = edge.in[reach_of(graph_.nodes, edge) < 0 ? 1 : 2];
      return result;
    }
    const affine form = affine_of(graph_.nodes, id);
    placed_index result{{none, none, none, false, 1, 1, 0, form.offset, stride, 0}, base_of(form)};
    if (result.base == none) return result;
    result.variables = coordinates_in(result.base);
    result.is_multiple = form.count == 1;

    access_index& index = result.index;
    for (int i = 0; i < form.count; ++i) {
      const node& atom = graph_.nodes[form.atoms[i]];
      if (atom.op != opcode::coordinate || index.count > 1) {
        index.is_own = index.is_own || differs_within_cell(form.atoms[i]);
        continue;
      }
      result.follows = static_cast<int>(atom.payload);
      index.every = cell_.every[result.follows];
      index.count = cell_.counts[result.follows];
      index.rate = static_cast<int>(form.coefficients[i]);
    }
    if (index.is_own) index.count = 1;
    return result;
  }

  const program& p_;
  kernel_draft& draft_;
  kernel_graph& graph_;
  const cell_shape& cell_;
  stage_id stage_;
  int target_descriptor_;
  node_id latest_;
  per_node<unsigned> coordinates_;
};

}  // namespace pleat::detail
