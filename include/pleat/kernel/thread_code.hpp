// Builds the code for one point of a GPU's pass. Templates repeat it for each point of a cell, and the compiler shares
// what the copies have in common: that is far cheaper than doing so in constant evaluation.
#pragma once

#include "assignments.hpp"
#include "cheap_divisions.hpp"
#include "kept_slots.hpp"
#include "shared_loads.hpp"
#include "wide_accesses.hpp"

namespace pleat::detail {

// A thread loops along the ranges, if it `has_loops`, and is told its other coordinates.
constexpr open_loops open_thread_loops(program& p, const dependences& deps, const list<axis_shape>& axes,
                                       bool has_loops, kernel_graph& graph) {
  open_loops nest;
  nest.innermost = graph.no_pin();
  for (int i = axes.size() - 1; i >= 0; --i) {
    const int v = axes[i].variable;
    node_id value = make_leaf(graph.nodes, opcode::coordinate, element::i32, v);
    if (axes[i].is_range && has_loops) {
      nest.innermost = graph.open_loop(v);
      value = graph.add(opcode::counter, element::i32, {nest.innermost}, 1);
    }
    nest.jammed.push({make_variable(p.nodes, deps.variables[v].id), value, 1, false});
    nest.jammed.push({make_place_in_cell(p.nodes, v), make_place_in_cell(graph.nodes, v), 1, false});
  }
  return nest;
}

// Adds each stretch of code that one pass needs to a kernel.
class thread_coder {
 public:
  // `axes` are in the order of a pass. `target_descriptor` is where the stage is written.
  constexpr thread_coder(program& p, kernel_draft& draft, definition_id d, const dependences& deps,
                         const list<axis_shape>& axes, const tiling& tiles, int target_descriptor)
      : cell(cell_of(axes, deps.variables.size(), tiles.vector_variable)),
        p_(p),
        draft_(draft),
        deps_(deps),
        axes_(axes),
        tiles_(tiles),
        d_(d),
        stage_(p.definitions[d].stage),
        target_descriptor_(target_descriptor) {}

  cell_shape cell;
  list<assumption> assumptions;  // Of all the fast code so far.

  // `order` is the traversal of the definition's root, perhaps stripped of edges.
  constexpr slice definition(const list<node_id>& order, sharing shares, bool is_fast) {
    code_builder s(*this, true, is_fast && cell.copies > 1);
    const bool has_ranges = s.graph.depth() > 0;
    if (has_ranges && shares != sharing::atomics && works_on_one_element(p_, d_, deps_)) s.nest.carrying_scope = 1;
    s.writer.write(d_, deps_, traversal{}(p_.nodes, with_cheap_divisions(p_.nodes, order)), shares != sharing::never);
    return lay_out(s, is_fast);
  }

  // Hands the term of one step of a prefix scan to the warp.
  constexpr slice scan_term(opcode op) {
    code_builder s(*this, false, false);
    const list<node_id> order = term_of_prefix_scan(p_, d_, deps_, op);
    s.expressions.companions.note_reductions(p_, order);
    s.writer.start_turn(0);
    s.accesses.store_totals({}, s.expressions.in_each_copy(order.back()), opcode::assign, no_node, true);
    return lay_out(s, false);
  }

  // Puts the total of a tree or a scan into its element.
  constexpr slice finish() {
    code_builder s(*this, false, false);
    const node_id total = s.graph.add(opcode::across_threads, p_.stages[stage_].stored_type(), {});
    s.writer.start_turn(0);
    const node_id target = p_.assignments_of(d_)[0].target;
    s.accesses.store_all(s.writer.locate_targets(target), {total}, deps_.combine, no_node, false);
    return lay_out(s, false);
  }

  // These two take a stage's first definition, whose variables are its dimensions.
  constexpr slice clear(opcode combine) {
    code_builder s(*this, false, false);
    const element type = p_.stages[stage_].stored_type();
    const node_id nothing = make_constant(s.graph.nodes, as_number(type), neutral_of(combine, type));
    s.writer.start_turn(0);
    for (const assignment& a : p_.assignments_of(d_))
      s.accesses.store_all(s.writer.locate_targets(a.target), {nothing}, opcode::assign, no_node, false);
    return lay_out(s, false);
  }

