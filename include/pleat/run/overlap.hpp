// Whether two strided arrays share a byte.
#pragma once

#include "erased_array.hpp"
#include "storage.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Sums of multiples of strides. Interleaved channels and neighbouring crops have addresses in each other's range
// without sharing any, so a search decides; it is immediate for any layout made by nesting.
class lattice {
 public:
  // Returns how far the lowest element lies from the first.
  int64 add(const array_argument& a, int size) {
    int64 lowest = 0;
    for (int d = 0; d < a.extent.rank; ++d) {
      const int64 steps = a.extent.of[d].extent() - 1;
      lowest += lesser<int64>(a.strides[d] * size * steps, 0);
      add(magnitude(a.strides[d]) * size, steps);
    }
    return lowest;
  }

  int64 reach() const { return reach_; }

  // Whether some sum is in [lo, hi]. If the search runs too long, the answer is yes.
  bool reaches(int64 lo, int64 hi) { return search(0, reach_, lo, hi); }

  // Whether different indices always give different sums.
  static bool is_injective(const array_argument& a) {
    for (int d = 0; d < a.extent.rank; ++d) {
      if (a.extent.of[d].extent() < 2) continue;
      // A step of 1 or more along d, against any steps either way along the later dimensions.
      lattice others;
      int64 centre = 0;
      for (int e = d + 1; e < a.extent.rank; ++e) {
        others.add(magnitude(a.strides[e]), 2 * (a.extent.of[e].extent() - 1));
        centre += magnitude(a.strides[e]) * (a.extent.of[e].extent() - 1);
      }
      others.add(magnitude(a.strides[d]), a.extent.of[d].extent() - 2);
      if (others.reaches(centre - magnitude(a.strides[d]), centre - magnitude(a.strides[d]))) return false;
    }
    return true;
  }

 private:
  void add(int64 stride, int64 steps) {
    if (stride == 0 || steps == 0) return;
    reach_ += stride * steps;
    int at = 0;
    while (at < count_ && strides_[at] > stride) ++at;
    if (at == count_ || strides_[at] != stride) {
      for (int i = count_++; i > at; --i) {
        strides_[i] = strides_[i - 1];
        steps_[i] = steps_[i - 1];
      }
      strides_[at] = stride;
      steps_[at] = 0;
    }
    steps_[at] += steps;
  }

  [[gnu::noinline]] bool search(int level, int64 reach, int64 lo, int64 hi) {
    if (hi < 0 || lo > reach) return false;
    if (level == count_ || --budget_ < 0) return true;
    const int64 stride = strides_[level];
    const int64 rest = reach - stride * steps_[level];
    for (int64 k = greater<int64>(ceil_divide(lo - rest, stride), 0); k <= lesser(hi / stride, steps_[level]); ++k)
      if (--budget_ < 0 || search(level + 1, rest, lo - k * stride, hi - k * stride)) return true;
    return false;
  }

  int64 strides_[2 * max_rank] = {};  // Descending.
  int64 steps_[2 * max_rank] = {};
  int64 reach_ = 0;
  int count_ = 0;
  int budget_ = 1 << 22;
};

// With its sign, even where addresses have 32 bits.
inline int64 bytes_between(const void* from, const void* to) {
  return static_cast<int64>(std::uint64_t{reinterpret_cast<std::uintptr_t>(to)} -
                            reinterpret_cast<std::uintptr_t>(from));
}

inline bool overlap(const array_argument& a, int a_size, const array_argument& b, int b_size) {
  if (a.extent.empty || b.extent.empty) return false;
  // Counting a up from its lowest element and b down from its highest makes every step positive.
  lattice both;
  const int64 a_lowest = both.add(a, a_size);
  const int64 a_reach = both.reach();
  const int64 b_lowest = both.add(b, b_size);
  const int64 gap = bytes_between(a.data, b.data) + b_lowest + (both.reach() - a_reach) - a_lowest;
  return both.reaches(gap - a_size + 1, gap + b_size - 1);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
