// The ids of values come in windows, each used by one tape at a time. So an id leads to its tape.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>
#include <utility>

#include "../core/message.hpp"
#include "memory.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

using identity = std::uint64_t;

inline constexpr identity passive = 0;
inline constexpr std::uint64_t most_records = 0xffffffff;
inline constexpr identity never_issued = most_records + 1;  // Nor are the 2^32 ids from here on.
inline constexpr identity past_all_ids = ~identity{0};
inline constexpr std::uint64_t window_size = 2 * (most_records + 1);

// A value that no tape could record has the id of an operand, with this bit set.
inline constexpr identity unrecorded_bit = identity{1} << 63;

class record_stream;

// The values with ids in [begin, end) may depend on the recording that holds `source`, which has no record of them.
struct dependence {
  identity begin;
  identity end;
  identity source;
};

// It is never freed, since a var may outlive everything else. Any thread may read what is atomic.
struct alignas(64) window {
  std::atomic<identity> base{past_all_ids};  // The ids above this are being recorded, and the rest are forgotten.
  std::atomic<std::uint64_t> recorder{0};    // The serial of the thread that its tape records.
  std::atomic<std::uint64_t> pauser{0};      // That of the thread that has paused its tape, if one has.
  record_stream* stream = nullptr;
  window* next_spare = nullptr;

  std::mutex dependences_lock;
  std::atomic<std::size_t> dependence_count{0};
  growing_block dependences;  // Not a std::vector, whose layout differs in libraries built with its debug mode.
};

class window_table {
 public:
  // Takes no lock. An id that was never issued, such as one read from a file, counts as forgotten.
  window& of(identity id) {
    const std::uint64_t index = (id & ~unrecorded_bit) / window_size;
    if (index == 0) return unused_;
    window* const chunk = chunks_[chunk_of(index)].load(std::memory_order_acquire);
    return chunk != nullptr ? chunk[index - std::bit_floor(index)] : unused_;
  }

  window& take() {
    const std::lock_guard guard(lock_);
    if (spares_ != nullptr) return *std::exchange(spares_, spares_->next_spare);
    const std::uint64_t index = ++count_;
    if (index >= unrecorded_bit / window_size) fail("the program has used up the ids of its tapes");
    if (std::has_single_bit(index)) chunks_[chunk_of(index)].store(new window[index], std::memory_order_release);
    window& fresh = of(index * window_size);
    fresh.base.store(index * window_size, std::memory_order_relaxed);
    return fresh;
  }

  void give_back(window& spare) {
    const std::lock_guard guard(lock_);
    spare.next_spare = std::exchange(spares_, &spare);
  }

 private:
  static int chunk_of(std::uint64_t index) { return 63 - std::countl_zero(index); }

  window unused_;
  std::atomic<window*> chunks_[30] = {};  // Chunk k holds 2^k windows, so none ever moves.
  std::mutex lock_;
  std::uint64_t count_ = 0;
  window* spares_ = nullptr;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
