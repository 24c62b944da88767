// Ids that no two recordings share, so that a var from another tape, or from before clear(), is known for a stranger.
#pragma once

#include <atomic>
#include <cstdint>

namespace pleat::detail::taping {

using identity = std::uint64_t;

inline constexpr identity passive = 0;
inline constexpr std::uint64_t most_records = 0xffffffff;
inline constexpr identity never_issued = most_records + 1;  // Nor are the 2^32 ids from here on.

// A run of ids with room for the longest recording. Each is half of an aligned window, through which it slides.
class [[gnu::visibility("default")]] id_range {
 public:
  id_range() : base_(spare_count_ > 0 ? spares_[--spare_count_] : next_window_.fetch_add(window)) {}
  id_range(const id_range&) = delete;

  // Handed on to the thread's next tape: one tape per call would otherwise use up all 2^31 windows within minutes.
  ~id_range() {
    if (spare_count_ < most_spares) spares_[spare_count_++] = base_;
  }

  identity base() const { return base_; }

  void retire(std::uint64_t count) {
    base_ += count;
    if (base_ % window >= window / 2) base_ = next_window_.fetch_add(window);
  }

 private:
  static constexpr std::uint64_t window = 2 * (most_records + 1);
  static constexpr int most_spares = 8;
  static inline constinit std::atomic<identity> next_window_{window};
  static inline constinit thread_local identity spares_[most_spares] = {};
  static inline constinit thread_local int spare_count_ = 0;

  identity base_;
};

}  // namespace pleat::detail::taping
