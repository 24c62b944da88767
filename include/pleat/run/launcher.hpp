// Covers a box with a definition's kernels: the fastest where its assumptions hold, the next on what is left.
#pragma once

#include "storage.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// What one thread knows during a call.
struct workplace {
  const plan<table>& tables;
  const back_end& machine;
  scratch& memory;
  bounds_evaluator state;
  store* stores;
  int64* uniforms;
  const buffer_descriptor** descriptors;  // Room for any kernel's.
  watcher* watch;

  stage_allocator keeper() const { return {tables, machine, memory, watch}; }
};

class launcher {
 public:
  launcher(const workplace& here, slice kernels, int stage) : here_(here), last_(kernels.end - 1), stage_(stage) {}

  [[gnu::noinline]] void launch(int kernel, const region& box) const {
    if (kernel == last_) return call_in_place(kernel, box);
    const plan_kernel& k = here_.tables.kernels[kernel];
    region core = core_of(k, box, k.guards);
    if (core.empty && k.joins_rows && launch_joined(kernel, box)) return;
    if (core.empty) return launch(kernel + 1, box);

    // An update's order may matter. Else the core goes first, and brings its borders into the cache.
    if (k.may_overlap) call(kernel, core);
    region rest = box;
    for (int v = 0; v < box.rank; ++v) {
      if (core.of[v].begin == box.of[v].begin) continue;
      rest.of[v].end = core.of[v].begin;
      launch(kernel + 1, rest);
      rest.of[v] = {core.of[v].begin, box.of[v].end};
    }
    if (!k.may_overlap) call(kernel, core);
    for (int v = 0; v < box.rank; ++v) {
      if (core.of[v].end == box.of[v].end) continue;
      rest.of[v].begin = core.of[v].end;
      launch(kernel + 1, rest);
      rest.of[v] = core.of[v];
    }
  }

 private:
  static constexpr int64 points_per_staging = 8192;
  static constexpr int64 max_staged_elements = 1 << 20;

  table<kernel_loop> loops_of(const plan_kernel& k) const { return here_.tables.kernel_loops[k.loops]; }
  table<kernel_descriptor> descriptors_of(const plan_kernel& k) const {
    return here_.tables.descriptors[k.descriptors];
  }

  bool may_overlap(const plan_kernel& k) const { return k.may_overlap && !here_.stores[stage_].is_in_place; }

  bool has_interleaved_arrays(const plan_kernel& k) const {
    const array_layout& layout = k.interleaved;
    for (const kernel_descriptor& p : descriptors_of(k)) {
      const store& s = here_.stores[p.stage];
      if (p.is_interleaved && (s.at.strides[layout.dense] != 1 || s.at.strides[layout.interleaved] != layout.channels ||
                               s.window.empty || s.window.of[layout.dense] != interval{0, layout.channels}))
        return false;
    }
    return true;
  }

  // The largest part of `box` that the kernel can serve.
  region core_of(const plan_kernel& k, const region& box, slice guards) const {
    if (k.interleaved.channels != 0 && !has_interleaved_arrays(k)) return {};
    if (k.required != none && here_.uniforms[k.required] == 0) return {};
    region core = box;
    if (const int v = k.continues_along; v != none) core.set(v, int64{box.of[v].begin} + 1, box.of[v].end);
    for (const guard& g : here_.tables.guards[guards])
      if (const int v = variable_narrowed_by(g, k.vector_variable); v != k.vector_variable) {
        wide_interval rows{core.of[v].begin, core.of[v].end - 1};
        obey(here_.state, g, box, v, rows);
        if (rows.lo > rows.hi) return {};
        core.set(v, rows.lo, rows.hi + 1);
      }
    if (core.empty) return {};
    for (const kernel_loop& l : loops_of(k)) {
      const interval all = core.of[l.variable];
      if (l.is_fixed ? all != l.fixed : all.begin < -k.coordinate_limit || all.end > k.coordinate_limit) return {};
      if (l.block == 1 || l.is_fixed) continue;
      wide_interval part{all.begin, all.end - 1};
      if (l.variable == k.vector_variable)
        for (const guard& g : here_.tables.guards[guards])
          if (variable_narrowed_by(g, l.variable) == l.variable) obey(here_.state, g, box, l.variable, part);
      int64 begin = part.lo;
      int64 end = part.hi + 1;
      if (l.alignment > 1) {
        begin = ceil_divide(begin, l.alignment) * l.alignment;
        end = floor_divide(end, l.alignment) * l.alignment;
      }
      if (end - begin < l.block) return {};
      const bool moves_back = may_overlap(k) || (k.masks_tail && l.variable == k.vector_variable);
      core.set(l.variable, begin, moves_back ? end : end - (end - begin) % l.block);
    }
    for (const kernel_descriptor& p : descriptors_of(k))
      if (const store& s = here_.stores[p.stage];
          (p.gathers && !s.is_near) || (p.is_required && needs_staging(p)) ||
          (!p.entries.empty() && (s.window.empty || !covers(s.window.of[0], p.entries))))
        return {};
    return core;
  }

