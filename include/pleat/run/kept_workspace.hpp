// Lends a call a workspace that is kept from one call to the next.
//
// No workspace is a thread_local object: a destructor may make a call after such an object is gone, and one that is
// alive keeps its shared library from being unloaded.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "workspace.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct alignas(cache_line) workspace_slot {
  std::atomic<bool> is_taken = false;
  std::atomic<bool> is_owned = false;
  workspace* memory = nullptr;

  bool try_take() { return !is_taken.exchange(true, std::memory_order_acquire); }
  void give_back() { is_taken.store(false, std::memory_order_release); }
  void free_memory() { delete std::exchange(memory, nullptr); }
};

class kept_workspace {
 public:
  // There is none to lend once the program is exiting, if every slot is owned, or if this thread's own is in a call
  // that waits in an executor.
  [[gnu::noinline]] kept_workspace() {
    slot_ = usual_ != nullptr && usual_->try_take() ? usual_ : take_another();
    if (slot_ != nullptr && slot_->memory == nullptr) slot_->memory = new (std::nothrow) workspace;
  }
  kept_workspace(const kept_workspace&) = delete;
  kept_workspace& operator=(const kept_workspace&) = delete;
  ~kept_workspace() {
    if (slot_ != nullptr) slot_->give_back();
  }

  // Or null.
  workspace* get() const { return slot_ != nullptr ? slot_->memory : nullptr; }

 private:
  // A thread could end just as a shared library is unloaded, and must not then be running the library's code. So there
  // no thread owns a workspace, and any call takes one that is idle.
#if defined(__PIC__) && !defined(__PIE__)
  static constexpr bool threads_own_theirs = false;
#else
  static constexpr bool threads_own_theirs = true;
#endif
  static constexpr int slot_count = 1024;

  using slot = workspace_slot;

  static slot* take_another() {
    if (threads_own_theirs && usual_ != nullptr) return nullptr;
    pthread_once(&is_opened_, open);
    for (slot& each : slots_) {
      if (each.is_owned || !each.try_take()) continue;
      if (each.is_owned) {  // Since the first look.
        each.give_back();
        continue;
      }
      each.is_owned = has_key_ && pthread_setspecific(key_, &each) == 0;
      return usual_ = &each;
    }
    return nullptr;
  }

  static void open() {
    has_key_ = threads_own_theirs && pthread_key_create(&key_, end_thread) == 0;
    std::atexit(close);
  }

  static void end_thread(void* owned) {
    slot& own = *static_cast<slot*>(owned);
    usual_ = nullptr;
    if (own.try_take()) {
      own.free_memory();
      own.give_back();
    }
    own.is_owned = false;
  }

  // At exit, or as a shared library is unloaded. The slots stay taken. One that is taken already is in a call on
  // another thread, which may run on while the program exits.
  static void close() {
    for (slot& each : slots_)
      if (each.try_take()) each.free_memory();
  }

  static inline constinit slot slots_[slot_count] = {};
  static inline constinit thread_local slot* usual_ = nullptr;
  static inline constinit pthread_once_t is_opened_ = PTHREAD_ONCE_INIT;
  static inline constinit pthread_key_t key_ = {};
  static inline constinit bool has_key_ = false;

  slot* slot_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
