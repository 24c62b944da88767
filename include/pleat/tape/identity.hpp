// Ids that no two recordings share, so that a var from another tape, or from before clear(), is known as such.
#pragma once

#include "registry.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

inline window& window_of(identity id) { return shared_registry().windows.of(id); }

inline bool in_one_window(identity a, identity b) { return ((a ^ b) & ~unrecorded_bit) < window_size; }

// Whether its recording has been neither cleared nor destroyed.
inline bool is_live(identity id) { return (id & ~unrecorded_bit) > window_of(id).base.load(std::memory_order_relaxed); }

// A thread keeps a few windows for its next tapes, so that threads that make a tape for each call share no lock.
class spare_windows {
 public:
  static window& take() { return count_ > 0 ? *kept_[--count_] : shared_registry().windows.take(); }

  static void give_back(window& spare) {
    if (count_ < most_kept && call_at_thread_exit<give_back_all>())
      kept_[count_++] = &spare;
    else
      shared_registry().windows.give_back(spare);
  }

 private:
  static void give_back_all() {
    while (count_ > 0) shared_registry().windows.give_back(*kept_[--count_]);
  }

  static constexpr int most_kept = 8;
  static inline constinit thread_local window* kept_[most_kept] = {};
  static inline constinit thread_local int count_ = 0;
};

// A run of ids with room for the longest recording. Each is half of a window, through which it slides.
class id_range {
 public:
  id_range() : window_(&spare_windows::take()), base_(window_->base.load(std::memory_order_relaxed)) {}
  id_range(const id_range&) = delete;
  ~id_range() { spare_windows::give_back(*window_); }

  identity base() const { return base_; }
  window& own_window() const { return *window_; }

  void retire(std::uint64_t count) {
    base_ += count;
    if (base_ % window_size >= window_size / 2) [[unlikely]]
      move_to_next_window();
    window_->base.store(base_, std::memory_order_relaxed);
  }

 private:
  [[gnu::cold, gnu::noinline]] void move_to_next_window() {
    window& spent = *std::exchange(window_, &spare_windows::take());
    spent.base = past_all_ids;
    window_->stream = spent.stream;
    window_->recorder = spent.recorder.load();
    base_ = window_->base;
  }

  window* window_;
  identity base_;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
