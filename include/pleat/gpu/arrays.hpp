// Where a call's arrays are in global memory: the caller's, and those in its one block of scratch.
#pragma once

#include <cmath>

#include "../run/overlap.hpp"
#include "device.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct global_array {
  std::uintptr_t origin = 0;  // Of the element at 0, were there one. In scratch it counts from the block's start.
  bool is_scratch = false;
  int64 strides[max_rank] = {};
  int64 offset = 0;  // In scratch.
  int64 bytes = 0;
  double largest_offset = 0;  // From the origin to an element, in elements.

  // Once it has its strides.
  void find_largest_offset(const region& all) {
    for (int d = 0; d < all.rank; ++d) {
      const extremes indices{static_cast<double>(all.of[d].begin), all.of[d].end - 1.0};
      largest_offset += indices.magnitude() * std::abs(static_cast<double>(strides[d]));
    }
  }

  std::uintptr_t address_of(const region& part, int size) const {
    std::uintptr_t address = origin;
    for (int d = 0; d < part.rank; ++d) address += static_cast<std::uintptr_t>(part.of[d].begin) * strides[d] * size;
    return address;
  }
};

inline global_array callers_array(const array_argument& given, int size) {
  global_array a;
  for (int d = 0; d < given.extent.rank; ++d) a.strides[d] = given.strides[d];
  a.origin = reinterpret_cast<std::uintptr_t>(given.data) - a.address_of(given.extent, size);
  a.find_largest_offset(given.extent);
  return a;
}

// Innermost first. An output's values lie side by side, as they would in the caller's array.
inline list<int> order_in_scratch(const plan<table>& tables, int stage, bool is_output) {
  const stage_summary& about = tables.bounds.stages[stage];
  list<int> order;
  if (about.value_count > 1 && is_output) order.push(about.rank);
  for (int i = 0; i < about.stored_rank(); ++i) order.include(tables.stages[stage].storage_order[i]);
  return order;
}

// Hands out parts of a block whose size is known only afterwards. What is given back is used again.
class scratch_layout {
 public:
  int64 bytes() const { return end_; }

  // Rows are padded so that coordinates that are multiples of a wide access are aligned for one.
  global_array array_for(const region& box, const int* order, int size, const char* name) {
    constexpr int64 line = 128;
    constexpr int64 max_bytes = int64{1} << 56;
    global_array a{0, true};
    region padded = box;
    int64 count = 1;
    for (int i = 0; i < box.rank; ++i) {
      const int d = order[i];
      const int64 grain = i > 0 || box.of[d].extent() * size < line / 2 ? 1
                          : box.of[d].extent() * size < 16 * line       ? 16 / size
                                                                        : line / size;
      padded.of[d].begin = static_cast<int>(floor_divide(box.of[d].begin, grain) * grain);
      const int64 extent = ceil_divide(padded.of[d].extent(), grain) * grain;
      if (extent > max_bytes / size / count) fail("%s is too large to store: it needs over 2^56 bytes", name);
      a.strides[d] = count;
      count *= extent;
    }
    a.bytes = count * size;
    a.offset = take(a.bytes);
    a.origin = a.offset - a.address_of(padded, size);
    a.find_largest_offset(padded);
    return a;
  }

  int64 take(int64 bytes) {
    bytes = ceil_divide(bytes, 256) * 256;
    int64 offset = 0;
    auto next = taken_.begin();
    for (; next != taken_.end() && next->begin - offset < bytes; ++next) offset = next->end;
    taken_.insert(next, {offset, offset + bytes});
    end_ = greater(end_, offset + bytes);
    if (end_ > int64{1} << 60) fail("the stages that are stored at once need over 2^60 bytes");
    return offset;
  }

  void give_back(int64 offset) {
    std::erase_if(taken_, [&](const part& each) { return each.begin == offset; });
  }

 private:
  struct part {
    int64 begin;
    int64 end;
  };

  std::vector<part> taken_;  // In order.
  int64 end_ = 0;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
