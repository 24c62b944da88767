// Lends a call a workspace that is kept from one call to the next.
//
// No workspace is a thread_local object: a destructor may make a call after such an object is gone, and one that is
// alive keeps its shared library from being unloaded.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "saved_call.hpp"
#include "workspace.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// What is kept from one call to the next.
struct kept_state {
  workspace memory;
  saved_calls small_calls;
};

struct alignas(cache_line) workspace_slot {
  std::atomic<bool> is_taken = false;
  std::atomic<bool> is_owned = false;
  kept_state* state = nullptr;

  bool try_take() { return !is_taken.exchange(true, std::memory_order_acquire); }
  void give_back() { is_taken.store(false, std::memory_order_release); }
  void free_memory() { delete std::exchange(state, nullptr); }
};

class kept_workspace {
 public:
  // There is none to lend once the program is exiting, if every slot is owned, or if this thread's own is in a call
  // that waits in an executor.
  //
  // A thread could end just as a shared library is unloaded, and must not then be running the library's code. So in
  // code that may be unloaded no thread owns a workspace, and any call takes one that is idle.
  [[gnu::noinline]] explicit kept_workspace(bool may_be_unloaded) {
    slot_ = usual_ != nullptr && usual_->try_take() ? usual_ : take_another(!may_be_unloaded);
    if (slot_ != nullptr && slot_->state == nullptr) slot_->state = new (std::nothrow) kept_state;
  }
  kept_workspace(const kept_workspace&) = delete;
  kept_workspace& operator=(const kept_workspace&) = delete;
  ~kept_workspace() {
    if (slot_ != nullptr) slot_->give_back();
  }

  // Or null.
  kept_state* get() const { return slot_ != nullptr ? slot_->state : nullptr; }

 private:
  static constexpr int slot_count = 1024;

  using slot = workspace_slot;

  static slot* take_another(bool to_own) {
    if (owns_usual_) return nullptr;
    pthread_once(&is_opened_, open);
    if (to_own) pthread_once(&is_key_made_, make_key);
    for (slot& each : slots_) {
      if (each.is_owned || !each.try_take()) continue;
      if (each.is_owned) {  // Since the first look.
        each.give_back();
        continue;
      }
      owns_usual_ = to_own && has_key_ && pthread_setspecific(key_, &each) == 0;
      each.is_owned = owns_usual_;
      return usual_ = &each;
    }
    return nullptr;
  }

  static void open() { std::atexit(close); }
  static void make_key() { has_key_ = pthread_key_create(&key_, end_thread) == 0; }

  static void end_thread(void* owned) {
    slot& own = *static_cast<slot*>(owned);
    usual_ = nullptr;
    owns_usual_ = false;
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
  static inline constinit thread_local bool owns_usual_ = false;
  static inline constinit pthread_once_t is_opened_ = PTHREAD_ONCE_INIT;
  static inline constinit pthread_once_t is_key_made_ = PTHREAD_ONCE_INIT;
  static inline constinit pthread_key_t key_ = {};
  static inline constinit bool has_key_ = false;

  slot* slot_;
};

inline std::size_t kept_bytes(bool may_be_unloaded) {
  const kept_workspace kept(may_be_unloaded);
  return kept.get() != nullptr ? kept.get()->memory.bytes() : 0;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
