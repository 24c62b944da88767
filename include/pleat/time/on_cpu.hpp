// A run of time steps on the CPU.
#pragma once

#include "gradient.hpp"
#include "tiled_steps.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class cpu_step_device final : public step_device {
 public:
  cpu_step_device(const step_job& job, const cpu& where, workspace& memory, saved_calls* known)
      : job_(job), where_(where), helpers_(where, memory), known_(known), notes_(memory.between_steps()) {}
  ~cpu_step_device() override { notes_.reclaim(); }

  array_stock stock_like(const stage_summary& stage, const array_argument& like) const override {
    return stock_for(stage, like.extent);
  }

  void* allocate(int64 bytes) override {
    void* const memory = notes_.take(as_size(bytes));
    if (job_.forward.usual.machine->poisons) std::memset(memory, poison, static_cast<std::size_t>(bytes));
    return memory;
  }

  void clear(void* memory, int64 bytes) override { std::memset(memory, 0, static_cast<std::size_t>(bytes)); }

  void copy(const step_call& call, int stage, const array_argument& to, const array_argument& from) override {
    copy_array(*call.usual.machine, call.usual.tables->bounds.stages[stage], to, from);
  }

  int prepare(const step_call& call, const array_argument* frame, const step_use* uses, int count) override {
    if (call.choose != nullptr || call.call_elsewhere != nullptr || job_.about->facts[0].has_moving_reads) return 1;
    const denormal_flusher flushing(where_.flush_denormals);
    const typical_step step{*call.usual.tables, *call.usual.machine, frame, uses};
    const time_tiling tiling = tiling_chooser(step, count, helpers_, notes_).run();
    if (tiling.depth == 1) return 1;
    auto* const recorded = new (notes_.take_array<record_plan>(1)) record_plan(step, tiling.surveyed, notes_);
    if (!recorded->is_sparse()) return 1;
    stepper_of(call) =
        new (notes_.take_array<tiled_stepper>(1)) tiled_stepper(step, tiling, *recorded, helpers_, notes_);
    return tiling.depth;
  }

  void run(const step_call& call, const array_argument* frames, int count) override {
    if (call.call_elsewhere != nullptr) return call.call_elsewhere(call.where, frames);
    const denormal_flusher flushing(where_.flush_denormals);
    const int whole = count > 1 ? stepper_of(call)->count_unsuited(frames, count) : 1;
    for (int step = 0; step < whole; ++step, frames += frame_size(*call.usual.tables)) {
      const plan_with_kernels chosen = call.choose != nullptr ? call.choose(frames) : call.usual;
      run_in(*chosen.tables, *chosen.machine, frames, helpers_, known_);
    }
    if (whole < count) stepper_of(call)->run(frames, count - whole);
  }

 private:
  tiled_stepper*& stepper_of(const step_call& call) { return &call == &job_.forward ? forward_ : backward_; }

  const step_job& job_;
  const cpu& where_;
  team helpers_;
  saved_calls* known_;
  scratch& notes_;
  tiled_stepper* forward_ = nullptr;
  tiled_stepper* backward_ = nullptr;
};

[[gnu::noinline]] inline int run_steps_here(const step_job& job, const cpu& where, bool may_be_unloaded) {
  int taken = 0;
  with_workspace(where, may_be_unloaded, [&](workspace& memory, saved_calls* known) {
    cpu_step_device device(job, where, memory, known);
    taken = run_step_job(job, device, memory.between_steps());
  });
  return taken;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
