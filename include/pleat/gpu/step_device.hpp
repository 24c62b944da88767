// A run of time steps on a GPU. Each step is a call of its own, and calls that come round again are replayed.
#pragma once

#include <functional>

#include "../time/gradient.hpp"
#include "device.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Keeps the work of some calls, so that a GPU can do it again with no more from the host.
class step_recorder {
 public:
  step_recorder() = default;
  step_recorder(const step_recorder&) = delete;
  step_recorder& operator=(const step_recorder&) = delete;
  virtual ~step_recorder() = default;

  // Returns false if it cannot. The calls are to be made at the place that it gives, and are not yet run.
  virtual bool record(const std::function<void(const void* where)>& make_calls) = 0;
  virtual void replay() = 0;
};

inline namespace PLEAT_ISA {

class gpu_step_device final : public step_device {
 public:
  // Only calls at `where` are recorded. One that is watched is made elsewhere.
  gpu_step_device(gpu_device& memory, step_recorder& recorder, const void* where)
      : memory_(memory), recorder_(recorder), where_(where) {}

  array_stock stock_like(const stage_summary& stage, const array_argument& like) const override {
    return stock_for(stage, like.extent);
  }

  void* allocate(int64 bytes) override {
    return bytes == 0 ? nullptr : memory_.take_scratch(bytes, "the carried state");
  }
  void clear(void* memory, int64 bytes) override { memory_.clear(memory, bytes); }

  void copy(const step_call& call, int stage, const array_argument& to, const array_argument& from) override {
    const stage_summary& about = call.usual.tables->bounds.stages[stage];
    const region all = elements_of(about, to.extent);
    array_copy c{const_cast<void*>(to.data), from.data, size_of(about.type), all.rank, {}, {}, {}};
    for (int d = 0; d < all.rank; ++d) {
      c.extents[d] = all.of[d].extent();
      c.to_strides[d] = to.strides[d];
      c.from_strides[d] = from.strides[d];
    }
    memory_.copy(c);
  }

  // After twelve steps, a state that takes turns in two, three, four or six arrays is back where it was.
  int prepare(const step_call&, const array_argument* /*frame*/, const step_use* /*uses*/, int /*count*/) override {
    return 12;
  }

  void run(const step_call& call, const array_argument* frames, int count) override {
    constexpr int repeats_worth_recording = 3;
    const auto make_calls = [&](const void* where) {
      for (int frame = 0; frame < count; ++frame)
        call.call_elsewhere(where, frames + int64{frame} * frame_size(*call.usual.tables));
    };
    if (count == 1 || call.where != where_) return make_calls(call.where);

    std::vector<int64> summary = summary_of(call, frames, count);
    repeats_ = summary == latest_ ? repeats_ + 1 : 0;
    latest_ = std::move(summary);
    if (repeats_ == repeats_worth_recording) is_recorded_ = recorder_.record(make_calls);
    if (repeats_ >= repeats_worth_recording && is_recorded_) return recorder_.replay();
    make_calls(call.where);
  }

 private:
  // All that the calls' work depends on.
  static std::vector<int64> summary_of(const step_call& call, const array_argument* frames, int count) {
    const plan<table>& tables = *call.usual.tables;
    std::vector<int64> words{reinterpret_cast<std::intptr_t>(call.call_elsewhere)};
    for (int i = 0; i < count * frame_size(tables); ++i) {
      const array_argument& given = frames[i];
      if (stage_at(tables, i % frame_size(tables)) == none) {
        words.push_back(*static_cast<const int64*>(given.data));
        continue;
      }
      words.insert(words.end(), {reinterpret_cast<std::intptr_t>(given.data), given.extent.empty});
      for (int d = 0; d < given.extent.rank; ++d)
        words.insert(words.end(), {given.extent.of[d].begin, given.extent.of[d].end, given.strides[d]});
    }
    return words;
  }

  gpu_device& memory_;
  step_recorder& recorder_;
  const void* where_;
  std::vector<int64> latest_;
  int repeats_ = 0;  // Of the latest calls.
  bool is_recorded_ = false;
};

// `memory` holds the states, and launches nothing.
[[gnu::noinline]] inline int run_steps_on_gpu(const step_job& job, gpu_device& memory, step_recorder& recorder,
                                              const void* where) {
  memory_source heap({});
  scratch notes(heap);
  gpu_step_device device(memory, recorder, where);
  return run_step_job(job, device, notes);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
