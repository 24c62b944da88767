// Cuts a kernel's box into the tiles of its blocks.
#pragma once

#include "device.hpp"

namespace pleat::detail {

struct axis_cut {
  int64 start = 0;  // As in an axis_shape.
  int64 cells = 1;
  int64 tiles = 1;
};

class block_grid {
 public:
  // A block that shares its ranges with others should take at least `least_terms` of them.
  block_grid(table<axis_shape> axes, const region& box, int64 cell_budget, int64 enough_blocks, int64 least_terms)
      : axes_(axes), box_(box) {
    shape_open_tiles(cell_budget);
    for (const axis_shape& a : axes)
      if (a.tiles != none && (!a.is_range || a.cells > 0)) count_tiles(a);
    share_out_ranges(enough_blocks / blocks(), least_terms);
  }

  const axis_cut& operator[](int variable) const { return cuts_[variable]; }

  // These stop counting at 2^31.
  int64 blocks() const {
    return product([](const axis_shape& a) { return !a.is_sequential; });
  }
  int64 steps() const {
    return product([](const axis_shape& a) { return a.is_sequential; });
  }
  int64 chunks() const {
    return product([](const axis_shape& a) { return a.is_range; });
  }

  int most_cut_variable() const {
    int most = none;
    for (const axis_shape& a : axes_)
      if (!a.is_sequential && (most == none || cuts_[a.variable].tiles > cuts_[most].tiles)) most = a.variable;
    return most;
  }

 private:
  template <class Predicate> int64 product(Predicate counts) const {
    int64 all = 1;
    for (const axis_shape& a : axes_)
      all = counts(a) ? lesser(all * lesser(cuts_[a.variable].tiles, int64{1} << 31), int64{1} << 31) : all;
    return all;
  }

  wide_interval cells_along(const axis_shape& a) const {
    const interval all = box_.of[a.variable];
    if (a.is_range) return {all.begin, all.end - 1};
    return {floor_divide(int64{all.begin} - a.phase, a.copies), floor_divide(int64{all.end} - 1 - a.phase, a.copies)};
  }

  // A few rows of two warps each, or whatever else fills a block if the box is narrow or low.
  void shape_open_tiles(int64 budget) {
    const axis_shape* first = nullptr;
    for (const axis_shape& a : axes_) {
      if (a.is_range || a.cells >= 0) continue;
      const int64 count = cells_along(a).hi - cells_along(a).lo + 1;
      budget /= cuts_[a.variable].cells =
          lesser(lesser(count, budget), first == nullptr ? int64{2} * warp_size : budget);
      if (first == nullptr) first = &a;
    }
    if (first == nullptr) return;
    int64& width = cuts_[first->variable].cells;
    width = lesser(width * budget, cells_along(*first).hi - cells_along(*first).lo + 1);
  }

  // Tiles start at multiples of their size, as producers' tiles assume, and as suits memory.
  void count_tiles(const axis_shape& a) {
    axis_cut& cut = cuts_[a.variable];
    const wide_interval all = cells_along(a);
    if (a.cells > 0) cut.cells = a.cells;
    const int64 grain = a.cells > 0                                ? a.cells
                        : all.hi - all.lo >= int64{16} * warp_size ? lesser<int64>(cut.cells, warp_size)
                                                                   : 1;
    cut.start = floor_divide(all.lo, grain) * grain;
    cut.tiles = (all.hi - cut.start) / cut.cells + 1;
  }

  // From the outermost in, until there are enough blocks. It depends on extents alone.
  void share_out_ranges(int64 chunks, int64 least_terms) {
    int64 terms = 1;
    for (const axis_shape& a : axes_)
      if (a.is_range) terms = lesser(terms * lesser(box_.of[a.variable].extent(), int64{1} << 30), int64{1} << 32);
    chunks = lesser(chunks, terms / least_terms);
    for (int i = axes_.size() - 1; i >= 0; --i) {
      const axis_shape& a = axes_[i];
      if (!a.is_range || a.tiles == none || a.cells > 0) continue;
      const interval all = box_.of[a.variable];
      const int64 length = ceil_divide(ceil_divide(all.extent(), greater<int64>(chunks, 1)), a.copies) * a.copies;
      cuts_[a.variable] = {all.begin, length, ceil_divide(all.extent(), length)};
      chunks /= cuts_[a.variable].tiles;
    }
  }

  table<axis_shape> axes_;
  const region& box_;
  axis_cut cuts_[max_variables];
};

}  // namespace pleat::detail
