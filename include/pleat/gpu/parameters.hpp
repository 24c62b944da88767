// Works out one launch of a kernel: its words, and its shared memory.
#pragma once

#include "arrays.hpp"
#include "grid.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// What is known of a call before any launch.
struct call_state {
  const gpu_plan<table>& plan;
  const bounds_evaluator& regions;
  const int64* uniforms;
  const global_array* arrays;  // For each stage.
  device_limits limits;

  const stage_summary& summary(int stage) const { return plan.common.bounds.stages[stage]; }
  const char* name_of(int stage) const { return &plan.common.bounds.names[summary(stage).name]; }
  int definition_of(const gpu_kernel& k) const { return own_definition(plan, k); }
  int stage_of(int definition) const { return plan.common.bounds.definitions[definition].stage; }
};

class parameter_writer {
 public:
  // `copy` is what a scatter into shared memory would cover, or empty for none.
  parameter_writer(const call_state& call, int number, const region& box, const block_grid& grid, const region& copy)
      : call_(call),
        k_(call.plan.kernels[number]),
        source_(source_of(call.plan, k_)),
        box_(box),
        grid_(grid),
        copy_(copy),
        result_{number,
                call.name_of(call.stage_of(call.definition_of(k_))),
                grid.blocks(),
                k_.threads,
                0,
                k_.arrays,
                std::vector<int64>(static_cast<std::size_t>(k_.arrays + k_.words))},
        words_(result_.parameters.data() + k_.arrays) {}

  // The addresses are left for when there is scratch.
  kernel_launch run() {
    for (const uniform_word& u : call_.plan.uniforms[k_.uniforms])
      words_[u.word] = bits_of(call_.plan.common.uniforms[u.uniform].type, call_.uniforms[u.uniform]);
    for (const word_term& t : call_.plan.terms[k_.terms])
      words_[t.word] +=
          t.interval_op == none ? t.factor : t.factor * static_cast<int64>(call_.regions.values[t.interval_op].lo);
    for (const gpu_descriptor& descriptor : descriptors())
      for (int d = 0; d < call_.summary(descriptor.stage).stored_rank() && descriptor.array >= 0; ++d)
        if (descriptor.strides[d] < 0) words_[~descriptor.strides[d]] = call_.arrays[descriptor.stage].strides[d];
    if (grid_.steps() > INT_MAX)
      fail("%s has a block loop over 2^31 tiles or more; make its tiles longer", result_.stage);
    if (k_.steps < 0) words_[~k_.steps] = grid_.steps();
    has_short_offsets_ = has_short_offsets();
    for (int number = 0; number < source_.passes.size(); ++number) write_pass(number);
    if (k_.tiles.array != none) words_[k_.tiles.bytes] = ceil_divide(std::exchange(result_.shared_bytes, 0), 256) * 256;
    return std::move(result_);
  }

 private:
  table<gpu_descriptor> descriptors() const { return call_.plan.descriptors[k_.descriptors]; }

  const region& box_of(const pass_notes& notes) const {
    static constexpr region nothing{};
    switch (notes.role) {
      case pass_role::producer: return call_.regions.boxes[notes.definition];
      case pass_role::own: return copy_.empty ? box_ : nothing;
      case pass_role::scatters_to_copy: return copy_.empty ? nothing : box_;
      default: return copy_;
    }
  }

  void write_pass(int number) {
    const pass_shape& pass = source_.passes[number];
    const pass_notes& notes = call_.plan.notes[k_.notes.begin + number];
    const region& box = box_of(notes);
    if (box.empty) return;
    bool is_dense = true;
    bool are_rows_aligned = true;
    for (const assumption& each : call_.plan.assumptions[notes.assumptions]) check(each, is_dense, are_rows_aligned);
    const bool is_wide = are_rows_aligned && has_short_offsets_;
    const bool has_cells = is_dense && (is_wide || pass.has_wide_loads);
    words_[pass.flags] = is_live | (is_wide ? can_be_wide : 0);

    wide_interval inside[max_variables];
    for (int v = 0; v < box.rank; ++v)
      inside[v] = {box.of[v].begin, has_cells ? box.of[v].end - 1 : box.of[v].begin - int64{1}};
    for (const guard& g : call_.plan.common.guards[notes.guards]) {
      const int v = variable_for(g, source_.axes[pass.axes]);
      obey(call_.regions, g, box, v, inside[v]);
    }
    for (const axis_shape& a : source_.axes[pass.axes]) {
      write_axis(a, box.of[a.variable], inside[a.variable]);
      if (!a.is_range && words_[a.words + 2] != words_[a.words + 1]) words_[pass.flags] |= has_border;
    }
    if (pass.tile != none) place_tile(number, call_.stage_of(notes.definition), box);
    if (pass.partials == none) return;
    words_[pass.flags + 1] = grid_.chunks();
    words_[pass.flags + 2] = grid_.blocks() / grid_.chunks();
    if (pass.sharers > warp_size)
      words_[pass.flags + 3] = take_shared(pass.threads / warp_size * int64{sizeof(int64)}, result_.stage);
  }

