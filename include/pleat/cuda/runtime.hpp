// Calls of the CUDA runtime, checked.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "../core/message.hpp"

namespace pleat {

// Runs a pipeline on the current CUDA device.
struct gpu {
  cudaStream_t stream = nullptr;
};

namespace detail {

// `what` is a format that says what failed. Unless the error is cleared, the caller's next check would blame itself.
template <class... Values> void check_cuda(cudaError_t status, const char* what, Values... values) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  char cause[512];
  std::snprintf(cause, sizeof cause, what, values..., 0);
  fail("%s: %s", cause, cudaGetErrorString(status));
}

// Its status is its own, whereas cudaGetLastError may give one that the user's code has left.
template <class... Parameter>
cudaError_t launch_kernel(void (*kernel)(Parameter...), unsigned blocks, unsigned threads, cudaStream_t stream,
                          std::type_identity_t<Parameter>... given) {
  void* arguments[] = {&given...};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(blocks), dim3(threads), arguments, 0, stream);
}

inline int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "there is no CUDA device to use");
  return device;
}

inline int attribute_of(int device, cudaDeviceAttr which) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "CUDA device %d cannot be used", device);
  return value;
}

}  // namespace detail
}  // namespace pleat
