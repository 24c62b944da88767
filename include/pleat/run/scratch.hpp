// Memory that is kept between calls, so that a repeated call allocates nothing.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "../core/extremes.hpp"
#include "memory_source.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Blocks are sorted into orders, by the power of two that their size rounds up to. A request gets the oldest idle block
// of its order, which grows if it is too small. So a repeated call gets the same blocks again, and calls of many sizes
// do not pile up blocks.
class alignas(64) scratch {
 public:
  explicit scratch(memory_source& source, bool is_a_workers = false) : source_(source), is_a_workers_(is_a_workers) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  [[gnu::noinline]] ~scratch() {
    for (block*& oldest : blocks_)
      while (oldest != nullptr) remove(oldest);
  }

  [[gnu::noinline]] void* take(std::size_t bytes) {
    const std::size_t size = bytes + sizeof(block);
    block* b = *oldest_idle(order_of(size));
    if (b == nullptr || b->size < size) b = make_room(size);
    b->is_taken = true;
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
    b->is_taken = false;
    --taken_;
  }

  // Any worker may be given any task, so after a loop each gets the blocks that any needed, as far as memory allows.
  static void level(scratch* const* workers, int count) {
    bool grew = false;
    for (int worker = 0; worker < count; ++worker) grew = std::exchange(workers[worker]->grew_, false) || grew;
    if (!grew) return;
    for (int worker = 1; worker < count; ++worker) workers[0]->match(*workers[worker]);
    for (int worker = 1; worker < count; ++worker) workers[worker]->match(*workers[0]);
  }

  std::size_t bytes() const {
    std::size_t all = 0;
    for (const block* oldest : blocks_)
      for (const block* b = oldest; b != nullptr; b = b->next) all += b->size;
    return all;
  }

  // Takes back what a call that threw still held.
  void reclaim() {
    if (taken_ == 0) return;
    for (block* oldest : blocks_)
      for (block* b = oldest; b != nullptr; b = b->next)
        if (b->is_taken) give_back(b + 1);
  }

  scratch* next = nullptr;  // From the caller's, the worker slots' follow in a list.

 private:
  static constexpr int orders = 64;
  static constexpr int smallest_order = 8;
  static constexpr int largest_rounded_order = 16;  // Up to here a block fills its order, and never needs to grow.
  static constexpr std::size_t least_growth = 8;    // By one part in this many, or a monotonic arena would fill up.

  struct alignas(64) block {
    block* next;
    std::size_t size;
    bool is_taken;
  };

  static int order_of(std::size_t size) { return 64 - __builtin_clzll((size - 1) | ((1U << smallest_order) - 1)); }

  // The link to it, or the null at the list's end.
  block** oldest_idle(int order) {
    block** link = &blocks_[order];
    while (*link != nullptr && (*link)->is_taken) link = &(*link)->next;
    return link;
  }

  [[gnu::noinline]] block* make_room(std::size_t size) {
    const int order = order_of(size);
    const std::size_t most = std::size_t{1} << order;
    block** link = oldest_idle(order);
    std::size_t ample = order <= largest_rounded_order ? most : size;
    if (*link != nullptr) {
      ample = greater(size, lesser((*link)->size + (*link)->size / least_growth, most));
      remove(*link);
    }
    grew_ = true;
    if (void* const memory = source_.try_allocate(ample)) return insert(*link, memory, ample);

    // Memory is short, so what is idle goes. No worker slot is at work while the caller's own scratch is in use.
    remove_idle();
    for (scratch* worker = next; worker != nullptr && !is_a_workers_; worker = worker->next) worker->remove_idle();
    return insert(*oldest_idle(order), source_.allocate(size), size);
  }

  // Makes each block as large as the other's that is in the same place.
  [[gnu::noinline]] void match(const scratch& other) {
    reclaim();
    for (int order = 0; order < orders; ++order) {
      block** link = &blocks_[order];
      for (const block* model = other.blocks_[order]; model != nullptr; model = model->next) {
        if (!try_to_grow(*link, model->size)) return;
        link = &(*link)->next;
      }
    }
  }

  // `link` may be the null at a list's end.
  bool try_to_grow(block*& link, std::size_t size) {
    if (link != nullptr && link->size >= size) return true;
    if (link != nullptr) remove(link);
    void* const memory = source_.try_allocate(size);
    if (memory != nullptr) fence(insert(link, memory, size), 0);
    return memory != nullptr;
  }

  void remove_idle() {
    for (int order = 0; order < orders; ++order)
      for (block** link = oldest_idle(order); *link != nullptr; link = oldest_idle(order)) remove(*link);
  }

  static block* insert(block*& link, void* memory, std::size_t size) {
    return link = new (memory) block{link, size, false};
  }

  void remove(block*& link) {
    block* const b = std::exchange(link, link->next);
    fence(b, b->size - sizeof(block));
    source_.deallocate(b, b->size);
  }

  // Lets AddressSanitizer see the end of what was asked for.
  static void fence([[maybe_unused]] block* b, [[maybe_unused]] std::size_t bytes) {
#ifdef PLEAT_SANITIZED
    ASAN_POISON_MEMORY_REGION(b + 1, b->size - sizeof(block));
    ASAN_UNPOISON_MEMORY_REGION(b + 1, bytes);
#endif
  }

  memory_source& source_;
  block* blocks_[orders] = {};  // Each order's, oldest first.
  int taken_ = 0;
  bool grew_ = false;
  bool is_a_workers_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
