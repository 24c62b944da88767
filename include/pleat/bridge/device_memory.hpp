// Arrays on a tape that live on a GPU. All their work is on the default stream.
#pragma once

#include "../cuda/copy.hpp"
#include "pipeline.hpp"

namespace pleat::detail::taping {

template <class T> __global__ void add_elements(T* to, const T* from, std::size_t count) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) to[i] += from[i];
}

struct device_memory {
  template <class T, int N> using view = device_view<T, N>;
  template <class T, int N> using buffer = device_buffer<T, N>;

  static void check(gpu where) {
    if (where.stream != nullptr)
      fail("ad::pipeline is given a stream, but a tape's arrays use the default one; pass gpu{}");
  }

  static void* take(std::size_t bytes) {
    void* memory = nullptr;
    check_cuda(cudaMallocAsync(&memory, bytes, nullptr), "a device_array cannot get its %zu bytes", bytes);
    return memory;
  }
  static void give_back(void* memory) { cudaFreeAsync(memory, nullptr); }
  static void zero(void* memory, std::size_t bytes) {
    check_cuda(cudaMemsetAsync(memory, 0, bytes), "a device_array of %zu bytes cannot be zeroed", bytes);
  }

  template <class T> static void add(T* to, const T* from, std::size_t count) {
    constexpr unsigned threads = 256, most_blocks = 4096;
    add_elements<<<static_cast<unsigned>(lesser<std::size_t>(count / threads + 1, most_blocks)), threads>>>(to, from,
                                                                                                            count);
    check_cuda(cudaGetLastError(), "two device_arrays of %zu elements cannot be added", count);
  }

  static void copy(const auto& from, auto&& to) { pleat::copy(from, to); }
};

template <> struct memory_for<gpu> {
  using type = device_memory;
};
template <> struct memory_for<on_device> : memory_for<gpu> {};

}  // namespace pleat::detail::taping

namespace pleat::ad {

template <class T, int N> using device_array = detail::basic_array<T, N, detail::device_memory>;

}  // namespace pleat::ad
