// Where scratch comes from: a user's allocator, which is called by one thread at a time, or else the heap.
#pragma once

#include "../core/allocation.hpp"
#include "../core/message.hpp"
#include "allocator.hpp"
#include "lock.hpp"

namespace pleat::detail {

class memory_source {
 public:
  explicit memory_source(allocator_ref users) : users_(users) {}

  [[gnu::noinline]] void* allocate(std::size_t bytes) {
    if (!users_) return allocate_aligned(bytes);
    const lock held(mutex_);
    void* const memory = users_.allocate(bytes, alignment);
    if (memory == nullptr) fail_to_allocate();
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment == 0) return memory;
    users_.deallocate(memory, bytes, alignment);
    fail("the allocator gave an address that is not a multiple of %zu, the alignment that it was asked for", alignment);
  }

  // Only once the call's other threads are done.
  [[gnu::noinline]] void deallocate(void* memory, std::size_t bytes) const {
    if (users_)
      users_.deallocate(memory, bytes, alignment);
    else
      free_aligned(memory);
  }

 private:
  static constexpr std::size_t alignment = 64;

  allocator_ref users_;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace pleat::detail
