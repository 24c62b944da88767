// One call of a pipeline on a GPU: checks and works out everything, and only then launches.
#pragma once

#include "../run/admission.hpp"
#include "../run/planned_part.hpp"
#include "../run/rounds.hpp"
#include "parameters.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class gpu_watcher {
 public:
  gpu_watcher() = default;
  gpu_watcher(const gpu_watcher&) = delete;
  gpu_watcher& operator=(const gpu_watcher&) = delete;
  virtual ~gpu_watcher() = default;

  // Every array has its address, and nothing has been launched.
  virtual void prepared(const call_state& call, int64 scratch_bytes) = 0;
  virtual void launched(const call_state& call, const kernel_launch& l) = 0;
  virtual void copied_out(int stage) = 0;
};

inline namespace PLEAT_ISA {

class gpu_call {
 public:
  // `given` holds the inputs and params, then the outputs.
  gpu_call(const gpu_plan<table>& plan, const array_argument* given, gpu_device& device)
      : plan_(plan),
        bounds_(plan.common.bounds),
        given_(given),
        outputs_(given + plan.common.arguments.size()),
        device_(device),
        regions_(bounds_),
        uniforms_(plan.common.uniforms.size(), 0),
        arrays_(bounds_.stages.size(), {}),
        last_uses_(last_uses_in(plan)),
        launches_of_(bounds_.definitions.size(), {}),
        call_{plan, regions_, uniforms_.begin(), arrays_.begin(), device.limits()} {}

  // `on_host` runs the prologue.
  void run(const back_end& on_host, gpu_watcher* watch) {
    admission(plan_.common, given_, regions_, uniforms_.begin()).run(on_host);
    bind_callers_arrays();
    compute_outputs(watch);
  }

  void run_planned(const planned_part& part) {
    part.copy_to(plan_.common, regions_, uniforms_.begin());
    bind_callers_arrays();
    for (const int stage : bounds_.order)
      if (array_argument numbers = part.stored[stage]; !numbers.extent.empty) {
        numbers.extent = elements_of(bounds_.stages[stage], numbers.extent);
        arrays_[stage] = callers_array(numbers, bounds_.element_size(stage));
        stored_already_.push(stage);
      }
    compute_outputs(nullptr);
  }

 private:
  void compute_outputs(gpu_watcher* watch) {
    for (int number = 0; number < plan_.kernels.size(); ++number) prepare(number);

    const auto block =
        scratch_.bytes() == 0
            ? 0
            : reinterpret_cast<std::uintptr_t>(device_.take_scratch(scratch_.bytes(), call_.name_of(largest_)));
    for (global_array& a : arrays_) a.origin += a.is_scratch ? block : 0;
    if (watch != nullptr) watch->prepared(call_, scratch_.bytes());
    block_ = block;
    watch_ = watch;
    round_walker(regions_, *this).run();
    for (int i = 0; i < bounds_.outputs.size(); ++i) {
      if (!arrays_[bounds_.outputs[i]].is_scratch || outputs_[i].extent.empty) continue;
      copy_out(bounds_.outputs[i], outputs_[i]);
      if (watch != nullptr) watch->copied_out(bounds_.outputs[i]);
    }
  }

  struct prepared_launch {
    kernel_launch launch;
    int64 workspace = 0;  // In scratch. It holds the blocks' tiles, and then their totals.
    int64 tile_bytes = 0;
    int64 partial_bytes = 0;
  };

  friend round_walker<gpu_call>;

  // These are for the walker.
  int count() const { return stages_.size(); }
  int stage_at(int place) const { return stages_[place]; }
  void finish(int /*place*/) const {}

  void compute(int stage, slice ordinals) {
    for (const int d : regions_.definitions_of(stage)[ordinals])
      for (int i = launches_of_[d].begin; i < launches_of_[d].end; ++i) {
        kernel_launch& l = launches_[i].launch;
        const gpu_kernel& k = plan_.kernels[l.kernel];
        for (const gpu_descriptor& descriptor : plan_.descriptors[k.descriptors])
          if (descriptor.array >= 0)
            l.parameters[descriptor.array] = static_cast<int64>(arrays_[descriptor.stage].origin);
        const auto workspace = static_cast<int64>(block_ + launches_[i].workspace);
        if (k.tiles.array != none) l.parameters[k.tiles.array] = workspace;
        if (const int array = own_pass(plan_, k).partials; array != none)
          l.parameters[array] = workspace + launches_[i].tile_bytes;
        device_.launch(l);
        if (watch_ != nullptr) watch_->launched(call_, l);
      }
  }

  // Where no round computes the next state, that is as the state is.
  void start_rounds(const iteration_summary& about) {
    const region& valid = regions_.stored(about.state);
    region computed = regions_.stored(about.next);
    computed.restrict_to(valid);
    if (computed == valid) return;
    const global_array& next = arrays_[about.next];
    const region all = elements_of(bounds_.stages[about.next], valid);
    array_argument to{at_address<void>(next.address_of(all, bounds_.element_size(about.next))), valid};
    for (int d = 0; d < all.rank; ++d) to.strides[d] = next.strides[d];
    copy_out(about.state, to);
  }

  void swap(const iteration_summary& about) { std::swap(arrays_[about.state].origin, arrays_[about.next].origin); }

  bool has_narrow_atomics(int stage) const {
    for (const gpu_kernel& k : plan_.kernels)
      if (own_pass(plan_, k).shares == sharing::atomics && call_.stage_of(call_.definition_of(k)) == stage)
        return bounds_.element_size(stage) < 4;
    return false;
  }

  void bind(int stage, const array_argument& given) {
    device_.check_reach(given.data, call_.name_of(stage));
    array_argument numbers = given;
    numbers.extent = elements_of(bounds_.stages[stage], given.extent);
    arrays_[stage] = callers_array(numbers, size_of(bounds_.stages[stage].type));
  }

  void bind_callers_arrays() {
    for (int a = 0; a < plan_.common.arguments.size(); ++a) {
      const int stage = plan_.common.arguments[a].stage;
      if (stage == none || !bounds_.stages[stage].is_live) continue;
      if (!given_[a].extent.empty) {
        bind(stage, given_[a]);
        continue;
      }
      // edge_constant loads from an empty input and throws the value away.
      arrays_[stage] = {static_cast<std::uintptr_t>(scratch_.take(sizeof(int64))), true};
    }
    for (int i = 0; i < bounds_.outputs.size(); ++i) {
      const int stage = bounds_.outputs[i];
      if (!outputs_[i].extent.empty) bind(stage, outputs_[i]);
      // An output that others read more of, or whose updates go beyond it, is made in scratch. So is one that is an
      // input too, since kernels are told that their arrays do not overlap.
      const bool fits = regions_.stored(stage) == outputs_[i].extent && !bounds_.stages[stage].is_stored_wide();
      if (!fits || has_narrow_atomics(stage) || is_in_place(plan_.common, given_, i)) unplaced_.push(stage);
    }
  }

  void prepare(int number) {
    const gpu_kernel& k = plan_.kernels[number];
    const int d = call_.definition_of(k);
    const int stage = call_.stage_of(d);
    const region& box = regions_.boxes[d];
    const bool is_first = regions_.definitions_of(stage)[0] == d;
    if (is_first) stages_.push(stage);
    const bool has_memory =
        stored_already_.contains(stage) || (last_uses_[stage] == INT_MAX && !unplaced_.contains(stage));
    if (const region window = regions_.window_of(stage); is_first && !window.empty && !has_memory) {
      arrays_[stage] = scratch_.array_for(elements_of(bounds_.stages[stage], window),
                                          order_in_scratch(plan_.common, stage, unplaced_.contains(stage)).begin(),
                                          bounds_.element_size(stage), call_.name_of(stage));
      if (arrays_[stage].bytes > arrays_[largest_].bytes) largest_ = stage;
    }
    const auto first_launch = static_cast<int>(launches_.size());
    if (!box.empty) add_launches(number, box);
    launches_of_[d] = {first_launch, static_cast<int>(launches_.size())};
    take_workspace(launches_of_[d], stage);
    if (const table<definition_id> all = regions_.definitions_of(stage);
        d == all[all.size() - 1] && !regions_.stored(stage).empty)
      launches_.back().launch.completes_stage = true;
    for (const int each : stages_)
      if (last_uses_[each] == number && arrays_[each].bytes != 0) scratch_.give_back(arrays_[each].offset);
  }

  // What a scatter touches, if each block had better count into a copy of its own; else nothing.
  region copy_for(const gpu_kernel& k, const region& box) const {
    constexpr int64 max_bytes = 32 << 10;
    constexpr int64 terms_per_element = 16;
    if (own_pass(plan_, k).shares != sharing::atomics) return {};
    const int d = call_.definition_of(k);
    const region touched = regions_.touched(bounds_.footprints[bounds_.definitions[d].own_footprint], box);
    const bool has_producers = plan_.notes[k.notes.begin].role == pass_role::producer;
    const int64 bytes = touched.points() * bounds_.stages[call_.stage_of(d)].bytes_per_point();
    if (has_producers || bytes > lesser(max_bytes, call_.limits.shared_bytes) ||
        box.points() < terms_per_element * touched.points())
      return {};
    return touched;
  }

  void add_launches(int number, const region& box) {
    constexpr int64 terms_per_thread = 8;
    constexpr int64 terms_per_thread_of_copy = 64;
    constexpr int64 max_serial_chunks = 256;
    const gpu_kernel& k = plan_.kernels[number];
    const pass_shape& pass = own_pass(plan_, k);
    const region copy = copy_for(k, box);
    // With no other thread to share them, one adds up all the chunks' totals.
    int64 least_terms = terms_per_thread * greater<int64>(pass.sharers, copy.points());
    const table<axis_shape> axes = source_of(plan_, k).axes[pass.axes];
    if (int64 terms = 1; pass.shares == sharing::tree && pass.sharers == 1) {
      for (const axis_shape& a : axes)
        terms = a.is_range ? lesser(terms * box.of[a.variable].extent(), int64{1} << 30) : terms;
      least_terms = greater(least_terms, terms / max_serial_chunks);
    }
    // Clearing and flushing a copy must be repaid by many terms.
    const int64 terms_for_copy = greater(least_terms, terms_per_thread_of_copy * pass.threads);
    const int64 cell_budget = copy.empty || !pass.has_interior ? k.cell_budget : terms_for_copy / pass.copies;
    // A scan's chunks must be in one launch.
    const int64 enough_blocks = lesser(call_.limits.enough_blocks, call_.limits.blocks);
    const block_grid grid(axes, box, cell_budget, enough_blocks, least_terms);
    // Tiles in scratch are held only for as many blocks as keep the device busy.
    const int64 most_blocks = k.tiles.array == none ? call_.limits.blocks : enough_blocks;
    if (grid.blocks() > most_blocks) return add_halves(number, box, grid.most_cut_variable());

    prepared_launch& first =
        launches_.emplace_back(prepared_launch{parameter_writer(call_, number, box, grid, copy).run()});
    if (k.tiles.array != none) first.tile_bytes = grid.blocks() * first.launch.parameters[k.arrays + k.tiles.bytes];
    if (!combines_totals(pass.shares) || grid.chunks() == 1) return;
    first.partial_bytes = grid.blocks() * (pass.threads / pass.sharers) * int64{sizeof(int64)};
    add_finish(k, grid);
  }

  // One kernel's launches take turns with it.
  void take_workspace(slice launches, int stage) {
    int64 bytes = 0;
    for (int i = launches.begin; i < launches.end; ++i)
      bytes = greater(bytes, launches_[i].tile_bytes + launches_[i].partial_bytes);
    if (bytes == 0) return;
    const int64 offset = scratch_.take(bytes);
    for (int i = launches.begin; i < launches.end; ++i) launches_[i].workspace = offset;
    const bool runs_again = bounds_.stages[stage].iteration != none;
    if (!runs_again) scratch_.give_back(offset);
  }

  void add_halves(int number, const region& box, int variable) {
    const interval all = box.of[variable];
    const int64 middle = all.begin + all.extent() / 2;
    for (const auto& [begin, end] : {wide_interval{all.begin, middle}, wide_interval{middle, all.end}}) {
      region half = box;
      half.set(variable, begin, end);
      add_launches(number, half);
    }
  }

  // Follows the launch whose blocks leave their totals.
  void add_finish(const gpu_kernel& k, const block_grid& grid) {
    const pass_shape& own = own_pass(plan_, k);
    prepared_launch finish = launches_.back();
    if (own.shares == sharing::tree) finish.launch.blocks = grid.blocks() / grid.chunks();
    for (const pass_shape& pass : plan_.sources.passes[k.passes])
      finish.launch.parameters[k.arrays + pass.flags] = &pass == &own ? is_finishing : 0;
    launches_.push_back(std::move(finish));
  }

  void copy_out(int stage, const array_argument& output) {
    const global_array& made = arrays_[stage];
    const region all = elements_of(bounds_.stages[stage], output.extent);
    array_copy c{const_cast<void*>(output.data),
                 at_address<void>(made.address_of(all, bounds_.element_size(stage))),
                 size_of(bounds_.stages[stage].type),
                 all.rank,
                 {},
                 {},
                 {},
                 bounds_.stages[stage].is_stored_wide()};
    for (int d = 0; d < c.rank; ++d) {
      c.extents[d] = all.of[d].extent();
      c.to_strides[d] = output.strides[d];
      c.from_strides[d] = made.strides[d];
    }
    device_.copy(c);
  }

  const gpu_plan<table>& plan_;
  const summaries<table>& bounds_;
  const array_argument* given_;
  const array_argument* outputs_;
  gpu_device& device_;
  owned_bounds_evaluator regions_;
  list<int64> uniforms_;
  list<global_array> arrays_;
  list<int> last_uses_;       // Kernels.
  list<int> unplaced_;        // Outputs.
  list<int> stored_already_;  // Stages.
  list<int> stages_;          // That have kernels, in order.
  list<slice> launches_of_;   // Each definition.
  call_state call_;
  scratch_layout scratch_;
  std::vector<prepared_launch> launches_;
  int largest_ = 0;
  std::uintptr_t block_ = 0;  // Of scratch.
  gpu_watcher* watch_ = nullptr;
};

[[gnu::noinline]] inline void run_gpu_plan(const gpu_plan<table>& plan, const back_end& on_host,
                                           const array_argument* given, gpu_device& device,
                                           gpu_watcher* watch = nullptr) {
  gpu_call(plan, given, device).run(on_host, watch);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
