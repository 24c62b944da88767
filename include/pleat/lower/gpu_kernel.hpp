// Lowers one definition of a root stage, with the stages that are computed inside it, to a GPU kernel.
#pragma once

#include "../analysis/sample_calls.hpp"
#include "../schedule/default_tiling.hpp"
#include "gpu_passes.hpp"
#include "shared_tiles.hpp"

namespace pleat::detail {

inline constexpr int max_tile_cells = 1 << 20;
inline constexpr int max_parameter_words = 4000;

// What the kernels of one pipeline are made from, and added to.
struct gpu_context {
  program& p;
  const dependence_table& deps;
  const schedule& chosen;
  uniform_list& uniforms;
  summarizer& summaries;
  gpu_plan<list>& out;
};

// Cuts the definition into tiles, and adds a pass for each producer and for itself.
class gpu_kernel_builder {
 public:
  // `fused_producers` come producers first.
  constexpr gpu_kernel_builder(const gpu_context& context, definition_id d, const list<stage_id>& fused_producers)
      : draft(context.p, context.chosen, context.uniforms),
        c_(context),
        p_(context.p),
        deps_(context.deps[d]),
        d_(d),
        stage_(context.p.definitions[d].stage),
        fused_producers_(fused_producers) {}

  kernel_draft draft;

  // Its slices are left for the caller.
  constexpr gpu_kernel run() {
    tiles_ = own_tiling();
    if (p_.refused()) return {};
    const auto threads = static_cast<int>(
        tiles_.shares == sharing::tree ? ceil_divide(tiles_.threads, warp_size) * warp_size : tiles_.threads);
    pass_builder passes(p_, c_.deps, c_.summaries, draft, c_.out, threads);
    gpu_kernel k{};
    const list<axis_shape> axes = cut(passes.axes_for(d_, tiles_), threads, k);
    if (has_tiles_in_scratch()) k.tiles = {draft.arrays++, draft.new_words(1)};
    add_producers(passes, axes);
    if (p_.refused()) return {};

    const int descriptor = draft.descriptor_for(stage_);
    if (tiles_.shares == sharing::atomics) add_scatter_into_copy(passes, axes);
    passes.add_definition(d_, tiles_, axes, descriptor, pass_role::own);
    if (k.steps != 1) draft.source.passes[0].waits = true;  // The last step's readers may not have finished.
    if (draft.source.passes.size() > max_passes || draft.words + draft.arrays > max_parameter_words)
      refuse_stage(p_, stage_, "would be a kernel of ", draft.source.passes.size(), " definitions and ",
                   draft.words + draft.arrays, " parameters, but the limits are ", max_passes, " and ",
                   max_parameter_words, "; use compute_root on some of the stages that it reads");
    k.arrays = draft.arrays;
    k.aliased = draft.aliased_arrays(stage_);
    k.threads = threads;
    return k;
  }

  // Whether one thread takes all of an element's steps at once.
  constexpr bool has_one_thread_per_element() {
    return fused_producers_.empty() && own_tiling().shares == sharing::never;
  }

 private:
  constexpr bool has_tiles_in_scratch() const {
    return p_.stages[stage_].has_tiles_in_scratch && !fused_producers_.empty();
  }

  constexpr tiling own_tiling() {
    const nest& n = c_.chosen.nests[d_];
    const int threads = outermost_position(n, loop_mode::threads);
    int first_outside = innermost_position(n, loop_mode::blocks);
    if (first_outside == none) first_outside = threads + 1;
    if (first_outside < threads)
      refuse_stage(p_, stage_, "has a gpu_threads loop outside a gpu_blocks loop; reorder them, threads innermost");

    for (const stage_id fused_producer : fused_producers_) {
      const loop_level at = c_.chosen.placements[fused_producer].compute;
      if (!is_on_gpu(n) || n.position_of(at.name) == none)
        refuse_level(p_, fused_producer, at, "but a definition that uses it has no such block or thread loop; ",
                     "give each the same gpu_tile, or use compute_root");
      if (n.position_of(at.name) > threads) first_outside = lesser(first_outside, n.position_of(at.name));
    }
    if (!is_on_gpu(n))
      return default_tiling(p_, d_, deps_, c_.out.common.bounds.stages[stage_], c_.chosen.placements[stage_]);
    tiling t = tiler(p_, d_, deps_, n).run(first_outside);
    t.is_open = t.is_open && fused_producers_.empty();
    return t;
  }

