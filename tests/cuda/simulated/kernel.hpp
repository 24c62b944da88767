// Runs a kernel: its blocks one after another, and each block's threads in turn from barrier to barrier.
#pragma once

#include <array>

#include "device_memory.hpp"
#include "ptx.hpp"

namespace simulated {

inline constexpr int warp_size = 32;

using extents = std::array<bits, 3>;

inline bits volume(const extents& e) { return e[0] * e[1] * e[2]; }

struct launch {
  const function* kernel;
  extents grid;
  extents block;
  bits shared_bytes;
  std::vector<std::byte> parameters;
  int device;
};

// Adds one to `clock` for each instruction of each thread. Throws a fault.
// If PLEAT_SIMULATED_COUNTS names a file, it adds a line of counts to that.
void run_kernel(const launch& l, device_memory& memory, bits& clock);

}  // namespace simulated