  // Rows that are too short for the lanes are run as one, if in every array they lie end to end.
  [[gnu::noinline]] bool launch_joined(int kernel, const region& box) const {
    const plan_kernel& k = here_.tables.kernels[kernel];
    const int64 width = box.of[0].extent();
    for (const kernel_descriptor& p : descriptors_of(k))
      if (const buffer_descriptor& at = here_.stores[p.stage].at;
          needs_staging(p) || (p.joins_rows && (at.strides[0] != 1 || at.strides[1] != width || at.masks[1] != -1)))
        return false;
    wide_interval columns{box.of[0].begin, box.of[0].end - 1};
    wide_interval rows{box.of[1].begin, box.of[1].end - 1};
    for (const guard& g : here_.tables.guards[k.guards]) obey(here_.state, g, box, 0, columns);
    for (const guard& g : here_.tables.guards[k.row_guards]) obey(here_.state, g, box, 1, rows);
    const int64 end = box.of[0].begin + width * greater<int64>(rows.hi + 1 - rows.lo, 0);
    if (columns.hi + 1 - columns.lo != width || rows.hi < rows.lo || end > INT_MAX) return false;

    region joined = box;
    joined.set(0, box.of[0].begin, end);
    joined.set(1, rows.lo, rows.lo + 1);
    if (!(core_of(k, joined, {}) == joined)) return false;
    call_in_place(kernel, joined);
    for (const wide_interval side : {wide_interval{box.of[1].begin, rows.lo}, {rows.hi + 1, box.of[1].end}}) {
      region rest = box;
      rest.set(1, side.lo, side.hi);
      if (!rest.empty) call_in_place(last_, rest);
    }
    return true;
  }

  bool needs_staging(const kernel_descriptor& p) const {
    return p.dense != none && here_.stores[p.stage].at.strides[p.dense] != p.spacing;
  }

  // A narrow panel of a wide matrix would fill few of the cache's sets, and is read again for every column.
  bool is_worth_packing(const kernel_descriptor& p, const region& box) const {
    constexpr int64 least_uses = 48;
    if (p.reused_along == 0) return false;
    int64 uses = 1;
    for (int v = 0; v < box.rank; ++v)
      if ((p.reused_along >> v & 1) != 0) uses = lesser(uses * box.of[v].extent(), least_uses);
    if (uses < least_uses) return false;
    const region part = part_used(p, box);
    const int64 row_stride = magnitude(here_.stores[p.stage].at.strides[1]);
    return !part.empty && part.points() <= max_staged_elements && row_stride >= 4 * part.of[0].extent();
  }

  void call(int kernel, const region& box) const {
    for (const kernel_descriptor& p : descriptors_of(here_.tables.kernels[kernel]))
      if (needs_staging(p)) return call_in_pieces(kernel, box);
    for (const kernel_descriptor& p : descriptors_of(here_.tables.kernels[kernel]))
      if (is_worth_packing(p, box)) return call_staged(kernel, box);
    call_in_place(kernel, box);
  }

  void call_in_place(int kernel, const region& box) const {
    const table<kernel_descriptor> descriptors = descriptors_of(here_.tables.kernels[kernel]);
    for (int i = 0; i < descriptors.size(); ++i) here_.descriptors[i] = &here_.stores[descriptors[i].stage].at;
    run_on_own_storage(kernel, box);
  }

  void run_on_own_storage(int kernel, const region& box) const {
    const plan_kernel& k = here_.tables.kernels[kernel];
    if (k.lanes == 1 || !may_overlap(k) || here_.stores[stage_].at.strides[k.vector_variable] != 1)
      return run(kernel, box);
    // Streaming is ruinous on a cache line that an overlapping step or a border then writes too.
    const int lead = lead_of(k, box);
    run(kernel, box, lead, here_.stores[stage_].streams && lead == 0 && fills_lines(k, box));
  }

  // A step that writes a line or more checks its own alignment. Narrower ones need every row to be whole lines.
  [[gnu::noinline]] bool fills_lines(const plan_kernel& k, const region& box) const {
    const int64 size = here_.tables.bounds.element_size(stage_);
    const int64 row = box.of[k.vector_variable].extent();
    if (k.lanes * size >= cache_line) return row % k.lanes == 0;
    std::uint64_t bytes = corner_of(box) | row * size;
    for (int d = 0; d < box.rank; ++d)
      if (d != k.vector_variable) bytes |= here_.stores[stage_].at.strides[d] * size;
    return bytes % cache_line == 0;
  }

  std::uint64_t corner_of(const region& box) const {
    int corner[max_rank];
    for (int d = 0; d < box.rank; ++d) corner[d] = box.of[d].begin;
    return address_of(here_.stores[stage_].at, corner, box.rank, here_.tables.bounds.element_size(stage_));
  }

  // How far a first definition's stores are from being aligned, if its rows are long enough for that to matter.
  int lead_of(const plan_kernel& k, const region& box) const {
    if (box.of[k.vector_variable].extent() < int64{8} * k.lanes) return 0;
    const int size = here_.tables.bounds.element_size(stage_);
    const auto bytes = static_cast<int>(-corner_of(box) & (lesser(k.lanes * size, cache_line) - 1));
    for (const kernel_loop& l : loops_of(k))
      if (l.variable == k.vector_variable && l.alignment != 1) return 0;
    return bytes >> __builtin_ctz(static_cast<unsigned>(size));
  }

