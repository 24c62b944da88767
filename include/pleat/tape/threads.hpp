// What the tape needs to know of a thread's life.
#pragma once

#include <cstdint>

#include "../core/begin.hpp"

namespace pleat::detail::taping {

struct thread_state {
  std::uint64_t serial = 0;  // Unlike a std::thread::id, it is never given to another thread.
  std::uint64_t newest = 0;  // No tape of the thread is of a higher rank.
};

// Has F called when this thread ends. Gives false if that has happened, as it may have in a late destructor.
template <void (*F)()> bool call_at_thread_exit() {
  static constinit thread_local bool has_ended = false;
  struct caller {
    ~caller() {
      has_ended = true;
      F();
    }
  };
  if (has_ended) return false;
  static thread_local const caller at_exit;
  return true;
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