  // Where a variable runs in every call, as far as a promise or two sample calls show; else empty.
  constexpr interval constant_interval(int v) const {
    const stage_summary& stage = c_.out.common.bounds.stages[stage_];
    if (const int dimension = deps_.variables[v].dimension; stage.is_promised(dimension))
      return stage.promises[dimension];
    const summaries<table> tables = borrowed(c_.out.common.bounds);
    const owned_bounds_evaluator first(tables);
    const owned_bounds_evaluator second(tables);
    evaluate_sample_call(p_, c_.uniforms, &sample_calls[0], sample_calls[0].output, first);
    evaluate_sample_call(p_, c_.uniforms, &sample_calls[1], sample_calls[1].output, second);
    const interval a = first.boxes[d_].of[v];
    const interval b = second.boxes[d_].of[v];
    return a == b || (a.extent() == b.extent() && a.extent() <= max_copies) ? a : interval{};
  }

  constexpr void size_cell(axis_shape& a, int& all_copies) const {
    const stage_summary& stage = c_.out.common.bounds.stages[stage_];
    const int dimension = deps_.variables[a.variable].dimension;
    const bool is_promised = stage.is_promised(dimension);
    if (a.copies == all_of_it || (a.copies > 1 && is_promised && stage.promises[dimension].extent() == a.copies)) {
      const interval all = constant_interval(a.variable);
      a.copies = static_cast<int>(lesser<int64>(all.extent(), max_copies + 1));
      a.phase = all.begin;
      a.is_pinned = is_promised;
    }
    all_copies = lesser(all_copies * lesser(a.copies, max_copies + 1), max_copies + 1);
    if (all_copies == all_of_it || all_copies > max_copies)
      refuse_unrolling(p_, stage_, deps_.variables[a.variable].id, all_copies);
  }

  // Says how each axis is cut into tiles. Producers' tiles follow only those whose size is constant.
  constexpr list<axis_shape> cut(list<axis_shape> axes, int threads, gpu_kernel& k) {
    const bool has_groups = combines_totals(tiles_.shares);
    int groups = threads;
    int all_copies = 1;
    for (const axis_shape& a : axes) groups /= a.is_range ? a.copies : 1;
    int64 known_cells = 1;
    k.steps = 1;
    for (axis_shape& a : axes) {
      const variable_tiling& asked = tiles_.of[a.variable];
      int64 cells = asked.tile;
      if (a.is_range) {
        if (fused_producers_.empty() || cells > INT_MAX) cells = all_of_it;
        if (tiles_.shares == sharing::never && cells == all_of_it) continue;
        a.is_sequential = tiles_.shares == sharing::never;
        if (a.is_sequential && k.steps == 1) k.steps = ~draft.new_words(1);
      } else {
        size_cell(a, all_copies);
        if (p_.refused()) return axes;
        cells = a.is_pinned ? 1 : ceil_divide(cells, a.copies);
        // In a tree or a scan, each group of threads has one cell.
        if (has_groups && cells != all_of_it)
          cells = fused_producers_.empty() ? all_of_it : lesser<int64>(asked.threads, groups / known_cells);
        if ((tiles_.is_open && !a.is_pinned) || cells * known_cells > max_tile_cells) cells = all_of_it;
        known_cells *= greater<int64>(cells, 1);
      }
      a.cells = cells != all_of_it ? static_cast<int>(cells) : ~draft.new_words(2);
      a.tiles = draft.new_words(2);
    }
    const int most_cells = has_tiles_in_scratch() ? INT_MAX : max_tile_cells;
    k.cell_budget = static_cast<int>((tiles_.is_open || has_groups ? groups : most_cells) / known_cells);
    return axes;
  }

  constexpr tiling producer_tiling(definition_id d) const {
    const nest& n = c_.chosen.nests[d];
    const stage_id stage = p_.definitions[d].stage;
    tiling t = tiler(p_, d, c_.deps[d], n).run(n.order.size());
    // In shared memory there are no trees, and atomics would add floats in no fixed order.
    if (t.shares == sharing::tree) t.shares = is_float(p_.stages[stage].type) ? sharing::never : sharing::atomics;
    for (const int v : in_storage_order(c_.deps[d], c_.chosen.placements[stage])) t.order.include(v);
    for (int v = 0; v < t.of.size(); ++v)
      if (t.shares != sharing::never ||
          (c_.deps[d].variables[v].dimension == none && c_.deps[d].variables[v].independent))
        t.of[v].copies = 1;
    return t;
  }

