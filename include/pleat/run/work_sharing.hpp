// Shares a loop's iterations among worker slots, in long runs, so that sliding windows seldom start afresh.
#pragma once

#include <atomic>
#include <cstdint>

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The iterations that one worker has left. It takes from the front; a worker with none takes another's back half.
class alignas(64) share {
 public:
  share(std::uint32_t begin, std::uint32_t end) : left_(packed(begin, end)) {}

  // The next iteration for `worker`, or -1. Its last is never stolen, so each sees the same sizes on every call.
  static std::int64_t next(share* shares, int workers, int worker) {
    std::atomic<std::uint64_t>& own = shares[worker].left_;
    for (std::uint64_t left = own.load(); begin_of(left) < end_of(left);)
      if (own.compare_exchange_weak(left, left + 1)) return begin_of(left);

    for (int offset = 1; offset < workers; ++offset) {
      std::atomic<std::uint64_t>& other = shares[(worker + offset) % workers].left_;
      for (std::uint64_t left = other.load(); begin_of(left) + 1 < end_of(left);) {
        const std::uint32_t middle = end_of(left) - (end_of(left) - begin_of(left)) / 2;
        if (!other.compare_exchange_weak(left, packed(begin_of(left), middle))) continue;
        own.store(packed(middle + 1, end_of(left)));
        return middle;
      }
    }
    return -1;
  }

 private:
  static std::uint64_t packed(std::uint32_t begin, std::uint32_t end) { return std::uint64_t{end} << 32 | begin; }
  static std::uint32_t begin_of(std::uint64_t left) { return static_cast<std::uint32_t>(left); }
  static std::uint32_t end_of(std::uint64_t left) { return static_cast<std::uint32_t>(left >> 32); }

  std::atomic<std::uint64_t> left_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
