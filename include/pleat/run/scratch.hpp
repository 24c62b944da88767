// Memory that is kept between calls, so that a repeated call allocates nothing.
#pragma once

#include <bit>
#include <cstddef>
#include <new>
#include <utility>

#include "../core/compiler.hpp"
#include "memory_source.hpp"

#ifdef PLEAT_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

namespace pleat::detail {

// Blocks are powers of two. Pages of one that are never touched cost nothing.
class alignas(64) scratch {
 public:
  explicit scratch(memory_source& source) : source_(source) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  [[gnu::noinline]] ~scratch() {
    while (block* b = all_) {
      all_ = b->next;
      const std::size_t bytes = std::size_t{1} << b->order;
      fence(b, bytes - sizeof(block));
      source_.deallocate(b, bytes);
    }
  }

  [[gnu::noinline]] void* take(std::size_t bytes) {
    const int order = static_cast<int>(std::bit_width((bytes + sizeof(block) - 1) | 255));
    block* b = free_[order];
    if (b != nullptr)
      free_[order] = b->next_free;
    else
      b = add_block(order);
    ++taken_;
    fence(b, bytes);
    return b + 1;
  }

  template <class T> T* take_array(int count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return static_cast<T*>(take(sizeof(T) * static_cast<std::size_t>(count)));
  }

  void give_back(void* memory) {
    block* b = static_cast<block*>(memory) - 1;
    fence(b, 0);
    b->next_free = free_[b->order];
    free_[b->order] = b;
    --taken_;
  }

  // Any seat may be given any task, so after a loop each gets the blocks that any needed.
  static void level(scratch* const* seats, int count) {
    bool grew = false;
    for (int seat = 0; seat < count; ++seat) grew = std::exchange(seats[seat]->grew_, false) || grew;
    for (int order = 0; order < 64 && grew; ++order) {
      int most = 0;
      for (int seat = 0; seat < count; ++seat)
        most = seats[seat]->counts_[order] > most ? seats[seat]->counts_[order] : most;
      for (int seat = 0; seat < count; ++seat)
        for (scratch& s = *seats[seat]; s.counts_[order] < most; ++s.taken_) s.give_back(s.add_block(order) + 1);
    }
  }

  std::size_t bytes() const {
    std::size_t all = 0;
    for (int order = 0; order < 64; ++order) all += static_cast<std::size_t>(counts_[order]) << order;
    return all;
  }

  // Takes back what a call that threw still held.
  void reclaim() {
    if (taken_ == 0) return;
    for (block*& first : free_) first = nullptr;
    for (block* b = all_; b != nullptr; b = b->next) give_back(b + 1);
    taken_ = 0;
  }

 private:
  struct alignas(64) block {
    block* next;
    block* next_free;
    int order;
  };

  [[gnu::noinline]] block* add_block(int order) {
    all_ = new (source_.allocate(std::size_t{1} << order)) block{all_, nullptr, order};
    ++counts_[order];
    grew_ = true;
    return all_;
  }

  // Lets AddressSanitizer see the end of what was asked for.
  static void fence([[maybe_unused]] block* b, [[maybe_unused]] std::size_t bytes) {
#ifdef PLEAT_SANITIZED
    ASAN_POISON_MEMORY_REGION(b + 1, (std::size_t{1} << b->order) - sizeof(block));
    ASAN_UNPOISON_MEMORY_REGION(b + 1, bytes);
#endif
  }

  memory_source& source_;
  block* all_ = nullptr;
  block* free_[64] = {};
  int counts_[64] = {};
  int taken_ = 0;
  bool grew_ = false;
};

}  // namespace pleat::detail
