// All the scratch of one call: the caller's, then one for each seat of its parallel loops, whichever thread sits there.
#pragma once

#include "scratch.hpp"

namespace pleat::detail {

class workspace {
 public:
  explicit workspace(allocator_ref allocator = {}) : source_(allocator), first_{scratch(source_)} {}
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  [[gnu::noinline]] ~workspace() {
    while (link* each = first_.next) {
      first_.next = each->next;
      each->~link();
      source_.deallocate(each, sizeof(link));
    }
    delete spare_;
  }

  // One that no call is using. An executor's waiting thread may start another call, so a thread can need several.
  [[gnu::noinline]] static workspace& of_this_thread() {
    static thread_local workspace outermost;
    workspace* found = &outermost;
    for (; found->is_in_use; found = found->spare_)
      if (found->spare_ == nullptr) found->spare_ = new workspace;
    return *found;
  }

  scratch& own() { return first_.memory; }

  void find_for_seats(scratch** memories, int seats) {
    link* last = &first_;
    for (int seat = 0; seat < seats; ++seat) {
      if (last->next == nullptr) last->next = new (source_.allocate(sizeof(link))) link{scratch(source_)};
      last = last->next;
      memories[seat] = &last->memory;
    }
  }

  std::size_t bytes() const {
    std::size_t all = 0;
    for (const link* each = &first_; each != nullptr; each = each->next) all += each->memory.bytes();
    return all;
  }

  bool is_in_use = false;

 private:
  struct link {
    scratch memory;
    link* next = nullptr;
  };

  memory_source source_;
  workspace* spare_ = nullptr;
  link first_;
};

}  // namespace pleat::detail
