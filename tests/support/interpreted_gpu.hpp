// Runs a definition that is built at run time through the real GPU passes and block code, with no compiler or device.
#pragma once

#include <cstring>

#include <pleat/gpu/call.hpp>

#include "emulated_device.hpp"
#include "interpreted.hpp"
#include "random/outcome.hpp"

namespace support {

// Without fused multiply-adds, floats match the oracle's to the bit.
inline constexpr machine test_gpu{.vector_bytes = 16, .is_gpu = true};

gpu_plan<list> gpu_plan_for(program& p);

// Runs the passes for the graph's target, up to the one of that name.
compilation after_pass(std::string_view name, program p);
std::string printed(const compilation& c);

emulated_device::kernel_runner interpreter_for(const gpu_plan<table>& plan);

// `before_block` may throw, to give up.
void run_interpreted(const gpu_plan<table>& plan, arrays& given, const emulator& where,
                     const std::function<void(const kernel_launch&)>& before_block = {}, gpu_watcher* watch = nullptr);

// Cases that would take long are given up, and so are those that need much scratch or too much shared memory.
inline void run_within_budget(const gpu_plan<table>& plan, arrays& given, emulator where) {
  where.scratch_bytes = 64 << 20;
  int64 left = 3'000'000;
  try {
    run_interpreted(plan, given, where, [&](const kernel_launch& l) {
      const gpu_kernel& k = plan.kernels[l.kernel];
      left -= (l.threads + l.shared_bytes) * (k.code.size() + 20);
      if (left < 0) throw too_much_work{};
    });
  } catch (const pleat::error& e) {
    if (std::strstr(e.what(), "but this device has") != nullptr) throw too_much_work{};
    throw;
  }
}

class interpreted_gpu {
 public:
  explicit interpreted_gpu(const definition_code& define);

  std::string refusal();  // Empty if the definition was accepted.
  std::string mismatch(arrays given,
                       device_limits limits = emulator{}.limits);  // Runs it, and compares with the oracle.

  gpu_plan<list> plan;
  emulator::record seen;  // Of the last run.

 private:
  pleat::graph as_written_{test_gpu};
  pleat::graph scheduled_{test_gpu};
};

}  // namespace support
