// The end of a tape, at which statements are appended with no lock.
#pragma once

#include "kinds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// No one else is given the 2^32 ids from a recording's base, so a var is its own if the offset from there fits a slot.
PLEAT_INLINE slot slot_at(std::uint64_t offset) { return offset <= most_records ? static_cast<slot>(offset) : 0; }

// Only one thread ever appends through a head: a tape that moves to another gets a new one. The old thread may still
// look at it, so it is closed, and freed by whoever lets go of it last.
struct write_head {
  std::atomic<identity> base{never_issued};  // Which closes it, since no operand then seems to be its own.
  identity next_id = never_issued;
  std::byte* cursor = nullptr;
  std::byte* fence = nullptr;       // Up to here there is room, in memory and under the limit.
  record_stream* stream = nullptr;  // Null for the idle head, which is not counted.
  std::atomic<int> holders{1};

  void close() { base.store(never_issued, std::memory_order_relaxed); }

  void hold() {
    if (stream != nullptr) ++holders;
  }
  void let_go() {
    if (stream != nullptr && --holders == 0) delete this;
  }

  // Gives the place for the partials and slots of a new record, for which there must be room.
  PLEAT_INLINE std::byte* append(kind own, std::size_t bytes, identity& result) {
    std::byte* const start = cursor;
    result = next_id++;
    cursor = start + bytes;
    write(start + bytes - sizeof(kind), own);
    return start;
  }

  PLEAT_INLINE bool has_room_for(std::size_t bytes) const {
    return reinterpret_cast<std::uintptr_t>(cursor) + bytes <= reinterpret_cast<std::uintptr_t>(fence);
  }
};

inline constinit write_head idle_head;

// The head of the tape<T> that this thread used last. It only saves looking for the tape by its operands' ids, so it
// does no harm if each library has its own.
template <class T> class cached_head {
 public:
  PLEAT_INLINE static write_head& get() { return *head_; }

  static void set(write_head& head) {
    if (head_ == &head) return;
    call_at_thread_exit<reset>();
    head.hold();
    std::exchange(head_, &head)->let_go();
  }

  static void reset() { std::exchange(head_, &idle_head)->let_go(); }

 private:
  static inline constinit thread_local write_head* head_ = &idle_head;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
