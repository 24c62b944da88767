// What a run of time steps is given, and what it needs of the machine that it runs on.
#pragma once

#include "../plan/step_tables.hpp"
#include "../run/back_end.hpp"
#include "../run/erased_array.hpp"
#include "steps.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

struct plan_with_kernels {
  const plan<table>* tables = nullptr;
  const back_end* machine = nullptr;
};

// One of the plans that a run calls again and again.
struct step_call {
  plan_with_kernels usual = {};
  plan_with_kernels (*choose)(const array_argument* given) = nullptr;  // If it has specialised schedules.
  // Makes a call, if it is to be on a GPU or to be watched.
  void (*call_elsewhere)(const void* where, const array_argument* given) = nullptr;
  const void* where = nullptr;
};

// `given` is as `outline` takes it. For a gradient, that is the inputs and params, the cotangents, the destinations
// that accumulate, any outputs, and then all the destinations.
struct step_job {
  const step_tables<table>* about;
  const plan<table>* outline;
  const array_argument* given;
  steps run;
  step_call forward;
  step_call backward = {};  // These are for a gradient.
  step_call totals = {};
  bool keeps_outputs = true;
  std::uint64_t accumulated = 0;  // A bit for each name.
};

// What an argument of a step is to the steps that run with it.
enum class step_use : std::uint8_t {
  constant,  // An input that is the same in every step.
  own,       // An input that differs from step to step, but that none of them writes.
  state,     // An input that an earlier step wrote.
  tiled,     // An output that lies on the grid of the state.
  observed,  // Any other output.
};

}  // namespace PLEAT_BUILD

inline namespace PLEAT_ISA {

// Some arrays of one shape, at even distances in an array_store.
struct array_stock {
  array_argument first = {};  // Its address counts from the start of the store.
  int64 pitch = 0;
};

inline constexpr int max_steps_at_once = 64;

// A frame is the arguments of one call.
class step_device {
 public:
  step_device() = default;
  step_device(const step_device&) = delete;
  step_device& operator=(const step_device&) = delete;
  virtual ~step_device() = default;

  // For arrays of this stage with the shape of `like`.
  virtual array_stock stock_like(const stage_summary& stage, const array_argument& like) const = 0;
  // It is called once, and the memory lasts as long as the device.
  virtual void* allocate(int64 bytes) = 0;
  virtual void clear(void* memory, int64 bytes) = 0;
  virtual void copy(const step_call& call, int stage, const array_argument& to, const array_argument& from) = 0;

  // Returns how many steps like `frame` it had best be given at once. There are about `count` of them.
  virtual int prepare(const step_call& /*call*/, const array_argument* /*frame*/, const step_use* /*uses*/,
                      int /*count*/) {
    return 1;
  }
  // The frames follow each other in memory. A single one need not be like the one that was prepared for.
  virtual void run(const step_call& call, const array_argument* frames, int count) = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
