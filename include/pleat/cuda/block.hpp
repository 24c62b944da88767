// A CUDA block, as what runs the phases of a kernel's body.
#pragma once

#include "../gpu/block.hpp"

namespace pleat::detail {

template <int Count> struct kernel_words {
  int64 at[Count];
};

class cuda_block {
 public:
  __device__ unsigned index() const { return blockIdx.x; }
  __device__ char* shared() const {
    extern __shared__ __align__(16) char pleat_shared_memory[];
    return pleat_shared_memory;
  }

  template <class Function> __device__ __forceinline__ void each_thread(Function f) { f(threadIdx.x, registers_); }
  __device__ void barrier() const { __syncthreads(); }
  __device__ void shuffle(int lanes, int size) {
    const auto from = static_cast<int>((threadIdx.x + lanes) % warp_size);
    if (size <= 4)
      registers_.received = __shfl_sync(~0U, static_cast<unsigned>(registers_.total), from);
    else
      registers_.received = __shfl_sync(~0U, registers_.total, from);
  }

 private:
  thread_registers registers_{};
};

}  // namespace pleat::detail
