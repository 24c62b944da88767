// Where a GPU call's scratch comes from.
#pragma once

#include <map>
#include <mutex>

#include "runtime.hpp"

namespace pleat {
namespace detail {

// The default pool gives its memory back at every synchronisation, which would make the next call slow.
inline cudaMemPool_t scratch_pool(int device) {
  static std::mutex guard;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard lock(guard);
  cudaMemPool_t& pool = pools[device];
  if (pool != nullptr) return pool;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  std::uint64_t keep_all = UINT64_MAX;
  // The first call may be one that is being captured.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaError_t status = cudaMemPoolCreate(&pool, &properties);
  if (status == cudaSuccess) status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  cudaThreadExchangeStreamCaptureMode(&mode);
  check_cuda(status, "CUDA device %d cannot make a memory pool", device);
  return pool;
}

}  // namespace detail

// Gives the current device back the scratch memory that finished calls have left in pleat's pool, or in graphs.
inline void release_gpu_scratch() {
  const int device = detail::current_device();
  detail::check_cuda(cudaMemPoolTrimTo(detail::scratch_pool(device), 0), "scratch cannot be released");
  detail::check_cuda(cudaDeviceGraphMemTrim(device), "the scratch of CUDA graphs cannot be released");
}

}  // namespace pleat
