// A stream of random decisions that can be replayed.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace support {

// 0 is always the simplest decision, so a case shrinks as its decisions do.
class choices {
 public:
  explicit choices(std::uint64_t seed) : state_(seed * 2 + 1) {}
  explicit choices(std::vector<int> replayed) : made(std::move(replayed)), is_replay_(true) {}

  std::vector<int> made;

  int below(int count) {
    if (is_replay_) return next_ < made.size() ? made[next_++] % count : 0;
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return made.emplace_back(static_cast<int>(((state_ ^ state_ >> 29) * 0xBF58476D1CE4E5B9 >> 33) % count));
  }
  bool one_in(int count) { return below(count) == count - 1; }
  int signed_up_to(int reach) {
    const int k = below(2 * reach + 1);
    return k % 2 == 0 ? -k / 2 : (k + 1) / 2;
  }
  template <class T> T among(std::initializer_list<T> options) {
    return options.begin()[below(static_cast<int>(options.size()))];
  }
  template <class List> auto among(const List& options) { return options[below(static_cast<int>(options.size()))]; }

 private:
  std::uint64_t state_ = 0;
  bool is_replay_ = false;
  std::size_t next_ = 0;
};

}  // namespace support
