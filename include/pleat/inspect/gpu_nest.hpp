// The loops of a plan for a GPU: each kernel's blocks, then the threads of each of its passes.
#pragma once

#include "nest_writer.hpp"

namespace pleat::detail {

class gpu_nest_writer : nest_writer {
 public:
  explicit gpu_nest_writer(const pass_results& w) : nest_writer(w), plan_(borrowed(w.for_gpu)) {}

  document run() {
    const list<int> last_uses = last_uses_in(plan_);
    for (int number = 0; number < plan_.kernels.size(); ++number) {
      const gpu_kernel& k = plan_.kernels[number];
      const definition_id d = own_definition(plan_, k);
      start(d, "global", 0);
      write_kernel(k, d);
      for (const stage_id stage : plan_.common.bounds.order)
        if (last_uses[stage] == number && plan_.common.stages[stage].is_whole &&
            p_.stages[stage].kind != stage_kind::input)
          out_.add(0, keyword("free"), " ", w_.stage(stage));
    }
    return std::move(out_);
  }

 private:
  void start(definition_id d, const char* memory, int depth) {
    const stage_id stage = w_.stage_of(d);
    if (p_.stages[stage].definitions[0] != d) return;
    if (!p_.outputs.contains(stage)) out_.add(depth, keyword("store"), " ", w_.stage(stage), " in ", memory, " memory");
    out_.add(depth, keyword("produce"), " ", w_.stage(stage), rounds_of(stage));
  }

  void write_kernel(const gpu_kernel& k, definition_id d) {
    const kernel_source<table> source = source_of(plan_, k);
    const pass_shape& own = own_pass(plan_, k);
    int depth = 1;
    out_.add(depth++, keyword("launch"), " blocks of ", own.threads, " threads",
             own.shares == sharing::tree      ? ", which share each total"
             : own.shares == sharing::scan    ? ", whose warps each scan a row"
             : own.shares == sharing::atomics ? ", which scatter atomically"
                                              : "");
    for (const bool is_sequential : {false, true})
      for (int i = own.axes.end - 1; i >= own.axes.begin; --i)
        if (const axis_shape& a = source.axes[i]; a.tiles != none && a.is_sequential == is_sequential)
          out_.add(
              depth++, keyword(is_sequential ? "for" : "gpu_blocks"), " ", loop_along(d, a.variable, loop_mode::blocks),
              ": ", w_.variable_of(d, a.variable), " in steps ",
              a.cells > 0 ? said("of ", int64{a.cells} * (a.is_range ? 1 : a.copies)) : said("that the call chooses"));

    for (int number = 0; number < source.passes.size(); ++number) {
      const pass_shape& pass = source.passes[number];
      const pass_notes& notes = plan_.notes[k.notes.begin + number];
      if (notes.role == pass_role::clears_copy)
        out_.add(depth, "if ", w_.stage(w_.stage_of(d)), " is small, each block scatters into a copy in shared memory");
      if (notes.role > pass_role::own) continue;
      if (pass.waits) out_.add(depth, keyword("barrier"));
      if (notes.role == pass_role::producer)
        start(notes.definition, k.tiles.array == none ? "shared" : "the block's part of global", depth);
      write_pass(source.axes[pass.axes], notes.definition, notes.role == pass_role::producer ? depth + 1 : depth);
    }
  }

  void write_pass(table<axis_shape> axes, definition_id d, int depth) {
    depth = consume(d, depth);
    for (const bool is_range : {false, true})
      for (int i = axes.size() - 1; i >= 0; --i)
        if (const axis_shape& a = axes[i]; a.is_range == is_range && (is_range ? a.copies : a.cells) != 1)
          out_.add(depth++, keyword("gpu_threads"), " ", loop_along(d, a.variable, loop_mode::threads),
                   is_range      ? within(0, a.copies)
                   : a.cells > 0 ? within(0, a.cells)
                                 : phrase{});
    for (int i = axes.size() - 1; i >= 0; --i)
      if (const axis_shape& a = axes[i]; a.is_range)
        out_.add(depth++, keyword("for"), " ", w_.variable_of(d, a.variable),
                 a.tiles == none ? constant_range(w_.deps[d].variables[a.variable].id) : phrase{});
    for (int i = axes.size() - 1; i >= 0; --i) {
      const axis_shape& a = axes[i];
      if (a.is_range || a.copies == 1) continue;
      const bool is_vector = std::ranges::any_of(w_.chosen.nests[d].loops, [&](const loop& l) {
        return l.track == a.variable && l.mode == loop_mode::vector;
      });
      const int first = a.is_pinned ? a.phase : 0;
      out_.add(depth++, keyword(is_vector ? "vector" : "unrolled"), " ",
               loop_along(d, a.variable, is_vector ? loop_mode::vector : loop_mode::unrolled),
               within(first, first + a.copies));
    }
    compute(d, depth);
  }

  gpu_plan<table> plan_;
};

}  // namespace pleat::detail
