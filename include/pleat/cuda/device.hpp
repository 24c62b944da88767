// A CUDA stream, as the device that a call runs on.
#pragma once

#include "../gpu/device.hpp"
#include "scratch_pool.hpp"

namespace pleat::detail {

template <class T>
__global__ void __launch_bounds__(usual_block_threads) copy_elements(const __grid_constant__ array_copy c) {
  const int64 count = c.count(), stride = int64{gridDim.x} * blockDim.x;
  for (int64 number = int64{blockIdx.x} * blockDim.x + threadIdx.x; number < count; number += stride)
    c.copy_element<T>(number);
}

class cuda_device final : public gpu_device {
 public:
  explicit cuda_device(gpu where, const void* const* kernels = nullptr)
      : stream_(where.stream), kernels_(kernels), device_(current_device()) {}

  ~cuda_device() override {
    if (scratch_ != nullptr) cudaFreeAsync(scratch_, stream_);
  }

  device_limits limits() override { return {attribute_of(device_, cudaDevAttrMaxSharedMemoryPerBlockOptin)}; }

  // A kernel that met such a pointer would take every later CUDA call down with it.
  void check_reach(const void* data, const char* name) override {
    cudaPointerAttributes about{};
    check_cuda(cudaPointerGetAttributes(&about, data), "%s at %p cannot be looked up", name, data);
    if (about.type == cudaMemoryTypeDevice && about.device != device_)
      fail("%s at %p is on CUDA device %d, but the current device is %d; call cudaSetDevice, or copy it over", name,
           data, about.device, device_);
    if (about.devicePointer == nullptr && attribute_of(device_, cudaDevAttrPageableMemoryAccess) == 0)
      fail("%s at %p is not in memory that CUDA device %d can reach; copy it to a device_buffer", name, data, device_);
  }

  void* take_scratch(int64 bytes, const char* stage) override {
    check_cuda(cudaMallocFromPoolAsync(&scratch_, static_cast<std::size_t>(bytes), scratch_pool(device_), stream_),
               "%s and the stages stored with it cannot get their %lld bytes", stage, static_cast<long long>(bytes));
    return scratch_;
  }

  void launch(const kernel_launch& l) override {
    constexpr int64 granted_unasked = 48 << 10;
    cudaError_t status = cudaSuccess;
    if (l.shared_bytes > granted_unasked)
      status = cudaFuncSetAttribute(kernels_[l.kernel], cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(limits().shared_bytes));
    int64* const first = const_cast<int64*>(l.parameters.data());
    std::vector<void*> parameters{first + l.arrays};
    for (int i = 0; i < l.arrays; ++i) parameters.push_back(first + i);
    if (status == cudaSuccess)
      status = cudaLaunchKernel(kernels_[l.kernel], dim3(static_cast<unsigned>(l.blocks)), dim3(l.threads),
                                parameters.data(), static_cast<std::size_t>(l.shared_bytes), stream_);
    check_cuda(status, "%s cannot be launched as %lld blocks of %d threads and %lld bytes of shared memory", l.stage,
               static_cast<long long>(l.blocks), l.threads, static_cast<long long>(l.shared_bytes));
  }

  void clear(void* memory, int64 bytes) override {
    check_cuda(cudaMemsetAsync(memory, 0, static_cast<std::size_t>(bytes), stream_), "%lld bytes cannot be cleared",
               static_cast<long long>(bytes));
  }

  void copy(const array_copy& c) override {
    const auto kernel = c.size == 1   ? copy_elements<std::uint8_t>
                        : c.size == 2 ? copy_elements<std::uint16_t>
                        : c.size == 4 ? copy_elements<std::uint32_t>
                                      : copy_elements<std::uint64_t>;
    const auto blocks = static_cast<unsigned>(lesser<int64>(ceil_divide(c.count(), usual_block_threads), 1 << 16));
    check_cuda(launch_kernel(kernel, blocks, usual_block_threads, stream_, c),
               "a copy of %lld elements cannot be launched", static_cast<long long>(c.count()));
  }

 private:
  cudaStream_t stream_;
  const void* const* kernels_;
  int device_;
  void* scratch_ = nullptr;
};

}  // namespace pleat::detail