  void run(int kernel, const region& box, int lead = 0, bool streams = false) const {
    const plan_kernel& k = here_.tables.kernels[kernel];
    int64 limits[2 * max_variables];
    int64* next = limits;
    for (const kernel_loop& l : loops_of(k)) {
      const interval all = box.of[l.variable];
      *next++ = l.alignment == 1 ? all.begin : all.begin / l.alignment;
      *next++ = l.alignment == 1 ? all.end : all.end / l.alignment;
    }
    const int64* weights = here_.tables.weights.begin() + k.weights.begin;
    const kernel_arguments arguments{here_.descriptors, limits, here_.uniforms, weights, lead, streams};
    if (here_.watch != nullptr) return here_.watch->run(here_.machine, here_.tables, {stage_, kernel, box, arguments});
    here_.machine.run(here_.tables, kernel, arguments);
  }

  // Halves the box until its copies fit in the cache. An update keeps its order; else pieces are made wide, not thin.
  [[gnu::noinline]] void call_in_pieces(int kernel, const region& box) const {
    const plan_kernel& k = here_.tables.kernels[kernel];
    const kernel_loop* cut = nullptr;
    int64 longest = 0;
    for (const kernel_loop& l : loops_of(k)) {
      const int64 extent = box.of[l.variable].extent();
      const int64 length = l.variable == k.vector_variable ? extent / 8 : extent;
      if (extent >= int64{2} * l.block && !l.is_long_sum && (cut == nullptr || (k.may_overlap && length > longest))) {
        cut = &l;
        longest = length;
      }
    }
    if (cut == nullptr || box.points() <= points_per_staging) return call_staged(kernel, box);

    const interval all = box.of[cut->variable];
    const int64 block = cut->block;
    const int64 unit = all.extent() >= 32 * block ? 16 * block : block;
    const int64 middle = all.begin + all.extent() / unit / 2 * unit;
    region half = box;
    half.set(cut->variable, all.begin, middle);
    call_in_pieces(kernel, half);
    half.set(cut->variable, middle, all.end);
    call_in_pieces(kernel, half);
  }

  [[gnu::noinline]] region part_used(const kernel_descriptor& p, const region& box) const {
    region part = here_.state.touched(here_.tables.bounds.footprints[p.footprint], box);
    const store& s = here_.stores[p.stage];
    if (!p.entries.empty())
      part.of[0] = {lesser(part.of[0].begin, p.entries.begin), greater(part.of[0].end, p.entries.end)};
    if (!p.written) part.restrict_to(s.valid.empty ? s.window : s.valid);
    return part;
  }

  // Innermost first: any values that the kernel takes to be interleaved, its dense dimension, then the rest.
  void order_of_copy(const kernel_descriptor& p, int* order) const {
    const int interleaved = p.spacing > 1 ? here_.tables.bounds.stages[p.stage].rank : none;
    if (interleaved != none) *order++ = interleaved;
    *order++ = p.dense;
    for (int d = 0; d < max_rank; ++d)
      if (d != p.dense && d != interleaved) *order++ = d;
  }

  // Interleaved, transposed and reversed arrays reach the one fast kernel through dense copies.
  void call_staged(int kernel, const region& box) const {
    const table<kernel_descriptor> descriptors = descriptors_of(here_.tables.kernels[kernel]);
    const int64 most = lesser(64 * lesser(box.points(), max_staged_elements) + points_per_staging, max_staged_elements);
    for (const kernel_descriptor& p : descriptors)
      if (needs_staging(p) && (part_used(p, box).empty || part_used(p, box).points() > most))
        return call_in_place(last_, box);

    const stage_allocator keeper = here_.keeper();
    store* copies = here_.memory.take_array<store>(descriptors.size());
    for (int i = 0; i < descriptors.size(); ++i) {
      const kernel_descriptor& p = descriptors[i];
      copies[i].block = nullptr;
      const bool is_copied = needs_staging(p) || is_worth_packing(p, box);
      here_.descriptors[i] = is_copied ? &copies[i].at : &here_.stores[p.stage].at;
      if (!is_copied) continue;
      int order[max_rank];
      order_of_copy(p, order);
      keeper.allocate(copies[i], p.stage, part_used(p, box), order);
      if (!p.written) keeper.copy(copies[i].at, here_.stores[p.stage].at, copies[i].window, p.stage);
    }
    run_on_own_storage(kernel, box);
    for (int i = 0; i < descriptors.size(); ++i) {
      if (copies[i].block != nullptr && descriptors[i].written)
        keeper.copy(here_.stores[descriptors[i].stage].at, copies[i].at, copies[i].window, descriptors[i].stage);
      keeper.release(copies[i]);
    }
    here_.memory.give_back(copies);
  }

  const workplace& here_;
  int last_;
  int stage_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