  bool has_short_offsets() const {
    for (const gpu_descriptor& descriptor : descriptors())
      if (descriptor.array >= 0 && call_.arrays[descriptor.stage].largest_offset > max_short_offset) return false;
    return true;
  }

  void check(assumption made, bool& is_dense, bool& are_rows_aligned) const {
    const int stage = descriptors()[made.descriptor].stage;
    const int size = size_of(call_.summary(stage).stored_type);
    const global_array& array = call_.arrays[stage];
    const int* order = call_.plan.common.stages[stage].storage_order;
    std::uintptr_t steps = array.origin;
    const int pitch = descriptors()[made.descriptor].pitch;
    const int rank = call_.summary(stage).rank;
    for (int i = 1; i < (pitch == 1 ? call_.summary(stage).stored_rank() : rank); ++i)
      steps |= array.strides[order[i]] * size;
    is_dense = is_dense && array.strides[order[0]] == pitch && (pitch == 1 || array.strides[rank] == 1);
    are_rows_aligned = are_rows_aligned && steps % (static_cast<std::uintptr_t>(made.width) * size) == 0;
  }

  static int variable_for(const guard& g, table<axis_shape> axes) {
    for (const axis_shape& a : axes)
      for (int i = 0; i < g.index.count; ++i)
        if (g.index.sources[i] == ~a.variable && g.index.coefficients[i] != 0) return a.variable;
    return none;
  }

  void write_axis(const axis_shape& a, interval all, wide_interval inside) {
    words_[a.words + 1] = packed_stretch(all.begin, all.end);
    if (a.is_pinned) inside = {greater<int64>(inside.lo, a.phase), lesser(inside.hi, int64{a.phase} + a.copies - 1)};
    if (inside.lo <= inside.hi)
      words_[a.words + 2] = packed_stretch(a.phase + ceil_divide(inside.lo - a.phase, a.copies) * a.copies,
                                           a.phase + floor_divide(inside.hi + 1 - a.phase, a.copies) * a.copies);
    if (a.tiles != none) {
      words_[a.words] = grid_[a.variable].start;
      set_divisor(words_, a.tiles, grid_[a.variable].tiles);
      if (a.cells < 0) set_divisor(words_, ~a.cells, grid_[a.variable].cells);
    } else if (a.cells < 0) {
      words_[a.words] = all.begin;
      set_divisor(words_, ~a.cells,
                  (ceil_divide(all.end, a.grain) - floor_divide(all.begin, a.grain)) * a.grain / a.copies);
    }
    for (int i = 0; i < 2; ++i)
      if (const int v = a.follows[i]; v != none) words_[a.words] += a.rates[i] * (grid_[v].start / grid_[v].cells);
  }

  // A tile in scratch is no larger than the box.
  void place_tile(int number, int stage, const region& box) {
    constexpr int64 too_many = int64{1} << 31;
    const pass_shape& pass = source_.passes[number];
    int64 count = 1;
    int64 visited = 1;
    for (int i = 0; i < pass.axes.size(); ++i)
      for (const axis_shape& a : source_.axes[pass.axes]) {
        if (a.variable != call_.plan.common.stages[stage].storage_order[i]) continue;
        if (a.stride < 0) words_[~a.stride] = count;
        const int64 whole = amount_in(words_, a.cells) * a.copies;
        const int64 held = k_.tiles.array == none ? whole : lesser(whole, box.of[a.variable].extent());
        count = lesser(amount_in(words_, a.stride) * lesser(held, too_many), too_many);
        visited = lesser(visited * lesser(whole, too_many), too_many);
      }
    const stage_summary& summary = call_.summary(stage);
    for (const gpu_descriptor& descriptor : descriptors())
      if (descriptor.array == ~number && summary.value_count > 1 && descriptor.strides[summary.rank] < 0)
        words_[~descriptor.strides[summary.rank]] = count;
    words_[pass.tile] = take_shared(count * summary.bytes_per_point(), call_.name_of(stage));
    if (visited == too_many || result_.shared_bytes > UINT_MAX)
      fail("%s needs 2^31 values or 4 GB for one block, which is the limit on a GPU; take fewer steps",
           call_.name_of(stage));
  }

  int64 take_shared(int64 bytes, const char* name) {
    const int64 offset = ceil_divide(result_.shared_bytes, 16) * 16;
    result_.shared_bytes = offset + ceil_divide(bytes, 4) * 4;
    if (k_.tiles.array == none && result_.shared_bytes > call_.limits.shared_bytes)
      fail(
          "%s brings the shared memory of a block of %s to %lld bytes, but this device has %lld; make the tile "
          "smaller, "
          "or use compute_root",
          name, result_.stage, static_cast<long long>(result_.shared_bytes),
          static_cast<long long>(call_.limits.shared_bytes));
    return offset;
  }

  const call_state& call_;
  const gpu_kernel& k_;
  kernel_source<table> source_;
  const region& box_;
  const block_grid& grid_;
  const region& copy_;
  kernel_launch result_;
  int64* words_;
  bool has_short_offsets_ = false;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
