// Arrays on a tape that live on a GPU. All their work is on the default stream.
#pragma once

#include "../cuda/copy.hpp"
#include "pipeline.hpp"

namespace pleat::detail::taping {

template <class T> __global__ void add_elements(T* to, const T* from, std::size_t count) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) to[i] += from[i];
}

template <class Word> __global__ void add_to_checksum(unsigned long long* sum, const Word* words, std::size_t count) {
  unsigned long long own = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    own += mixed(mixed(0, i), words[i]);
  atomicAdd(sum, own);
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
    check_cuda(cudaMallocFromPoolAsync(&memory, bytes, scratch_pool(current_device()), nullptr),
               "a device_array cannot get its %zu bytes", bytes);
    return memory;
  }
  static void give_back(void* memory) { cudaFreeAsync(memory, nullptr); }
  static void zero(void* memory, std::size_t bytes) {
    check_cuda(cudaMemsetAsync(memory, 0, bytes), "a device_array of %zu bytes cannot be zeroed", bytes);
  }

  template <class T> static void add(T* to, const T* from, std::size_t count) {
    constexpr unsigned threads = 256, most_blocks = 4096;
    const auto blocks = static_cast<unsigned>(lesser<std::size_t>(count / threads + 1, most_blocks));
    check_cuda(launch_kernel(add_elements<T>, blocks, threads, nullptr, to, from, count),
               "two device_arrays of %zu elements cannot be added", count);
  }

  template <class T> static std::uint64_t checksum(const T* memory, std::size_t bytes) {
    using word = std::conditional_t<sizeof(T) % 4 == 0, std::uint32_t, std::uint8_t>;
    constexpr unsigned threads = 256, blocks = 256;
    unsigned long long result = 0;
    const std::unique_ptr<void, void (*)(void*)> sum(take(sizeof result), give_back);
    zero(sum.get(), sizeof result);
    check_cuda(
        launch_kernel(add_to_checksum<word>, blocks, threads, nullptr, static_cast<unsigned long long*>(sum.get()),
                      reinterpret_cast<const word*>(memory), bytes / sizeof(word)),
        "the checksum of %zu bytes cannot be started", bytes);
    check_cuda(cudaMemcpy(&result, sum.get(), sizeof result, cudaMemcpyDeviceToHost),
               "the checksum of %zu bytes, or the work before it, failed", bytes);
    return result;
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
