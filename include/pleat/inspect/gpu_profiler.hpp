// Profiles a call on a GPU, with a mark after each launch.
#pragma once

#include "../autoschedule/size_estimates.hpp"
#include "../gpu/call.hpp"
#include "gpu_instruments.hpp"
#include "profile_keeper.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class gpu_profiler final : public gpu_watcher {
 public:
  gpu_profiler(const profile_keeper& keeper, const gpu_plan<table>& plan, gpu_instruments& instruments)
      : keeper_(keeper),
        plan_(plan),
        instruments_(instruments),
        last_uses_(last_uses_in(plan)),
        call_{std::vector<stage_account>(static_cast<std::size_t>(plan.common.bounds.stages.size()))} {}

  void prepared(const call_state& call, int64 scratch_bytes) override {
    for (const int stage : plan_.common.bounds.order) {
      stage_account& a = call_.stages[stage];
      a.needed = static_cast<int64>(volume(call.regions.needs[stage]));
      a.peak = call.arrays[stage].bytes;
      a.allocations = a.peak > 0 ? 1 : 0;
    }
    call_.kept = scratch_bytes;
    instruments_.mark();
  }

  void launched(const call_state& call, const kernel_launch& l) override {
    instruments_.mark();
    const gpu_kernel& k = plan_.kernels[l.kernel];
    const int stage = call.stage_of(call.definition_of(k));
    stage_account& own = call_.stages[stage];
    own.computed = static_cast<int64>(volume(call.regions.stored(stage)));
    own.stack = greater(own.stack, instruments_.stack_of(l.kernel));
    own.shared = greater(own.shared, l.shared_bytes);
    count_tiles(call, k, l);
    add_step(stage, l.kernel, l.blocks * l.threads);
  }

  void copied_out(int stage) override {
    instruments_.mark();
    add_step(stage, plan_.kernels.size(), 0);
  }

  void finish() {
    const std::vector<double> times = instruments_.marks();
    for (std::size_t i = 0; i < call_.timeline.size(); ++i) {
      profile_span& span = call_.timeline[i];
      span.begin = times[i];
      span.end = times[i + 1];
      call_.stages[span.stage].seconds += span.end - span.begin;
      call_.stages[span.stage].thread_seconds += (span.end - span.begin) * static_cast<double>(threads_[i]);
    }
    call_.seconds = times.back();
    keeper_.add(call_, [&](int stage) {
      return std::ranges::any_of(plan_.notes, [&](const pass_notes& n) {
        return plan_.common.bounds.definitions[n.definition].stage == stage;
      });
    });
  }

 private:
  // Of the stages in shared memory. A tile at the edge counts as whole.
  void count_tiles(const call_state& call, const gpu_kernel& k, const kernel_launch& l) {
    const kernel_source<table> source = source_of(plan_, k);
    const int64* const words = l.parameters.data() + l.arrays;
    for (int number = 0; number < source.passes.size(); ++number) {
      const pass_shape& pass = source.passes[number];
      const pass_notes& notes = plan_.notes[k.notes.begin + number];
      if (notes.role != pass_role::producer || pass.tile == none || (words[pass.flags] & is_live) == 0) continue;
      int64 points = 1;
      for (const axis_shape& a : source.axes[pass.axes]) points *= amount_in(words, a.cells) * a.copies;
      stage_account& fused_producer = call_.stages[call.stage_of(notes.definition)];
      fused_producer.computed += points * l.blocks * amount_in(words, k.steps);
      fused_producer.shared =
          greater(fused_producer.shared, points * call.summary(call.stage_of(notes.definition)).bytes_per_point());
    }
  }

  void add_step(int stage, int kernel, int64 threads) {
    int64 held = 0;
    for (const int each : plan_.common.bounds.order)
      if (const stage_account& a = call_.stages[each]; a.computed > 0 && last_uses_[each] >= kernel) held += a.peak;
    call_.peak = greater(call_.peak, held);
    call_.timeline.push_back({static_cast<std::size_t>(stage), 0, 0, held});
    threads_.push_back(threads);
  }

  profile_keeper keeper_;
  const gpu_plan<table>& plan_;
  gpu_instruments& instruments_;
  list<int> last_uses_;
  call_account call_;
  std::vector<int64> threads_;  // Of each span.
};

// `run` makes the call, with the watcher that it is given.
void run_watched(profile& figures, const gpu_plan<table>& plan, gpu_instruments& instruments, auto run) {
  gpu_profiler profiler({figures, plan.common.bounds}, plan, instruments);
  run(&profiler);
  profiler.finish();
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
