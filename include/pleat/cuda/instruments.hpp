// Times and reads a CUDA stream, for profiles and traces.
#pragma once

#include "../inspect/gpu_instruments.hpp"
#include "runtime.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class cuda_instruments final : public gpu_instruments {
 public:
  cuda_instruments(gpu where, const void* const* kernels) : stream_(where.stream), kernels_(kernels) {}

  ~cuda_instruments() override {
    for (const cudaEvent_t event : events_) cudaEventDestroy(event);
  }

  void mark() override {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreate(&event), "a profile cannot make a CUDA event");
    events_.push_back(event);
    check_cuda(cudaEventRecord(event, stream_), "a profile cannot record a CUDA event");
  }

  std::vector<double> marks() override {
    check_cuda(cudaEventSynchronize(events_.back()), "a profiled call cannot be waited for");
    std::vector<double> seconds;
    for (const cudaEvent_t event : events_) {
      float milliseconds = 0;
      check_cuda(cudaEventElapsedTime(&milliseconds, events_.front(), event), "a profiled call cannot be timed");
      seconds.push_back(milliseconds / 1e3);
    }
    return seconds;
  }

  void read_back(void* to, const void* from, int64 bytes) override {
    check_cuda(cudaMemcpyAsync(to, from, static_cast<std::size_t>(bytes), cudaMemcpyDefault, stream_),
               "a trace cannot copy a stage to the host");
    check_cuda(cudaStreamSynchronize(stream_), "a traced call cannot be waited for");
  }

  int64 stack_of(int kernel) override {
    cudaFuncAttributes about{};
    check_cuda(cudaFuncGetAttributes(&about, kernels_[kernel]), "a profile cannot look up a kernel");
    return static_cast<int64>(about.localSizeBytes);
  }

 private:
  cudaStream_t stream_;
  const void* const* kernels_;
  std::vector<cudaEvent_t> events_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
