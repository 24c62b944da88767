// A run of time steps across ranks. Every rank takes the same steps, and keeps its own blocks of each state.
#pragma once

#include "../time/gradient.hpp"
#include "margins.hpp"
#include "step_batches.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class rank_step_device final : public step_device {
 public:
  rank_step_device(const rank_context& context, const step_job& job, const division_limits& limits, int halo_steps)
      : context_(context),
        job_(job),
        halo_steps_(halo_steps),
        margins_(job, limits, halo_steps),
        memory_(context.machine),
        calls_(context, job, limits) {}

  // All ranks take the pitch of the largest block, so that a cap on memory gives each the same checkpoints.
  array_stock stock_like(const stage_summary& stage, const array_argument& like) const override {
    if (like.held == nullptr) return stock_for(stage, like.extent);
    const block_layout& layout = margins_.layout_like(like);
    array_stock stock = stock_with_margins(stage, block_on(like, context_.together.rank()), layout.margins);
    for (const region& block : blocks_of(like, context_.together.size()))
      stock.pitch = greater(stock.pitch, stock_with_margins(stage, block, layout.margins).pitch);
    stock.first = seen_as_whole(stock.first, like.extent, &layout, size_of(stage.type));
    return stock;
  }

  // The run's checks are over.
  void* allocate(int64 bytes) override {
    void* const memory = memory_.take(bytes);
    context_.together.agree();
    return memory;
  }

  void clear(void* memory, int64 bytes) override {
    context_.together.attempt([&] { context_.machine.clear(memory, bytes); });
  }

  void copy(const step_call& call, int stage, const array_argument& to, const array_argument& from) override {
    const point_format format = point_format_of(call.usual.tables->bounds.stages[stage]);
    const region block = block_on(to, context_.together.rank());
    context_.together.attempt(
        [&] { context_.machine.copy(copy_of(to, from, block, format.values, format.size), copy_route::within); });
  }

  int prepare(const step_call& call, const array_argument* frame, const step_use* uses, int count) override {
    const bool is_even = call.choose == nullptr && !job_.about->facts[0].has_moving_reads;
    if (!is_even || count < 2 || margins_.exist() || context_.machine.threads() == nullptr) return 1;
    std::optional<batch_stepper>& batches = batches_of(call);
    const int depth =
        batches.emplace(context_, call, calls_, uses).prepare(frame, job_.about->carries, count, halo_steps_);
    if (depth == 1) batches.reset();
    return depth;
  }

  // A rank that has failed goes on with its messages until the others learn of it.
  void run(const step_call& call, const array_argument* frames, int count) override {
    constexpr int steps_between_agreements = 256;
    if (!std::exchange(has_begun_, true)) context_.together.agree();  // A rank may have failed to prepare.
    if (count > 1)
      batches_of(call)->run(frames, count);
    else
      calls_.run(call, frames);
    unchecked_steps_ += count;
    if (unchecked_steps_ < steps_between_agreements) return;
    unchecked_steps_ = 0;
    context_.together.agree();
  }

 private:
  std::optional<batch_stepper>& batches_of(const step_call& call) {
    return &call == &job_.forward ? forward_ : backward_;
  }

  const rank_context& context_;
  const step_job& job_;
  int halo_steps_;
  state_margins margins_;
  machine_memory memory_;
  step_calls calls_;
  std::optional<batch_stepper> forward_;
  std::optional<batch_stepper> backward_;
  bool has_begun_ = false;
  int unchecked_steps_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
