// Where scratch comes from: a user's allocator, which is called by one thread at a time, or else the heap.
#pragma once

#include "../core/allocation.hpp"
#include "../core/message.hpp"
#include "allocator.hpp"
#include "lock.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class memory_source {
 public:
  explicit memory_source(allocator_ref users) : users_(users) {}

  void* allocate(std::size_t bytes) {
    void* const memory = try_allocate(bytes);
    if (memory == nullptr) fail_to_allocate();
    return memory;
  }

  // Null if there is no room. A user's allocator may throw instead.
  [[gnu::noinline]] void* try_allocate(std::size_t bytes) {
    if (!users_) return try_allocate_aligned(bytes);
    const lock held(mutex_);
    void* const memory = users_.allocate(bytes, alignment);
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment == 0) return memory;
    users_.deallocate(memory, bytes, alignment);
    fail("the allocator gave an address that is not a multiple of %zu, the alignment that it was asked for", alignment);
  }

  [[gnu::noinline]] void deallocate(void* memory, std::size_t bytes) {
    if (!users_) return free_aligned(memory);
    const lock held(mutex_);
    users_.deallocate(memory, bytes, alignment);
  }

 private:
  static constexpr std::size_t alignment = 64;

  allocator_ref users_;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
