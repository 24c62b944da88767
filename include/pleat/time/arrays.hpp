// The arrays that a run of time steps makes for itself, and one step's part of any array.
#pragma once

#include "../run/array_parts.hpp"
#include "../run/storage.hpp"
#include "step_job.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// They last until `memory` is reclaimed.
template <class T> T* make_items(scratch& memory, int64 count) {
  T* const first = static_cast<T*>(memory.take(as_size(int64{sizeof(T)} * count)));
  for (int64 i = 0; i < count; ++i) new (static_cast<void*>(first + i)) T{};
  return first;
}

inline int frame_size(const plan<table>& tables) { return tables.arguments.size() + tables.bounds.outputs.size(); }

// Of a frame's argument; none for a param.
inline int stage_at(const plan<table>& tables, int piece) {
  const int inputs = tables.arguments.size();
  return piece < inputs ? tables.arguments[piece].stage : tables.bounds.outputs[piece - inputs];
}

inline const stage_summary& summary_at(const plan<table>& tables, int piece) {
  return tables.bounds.stages[stage_at(tables, piece)];
}

// The step still sees its shape, but does not compute it.
inline array_argument left_out(array_argument output) {
  output.extent.empty = true;
  return output;
}

// Of an array whose last dimension is the step. It is left out if the array lacks that step, and else its extent keeps
// the step just past its rank.
inline array_argument at_step(const array_argument& all, int step, int size) {
  const int last = all.extent.rank - 1;
  region one = all.extent;
  one.set(last, step, int64{step} + 1);
  array_argument part = part_of(all, one, size);
  for (int d = 0; d < last; ++d) part.extent.of[d] = all.extent.of[d];
  part.extent.rank = last;
  for (int d = last; d + 1 < max_rank; ++d) part.strides[d] = all.strides[d + 1];
  return part;
}

inline void copy_array(const back_end& machine, const stage_summary& stage, const array_argument& to,
                       const array_argument& from) {
  const int size = size_of(stage.type);
  store sides[2] = {};
  for (const int i : {0, 1}) {
    const array_argument& array = i == 0 ? to : from;
    sides[i].window = array.extent;
    for (int d = 0; d < stage.stored_rank(); ++d) {
      sides[i].at.strides[d] = array.strides[d];
      sides[i].at.masks[d] = -1;
    }
    anchor(sides[i], array.data, size);
  }
  stage_allocator::for_each_plane(sides[0].at, sides[1].at, elements_of(stage, to.extent), size,
                                  machine.copy[__builtin_ctz(static_cast<unsigned>(size))]);
}

// With values side by side, as kernels expect of an argument, and with long rows padded as those of scratch are.
inline array_stock stock_for(const stage_summary& stage, const region& extent) {
  constexpr int64 page = 4096;
  constexpr int64 stagger =
      int64{9} * cache_line;  // Keeps the same element of two arrays in different sets of the cache.
  const int size = size_of(stage.type);
  const int64 line = cache_line / size;
  array_stock stock{{nullptr, extent}};
  stock.first.strides[extent.rank] = 1;
  int64 count = extent.empty ? 0 : stage.value_count;
  for (int d = 0; d < extent.rank; ++d) {
    if (d > 0 && count >= 4 * line) count = (ceil_divide(count, line) | 1) * line;
    stock.first.strides[d] = count;
    if (__builtin_mul_overflow(count, extent.of[d].extent(), &count) || count > int64{1} << 44)
      fail("a carried array or its gradient needs more than 2^44 elements of storage");
  }
  const int64 bytes = ceil_divide(count, line) * cache_line;
  stock.pitch = bytes >= 16 * page ? ceil_divide(bytes, page) * page + stagger : bytes;
  return stock;
}

// Lays out all of a run's arrays, which then get their memory at once. So a run that has begun cannot lack any.
class array_store {
 public:
  array_stock add(array_stock stock, int64 count) {
    stock.first = moved_by(stock.first, bytes_);
    int64 more = 0;
    if (__builtin_mul_overflow(stock.pitch, count, &more) || __builtin_add_overflow(bytes_, more, &bytes_))
      fail_to_allocate();
    return stock;
  }

  int64 bytes() const { return bytes_; }
  void place_at(void* memory) { start_ = reinterpret_cast<std::intptr_t>(memory); }

  array_argument at(const array_stock& stock, int number) const {
    return moved_by(stock.first, start_ + number * stock.pitch);
  }

 private:
  int64 bytes_ = 0;
  int64 start_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