  constexpr void add_producers(pass_builder& passes, const list<axis_shape>& axes) {
    if (fused_producers_.empty() || p_.refused()) return;
    tile_finder finder(p_, c_.deps, c_.out.common.bounds, c_.summaries, fused_producers_);
    list<envelope> variables(axes.size(), {});
    for (const axis_shape& a : axes) {
      const free_variable v = deps_.variables[a.variable];
      const int64 length = int64{a.cells} * (a.is_range ? 1 : a.copies);
      if (a.tiles != none && a.cells > 0)
        variables[a.variable] = tidied({reach::linear, a.phase, a.phase + length - 1, 1, {1, {~a.variable}, {length}}});
      else
        variables[a.variable] = v.dimension == none ? finder.envelope_of_range(v.id) : inexact(false);
    }
    finder.note_reads(d_, variables);

    list<list<tiling>> tilings(fused_producers_.size(), {});
    list<shared_tile> tiles(fused_producers_.size(), {});
    for (int fused_producer = fused_producers_.size() - 1; fused_producer >= 0 && !p_.refused(); --fused_producer) {
      for (const definition_id d : p_.stages[fused_producers_[fused_producer]].definitions)
        tilings[fused_producer].push(producer_tiling(d));
      tiles[fused_producer] = finder.tile_of(fused_producer, tilings[fused_producer]);
    }
    for (int fused_producer = 0; fused_producer < fused_producers_.size() && !p_.refused(); ++fused_producer)
      add_producer(passes, tiles[fused_producer], tilings[fused_producer]);
  }

  // For a tile that the next pass places.
  constexpr int add_descriptor(const shared_tile& tile) {
    return draft.descriptors.push(
        descriptor_of(tile, p_.stages[tile.stage], draft.source.passes.size(), has_tiles_in_scratch(), draft));
  }

  constexpr void add_producer(pass_builder& passes, const shared_tile& tile, const list<tiling>& tilings) {
    const int descriptor = add_descriptor(tile);
    int64 least = p_.stages[tile.stage].bytes_per_point();
    for (const tile_dimension& each : tile.dimensions)
      least = lesser<int64>(least * lesser<int64>(greater<int64>(each.extent, 1), INT_MAX), INT_MAX);
    shared_bytes_ += least;
    if (shared_bytes_ > max_shared_bytes && !has_tiles_in_scratch())
      return refuse_stage(p_, tile.stage, "brings the shared memory of a block of ", stage_name(p_, stage_), " to ",
                          shared_bytes_, " bytes, but no device has more than ", max_shared_bytes,
                          "; make the tile smaller, or use compute_root");

    for (int ordinal = 0; ordinal < tilings.size() && !p_.refused(); ++ordinal) {
      const definition_id d = p_.stages[tile.stage].definitions[ordinal];
      list<axis_shape> axes = passes.axes_for(d, tilings[ordinal]);
      int64 all_copies = 1;
      for (axis_shape& a : axes) {
        const int dimension = c_.deps[d].variables[a.variable].dimension;
        if (!a.is_range)
          follow(dimension != none ? tile.dimensions[dimension] : tile_dimension{inexact(false)}, a, draft);
        if (!a.is_range) all_copies = lesser<int64>(all_copies * a.copies, max_copies + 1);
        if (ordinal == 0) a.stride = draft.descriptors[descriptor].strides[dimension];
      }
      if (all_copies > max_copies) return refuse_unrolling(p_, tile.stage, no_variable, all_copies);
      pass_shape& added = passes.add_definition(d, tilings[ordinal], axes, descriptor, pass_role::producer);
      if (ordinal == 0) added.tile = draft.new_words(1);
    }
  }

  // The call chooses between these passes and the plain scatter.
  constexpr void add_scatter_into_copy(pass_builder& passes, const list<axis_shape>& axes) {
    const int rank = p_.stages[stage_].rank;
    const definition_id first = p_.stages[stage_].definitions[0];
    shared_tile tile{stage_, {rank, {inexact(false)}}};
    const int copy = add_descriptor(tile);
    list<axis_shape> whole = passes.axes_for(first, {{rank, {}}, draft.storage_order(stage_)});
    for (axis_shape& a : whole) {
      follow(tile.dimensions[a.variable], a, draft);
      a.stride = draft.descriptors[copy].strides[a.variable];
    }

    pass_shape& clearing = passes.add_copy_pass(d_, whole, copy, pass_role::clears_copy);
    clearing.tile = draft.new_words(1);
    passes.add_definition(d_, tiles_, axes, copy, pass_role::scatters_to_copy);
    passes.add_copy_pass(d_, whole, copy, pass_role::flushes_copy);
  }

  const gpu_context& c_;
  program& p_;
  const dependences& deps_;
  definition_id d_;
  stage_id stage_;
  const list<stage_id>& fused_producers_;
  tiling tiles_;
  int64 shared_bytes_ = 0;
};

}  // namespace pleat::detail