  constexpr slice flush(int from_descriptor, opcode combine) {
    code_builder s(*this, false, false);
    s.writer.start_turn(0);
    for (const assignment& a : p_.assignments_of(d_)) {
      const list<thread_accesses::location> targets = s.writer.locate_targets(a.target);
      const node read = s.expressions.values.with_operands_of(p_.nodes[a.target], 0);
      const node_id part = s.accesses.load_target(s.accesses.locate(read, from_descriptor), no_node);
      s.accesses.store_all(targets, {part}, combine, no_node, true);
    }
    const slice made = lay_out(s, false);
    for (int at = made.begin; at < made.end; ++at)
      if (code()[at].op == opcode::scatter) code()[at].step = 1;
    return made;
  }

 private:
  // A stretch of code while it is being built.
  struct code_builder {
    constexpr code_builder(const thread_coder& c, bool has_loops, bool is_repeated)
        : nest(open_thread_loops(c.p_, c.deps_, c.axes_, has_loops, graph)),
          accesses(c.p_, c.draft_, graph, nest, c.cell, c.stage_, c.target_descriptor_),
          expressions(c.p_, c.draft_.all_uniforms(), graph, nest, accesses, {}),
          writer(c.p_, graph, nest, accesses, expressions) {
      nest.is_repeated = is_repeated;
    }

    kernel_graph graph;
    open_loops nest;
    thread_accesses accesses;
    expression_builder<thread_accesses> expressions;
    assignment_writer<thread_accesses> writer;
  };

  constexpr list<instruction>& code() { return draft_.source.code; }

  // Emits the instructions, and points them at the kernel's own tables.
  constexpr slice lay_out(code_builder& s, bool is_fast) {
    emitter layout(s.graph, code());
    const slice made = layout.run();
    const bool may_meet_neighbours = !deps_.self_reads.empty() || deps_.targets_may_meet;
    access_recorder recorder(p_, draft_, cell, layout, is_fast, may_meet_neighbours ? stage_ : no_stage, assumptions);
    list<int> loop_ends{made.end};
    list<int> loops{none};
    list<list<stable_load>> runs(1, {});
    for (int at = made.begin; at < made.end; ++at) {
      if (loop_ends.back() == at || takes_whole_cell(code()[at])) runs.push({});
      while (loop_ends.back() == at) {
        loop_ends.pop();
        loops.pop();
      }
      instruction& i = code()[at];
      const auto number = static_cast<int>(i.payload);
      if (i.op == opcode::uniform) {
        i.payload = draft_.word_for(number);
      } else if (i.op == opcode::coordinate) {
        const int variable = number == none ? i.extra : number;
        i.extra = cell.counts[variable];
        i.step = cell.every[variable];
      } else if (i.op == opcode::load || i.op == opcode::store || i.op == opcode::scatter) {
        const thread_access& access = s.accesses.made[number];
        i.payload = recorder.record(access, i.op != opcode::load, loops.back());
        if (i.op == opcode::load && draft_.descriptors[access.descriptor].stage != stage_)
          runs.back().push({&access, draft_.source.accesses.back().indices, i.out});
      } else if (i.op == opcode::loop && !is_branch(i)) {
        i.step = steps_to_unroll(at, is_fast ? cell.copies : 1);
        loop_ends.push(at + 1 + number);
        loops.push(at);
      }
    }
    recorder.finish(made);
    for (const list<stable_load>& loads : runs) share_loads(loads, is_fast ? cell.copies : 1, draft_.source.indices);
    mark_kept_slots(draft_.source, made);
    return made;
  }

  // Only a short innermost loop is unrolled unasked.
  constexpr int steps_to_unroll(int loop, int copies) {
    constexpr int usual_steps = 4;
    constexpr int most_steps = 32;
    constexpr int short_body = 1024;
    const instruction& own = code()[loop];
    for (int at = loop + 1; at <= loop + own.payload; ++at)
      if (code()[at].op == opcode::accumulate && code()[at].out == own.out) return 1;  // It may end early.
    if (own.extra != none && tiles_.of[own.extra].copies > 1) return lesser(tiles_.of[own.extra].copies, most_steps);
    for (int at = loop + 1; at <= loop + own.payload; ++at)
      if (code()[at].op == opcode::loop && !is_branch(code()[at])) return 1;
    return own.payload * copies <= short_body ? usual_steps : 1;
  }

  program& p_;
  kernel_draft& draft_;
  const dependences& deps_;
  const list<axis_shape>& axes_;
  const tiling& tiles_;
  definition_id d_;
  stage_id stage_;
  int target_descriptor_;
};

}  // namespace pleat::detail
