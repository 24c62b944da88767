// What all the tapes of a process share, in whichever libraries their code lies.
#pragma once

#include <limits>
#include <memory>

#include "libraries.hpp"
#include "shape.hpp"
#include "threads.hpp"
#include "windows.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// The kinds of record that are not statements. An input's record holds nothing but its kind.
inline constexpr kind start_of_tape = 0, bulk_kind = 1, input_kind = 2;
inline constexpr kind first_statement_kind = 3;

struct kind_entry {
  void (*reverse)();  // Its real type depends on the tape's: see `reverse_function`.
  const shape* layout;
};

inline thread_state& thread_state_in_this_library() {
  static constinit thread_local thread_state state;
  return state;
}

// It is never destroyed, so tapes work in any destructor.
class registry {
 public:
  window_table windows;

  thread_state& this_thread() {
    thread_state& state = thread_state_();
    if (state.serial == 0) state.serial = new_serial();
    return state;
  }

  std::uint64_t new_serial() { return ++serials_; }

  kind add_kind(kind_entry entry) {
    const unsigned index = kind_count_++;
    if (index >= most_kinds) fail("the program has more than %u shapes of statement", most_kinds);
    kinds_[index] = entry;
    return static_cast<kind>(index);
  }

  const kind_entry* kinds() const { return kinds_; }

 private:
  static constexpr unsigned most_kinds = std::numeric_limits<kind>::max() + 1U;

  thread_state& (*thread_state_)() = thread_state_in_this_library;
  std::atomic<std::uint64_t> serials_{0};
  std::atomic<unsigned> kind_count_{first_statement_kind};
  kind_entry kinds_[most_kinds];  // Not initialised, so only the pages in use are touched.
};

// These are hidden so that each library has its own, and runs its own.
[[PLEAT_HIDDEN]] inline constinit std::atomic<registry*> known_registry{nullptr};

[[PLEAT_HIDDEN, gnu::cold, gnu::noinline]] inline registry& find_registry() {
  keep_loaded(&known_registry);
  std::atomic<void*>* pointer = nullptr;
  while (pointer != first_shared_pointer()) {  // Its library may be closed before it is kept.
    pointer = first_shared_pointer();
    keep_loaded(pointer);
  }
  if (pointer == nullptr) fail("the tape cannot find the section .note.pleat; keep it when you link or strip");

  void* found = pointer->load();
  if (found == nullptr) {
    auto made = std::make_unique_for_overwrite<registry>();
    if (pointer->compare_exchange_strong(found, made.get())) found = made.release();
  }
  known_registry = static_cast<registry*>(found);
  return *known_registry;
}

[[PLEAT_HIDDEN]] inline registry& shared_registry() {
  registry* const known = known_registry.load(std::memory_order_acquire);
  return known != nullptr ? *known : find_registry();
}

// For code that leaves pointers to its functions on a tape or in an array. Finding the registry does it.
[[PLEAT_HIDDEN]] inline void keep_this_library_loaded() { shared_registry(); }

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
