// Arithmetic on boxes, and ways to cut one into blocks.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "../time/probe.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

inline region with_interval(region box, int d, int64 begin, int64 end) {
  box.set(d, begin, end);
  return box;
}

inline region shifted(region box, const point& by) {
  for (int d = 0; d < box.rank; ++d) box.of[d] = {box.of[d].begin + by[d], box.of[d].end + by[d]};
  return box;
}

inline region with_margins(region box, const point& margins) {
  for (int d = 0; d < box.rank && !box.empty; ++d)
    box.of[d] = {box.of[d].begin - margins[d], box.of[d].end + margins[d]};
  return box;
}

inline region middle_of(region box) {
  for (int d = 0; d < box.rank; ++d) {
    const int64 middle = box.of[d].begin + box.of[d].extent() / 2;
    box.set(d, middle, middle + 1);
  }
  return box;
}

inline bool is_cut_along(const region& whole, const std::vector<region>& blocks, int d) {
  return std::ranges::any_of(blocks, [&](const region& block) { return !block.empty && block.of[d] != whole.of[d]; });
}

// The boxes that are left of `outer` without `inner`, which lies in it. The largest have whole rows.
inline std::vector<region> slabs_around(region outer, const region& inner) {
  if (outer.empty) return {};
  if (inner.empty) return {outer};
  std::vector<region> slabs;
  for (int d = outer.rank - 1; d >= 0; --d) {
    const interval all = outer.of[d];
    if (all.begin < inner.of[d].begin) slabs.push_back(with_interval(outer, d, all.begin, inner.of[d].begin));
    if (inner.of[d].end < all.end) slabs.push_back(with_interval(outer, d, inner.of[d].end, all.end));
    outer.of[d] = inner.of[d];
  }
  return slabs;
}

inline std::string text_of(const region& box) {
  std::string words = box.rank == 0 ? "one element" : "";
  for (int d = 0; d < box.rank; ++d) {
    words += d == 0 ? "[" : " x [";
    words += std::to_string(box.of[d].begin) + ", " + std::to_string(box.of[d].end) + ")";
  }
  return words;
}

// How many blocks lie along each dimension.
using block_counts = std::array<int, max_variables>;

inline constexpr unsigned any_dimension = ~0U;

// Finds the grid that gives the most ranks a block, and of those the one with the least surface between blocks. A tie
// goes to the one that leaves rows longest.
class grid_chooser {
 public:
  // `may_cut` has a bit for each dimension.
  grid_chooser(const region& whole, unsigned may_cut) : whole_(whole), may_cut_(may_cut) {
    best_.fill(1);
    tried_.fill(1);
  }

  block_counts run(int ranks) {
    try_counts(0, ranks);
    return best_;
  }

 private:
  void try_counts(int d, int ranks) {
    if (d == whole_.rank) {
      if (ranks == 1) weigh();
      return;
    }
    const int most = (may_cut_ >> d & 1) != 0 ? ranks : 1;
    for (int count = 1; count <= most; ++count) {
      if (ranks % count != 0) continue;
      tried_[d] = count;
      try_counts(d + 1, ranks / count);
    }
  }

  void weigh() {
    int64 blocks = 1;
    double surface = 0;  // Over the volume.
    for (int d = 0; d < whole_.rank; ++d) {
      const int64 extent = greater<int64>(whole_.of[d].extent(), 1);
      const int64 count = lesser<int64>(tried_[d], extent);
      blocks *= count;
      surface += static_cast<double>(count - 1) / static_cast<double>(extent);
    }
    constexpr double rounding = 1e-9;
    if (blocks < most_blocks_ || (blocks == most_blocks_ && surface >= least_surface_ * (1 - rounding))) return;
    most_blocks_ = blocks;
    least_surface_ = surface;
    best_ = tried_;
  }

  const region& whole_;
  unsigned may_cut_;
  block_counts tried_{};
  block_counts best_{};
  int64 most_blocks_ = 0;
  double least_surface_ = 0;
};

// Ranks count along the first dimension fastest. Any that the grid has no place for get an empty block.
inline std::vector<region> blocks_on_grid(const region& whole, const block_counts& counts, int ranks) {
  std::vector<region> blocks(ranks, whole);
  for (int rank = 0; rank < ranks; ++rank) {
    int rest = rank;
    for (int d = 0; d < whole.rank; ++d) {
      const interval all = whole.of[d];
      const int64 place = rest % counts[d];
      rest /= counts[d];
      const int64 begin = all.begin + ceil_divide(all.extent() * place, counts[d]);
      blocks[rank].set(d, begin, all.begin + ceil_divide(all.extent() * (place + 1), counts[d]));
    }
    blocks[rank].empty = blocks[rank].empty || rest > 0;
  }
  return blocks;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
