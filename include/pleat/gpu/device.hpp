// What a call needs of a GPU. CUDA provides it, and so do tests, on the CPU.
#pragma once

#include <vector>

#include "../core/message.hpp"
#include "array_copy.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct device_limits {
  int64 shared_bytes;  // Of a block.
  int64 blocks = INT_MAX;
  int64 enough_blocks = 2048;  // To keep any device busy. It fixes the order of float sums, so is the same for all.
};

struct kernel_launch {
  int kernel;
  const char* stage;
  int64 blocks;
  int threads;
  int64 shared_bytes;
  int arrays;
  std::vector<int64> parameters;  // Addresses of arrays, then words.
  bool completes_stage = false;
};

// All that it does is in order, and need not have happened when a method returns. They throw pleat::error.
class gpu_device {
 public:
  gpu_device() = default;
  gpu_device(const gpu_device&) = delete;
  gpu_device& operator=(const gpu_device&) = delete;
  virtual ~gpu_device() = default;

  virtual device_limits limits() = 0;
  virtual void check_reach(const void* data, const char* name) = 0;
  // Aligned to 256 bytes, and released by the destructor. It is called once, and `stage` takes the largest share.
  virtual void* take_scratch(int64 bytes, const char* stage) = 0;
  virtual void launch(const kernel_launch& l) = 0;
  virtual void clear(void* memory, int64 bytes) = 0;
  virtual void copy(const array_copy& c) = 0;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
