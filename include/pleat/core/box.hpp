// Intervals and boxes of coordinates.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include "message.hpp"

namespace pleat {

// The coordinates [begin, end).
struct interval {
  int begin = 0;
  int end = 0;

  [[gnu::always_inline]] constexpr bool empty() const { return end <= begin; }
  [[gnu::always_inline]] constexpr std::int64_t extent() const { return empty() ? 0 : std::int64_t{end} - begin; }
  [[gnu::always_inline]] friend constexpr bool operator==(interval, interval) = default;
};

template <int N> class box {
 public:
  [[gnu::always_inline]] constexpr box() = default;
  [[gnu::always_inline]] constexpr box(std::initializer_list<interval> intervals) {
    if (intervals.size() != N) detail::fail("a box takes one {begin, end} for each of its dimensions");
    for (int d = 0; d < N; ++d) intervals_[d] = intervals.begin()[d];
  }

  [[gnu::always_inline]] constexpr interval& operator[](int d) { return intervals_[d]; }
  [[gnu::always_inline]] constexpr const interval& operator[](int d) const { return intervals_[d]; }

  [[gnu::always_inline]] constexpr bool empty() const {
    for (int d = 0; d < N; ++d)
      if (intervals_[d].empty()) return true;
    return false;
  }
  [[gnu::always_inline]] friend constexpr bool operator==(const box&, const box&) = default;

 private:
  interval intervals_[N > 0 ? N : 1];
};

}  // namespace pleat
