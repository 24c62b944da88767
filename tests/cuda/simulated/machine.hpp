// The state behind the runtime's functions: two devices with an A100's limits, which cannot reach each other's memory.
#pragma once

#include <mutex>

#include "device_memory.hpp"
#include "streams.hpp"

namespace simulated {

inline constexpr int device_count = 2;
inline constexpr bits memory_bytes = bits{4} << 30;  // The most in one allocation.
inline constexpr int usual_shared_bytes = 48 << 10;
inline constexpr int most_shared_bytes = 163 << 10;

struct machine {
  std::mutex guard;
  device_memory memory;
  stream_set streams;
  bits clock = 0;
  std::string first_fault;  // After one, every call fails until the device is reset.
};

// It is never destroyed, since static objects may free their memory later.
inline machine& the_machine() {
  static machine& one = *new machine;
  return one;
}

struct thread_state {
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

inline thread_local thread_state this_thread;

// Runs the body of one of the runtime's functions, and gives its status.
cudaError_t status_of(const std::function<void(machine&)>& body);

inline void forbid_while_capturing(machine& m) {
  if (this_thread.capture_mode != cudaStreamCaptureModeRelaxed) m.streams.forbid_strict_captures();
}

inline bits address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace simulated
