// Adds passes to a GPU kernel: their code, and the barriers between them.
#pragma once

#include "../kernel/regroup.hpp"
#include "../kernel/thread_code.hpp"

namespace pleat::detail {

// Remembers which tiles have been written since the last barrier.
class pass_builder {
 public:
  constexpr pass_builder(program& p, const dependence_table& deps, summarizer& summaries, kernel_draft& draft,
                         gpu_plan<list>& out, int threads)
      : p_(p), deps_(deps), summaries_(summaries), draft_(draft), out_(out), threads_(threads) {}

  // Axes with nothing said of their tiles yet: those with threads first, and ranges last.
  constexpr list<axis_shape> axes_for(definition_id d, const tiling& t) {
    const dependences& deps = deps_[d];
    const auto is_free = [&](int v) { return deps.variables[v].independent || t.of[v].is_scattered_in_cells; };
    list<int> order;
    for (const int v : t.order)
      if (is_free(v)) order.push(v);
    for (const bool free : {true, false})
      for (int v = 0; v < deps.variables.size(); ++v)
        if (is_free(v) == free) order.include(v);

    list<axis_shape> axes;
    int sharers = 1;
    for (const int v : order) {
      axis_shape a{v, !is_free(v), t.has_cells() ? t.of[v].copies : 1};
      if (a.is_range) a.copies = t.has_cells() ? 1 : t.of[v].threads;
      while (a.is_range && sharers * a.copies > threads_) a.copies /= 2;
      if (a.is_range) sharers *= a.copies;
      a.words = draft_.new_words(3);
      if (!axes.empty()) axes.back().is_slowest = a.is_range && !axes.back().is_range;
      a.is_slowest = !a.is_range;
      axes.push(a);
    }
    return axes;
  }

  // `descriptor` is where the definition writes.
  constexpr pass_shape& add_definition(definition_id d, const tiling& t, const list<axis_shape>& axes, int descriptor,
                                       pass_role role) {
    thread_coder coder(p_, draft_, d, deps_[d], axes, t, descriptor);
    pass_shape shape = shape_for(d, axes, combines_totals(t.shares) ? 4 : 1);
    shape.shares = t.shares;
    const int first_access = draft_.source.accesses.size();
    shape.may_idle = role != pass_role::own || t.shares == sharing::atomics;
    shape.has_interior = t.has_cells() && shape.free_axes > 0;
    shape.has_thread_per_cell = shape.has_thread_per_cell || (t.is_open && t.shares != sharing::atomics);

    interior inside;
    if (shape.has_interior) {
      inside = cell_interior_finder(p_, d, deps_[d], axes, summaries_).run();
      if (coder.cell.copies > 1) inside.nodes = with_stencils_regrouped(p_.nodes, inside.nodes);
      shape.fast = coder.definition(inside.nodes, t.shares, true);
      shape.copies = coder.cell.copies;
      for (const assumption& each : coder.assumptions) shape.has_wide_loads = shape.has_wide_loads || each.width > 1;
    }
    // For a single point, fast code differs from plain only by the edges that it lacks.
    const bool serves_both = shape.has_interior && inside.guards.empty();
    if (t.shares == sharing::scan) {
      shape.plain = coder.scan_term(t.prefix_operation);
      shape.combine = t.prefix_operation;
    } else {
      shape.plain = serves_both ? shape.fast : coder.definition(deps_[d].nodes, t.shares, false);
    }
    if (combines_totals(t.shares)) {
      shape.finish = coder.finish();
      shape.partials = draft_.arrays++;
    }
    return add(shape, first_access,
               {d, role, add_all(out_.common.guards, inside.guards), add_all(out_.assumptions, coder.assumptions)});
  }

  // The passes before and after a scatter into a copy of its target, over `axes`.
  constexpr pass_shape& add_copy_pass(definition_id d, const list<axis_shape>& axes, int copy, pass_role role) {
    const stage_id stage = p_.definitions[d].stage;
    const definition_id first = p_.stages[stage].definitions[0];
    tiling plain{{axes.size(), {}}};
    const bool clears = role == pass_role::clears_copy;
    thread_coder coder(p_, draft_, first, deps_[first], axes, plain, clears ? copy : draft_.descriptor_for(stage));
    pass_shape shape = shape_for(d, axes, 1);
    const int first_access = draft_.source.accesses.size();
    shape.may_idle = true;
    shape.plain = clears ? coder.clear(deps_[d].combine) : coder.flush(copy, deps_[d].combine);
    return add(shape, first_access, {d, role, {}, {}});
  }

 private:
  constexpr pass_shape shape_for(definition_id d, const list<axis_shape>& axes, int flag_words) {
    pass_shape shape{add_all(draft_.source.axes, axes)};
    shape.flags = draft_.new_words(flag_words);
    shape.threads = threads_;
    shape.combine = deps_[d].combine;
    shape.type = p_.stages[p_.definitions[d].stage].stored_type();
    int64 cells = 1;
    for (const axis_shape& a : axes) {
      shape.sharers *= a.is_range ? a.copies : 1;
      shape.free_axes += a.is_range ? 0 : 1;
      if (!a.is_range) cells = a.cells < 0 ? INT_MAX : lesser<int64>(cells * a.cells, INT_MAX);
    }
    shape.has_thread_per_cell = cells <= threads_ / shape.sharers;
    return shape;
  }

  // A pass waits if it touches a tile that was written since the last barrier.
  constexpr pass_shape& add(pass_shape shape, int first_access, const pass_notes& notes) {
    const kernel_source<list>& source = draft_.source;
    for (int a = first_access; a < source.accesses.size(); ++a)
      shape.waits = shape.waits || written_.contains(source.accesses[a].array);
    if (shape.waits) written_.clear();
    for (int i = shape.plain.begin; i < shape.plain.end; ++i)
      if (const instruction& each = source.code[i]; each.op == opcode::store || each.op == opcode::scatter)
        if (const int array = source.accesses[static_cast<int>(each.payload)].array; array < 0) written_.push(array);
    draft_.notes.push(notes);
    return draft_.source.passes[draft_.source.passes.push(shape)];
  }

  program& p_;
  const dependence_table& deps_;
  summarizer& summaries_;
  kernel_draft& draft_;
  gpu_plan<list>& out_;
  int threads_;
  list<int> written_;
};

}  // namespace pleat::detail
