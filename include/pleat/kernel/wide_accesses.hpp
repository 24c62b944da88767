// Fills a GPU kernel's tables of accesses, and finds those that can move several numbers at once.
#pragma once

#include "emit.hpp"
#include "thread_accesses.hpp"

namespace pleat::detail {

// For one stretch of code, once that has been laid out.
class access_recorder {
 public:
  // Only fast code may assume anything of its arrays, and adds that to `assumptions`. The cell's points must not load
  // wide pieces of `unsafe_stage`, which may be none.
  constexpr access_recorder(const program& p, kernel_draft& draft, const cell_shape& cell, const emitter& layout,
                            bool is_fast, stage_id unsafe_stage, list<assumption>& assumptions)
      : p_(p),
        draft_(draft),
        cell_(cell),
        layout_(layout),
        is_fast_(is_fast),
        unsafe_stage_(unsafe_stage),
        assumptions_(assumptions) {}

  // Returns its number in the table. `loop` tells the innermost one round it from the others.
  constexpr int record(const thread_access& access, bool is_store, int loop) {
    list<access_index> indices;
    for (const placed_index& each : access.indices) {
      indices.push(each.index);
      if (each.base != none) indices.back().base = layout_.slot_of(each.base);
      if (each.past_cell != none) indices.back().past_cell = layout_.slot_of(each.past_cell);
    }

    const gpu_descriptor& descriptor = draft_.descriptors[access.descriptor];
    memory_access made{descriptor.array, {}, 1, 0, 0};
    if (is_fast_ && !indices.empty() && (access.indices[0].follows != none || descriptor.pitch > 1)) {
      indices[0].dense_stride = descriptor.pitch;
      if (descriptor.pitch > 1) indices.back().dense_stride = 1;
      made.width = width_of(access, is_store);
      if (descriptor.array >= 0) assumptions_.include({access.descriptor, is_store ? 1 : made.width});
    }
    made.indices = add_all(draft_.source.indices, indices);
    const int number = draft_.source.accesses.push(made);
    if (made.width > 1 && !is_store) join_window(number, {access.descriptor, access.indices[0].base, loop}, indices);
    return number;
  }

  // After the last record().
  constexpr void finish(slice code) {
    for (const window& each : windows_)
      for (const int number : each.accesses) {
        draft_.source.accesses[number].first = each.first;
        draft_.source.accesses[number].last = each.last;
      }
    for (int at = code.begin; at < code.end;) at += join_stores({at, code.end});
  }

 private:
  struct row_key {
    int descriptor;
    node_id base;
    int loop;

    friend constexpr bool operator==(row_key, row_key) = default;
  };

  // Wide loads from one row may share any piece that lies between the first and the last of them.
  struct window {
    row_key row = {};
    int first = INT_MAX;
    int last = INT_MIN;
    list<int> accesses = {};
  };

  // How many numbers a piece may have.
  constexpr int width_of(const thread_access& access, bool is_store) const {
    constexpr int max_rate = 4;
    constexpr int max_offset = 4096;
    const gpu_descriptor& descriptor = draft_.descriptors[access.descriptor];
    const placed_index& row = access.indices[0];
    const access_index& index = row.index;
    const auto is_near = [](int64 distance) { return -max_offset <= distance && distance <= max_offset; };
    if (!is_near(index.offset) || !is_near(index.rate) || descriptor.stage == unsafe_stage_) return 1;

    bool is_along_cell =
        row.follows != none && row.follows == cell_.vector_variable && row.is_multiple && cell_.is_aligned;
    for (int d = 1; d < access.indices.size() && is_along_cell; ++d)
      is_along_cell = (access.indices[d].variables >> row.follows & 1) == 0;
    const bool is_dense = is_along_cell && index.rate >= 1 && index.rate <= (is_store ? 1 : max_rate);
    const int span = descriptor.pitch * (is_dense ? index.rate * index.count : 1);
    const int width = lesser(span & -span, widest_access / size_of(p_.stages[descriptor.stage].stored_type()));
    return descriptor.array < 0 ? lesser(width, descriptor.alignment) : width;
  }

  constexpr void join_window(int number, row_key row, const list<access_index>& indices) {
    int at = 0;
    while (at < windows_.size() && windows_[at].row != row) ++at;
    if (at == windows_.size()) windows_.push({row});
    window& own = windows_[at];
    own.accesses.push(number);
    const access_index& index = indices[0];
    const int value = index.dense_stride > 1 ? static_cast<int>(indices.back().offset) : 0;
    for (int i = 0; i < index.count; ++i) {
      const int point = static_cast<int>(index.offset) + index.rate * i;
      if (index.past_cell != none && (point < 0 || point >= index.count)) continue;
      own.first = lesser(own.first, point * index.dense_stride + value);
      own.last = greater(own.last, point * index.dense_stride + value);
    }
  }

  constexpr memory_access& access_at(int at) {
    return draft_.source.accesses[static_cast<int>(draft_.source.code[at].payload)];
  }

  // Whether an instruction stores that value of the point whose value the store at `first` writes.
  constexpr bool stores_value(int at, int first, int value) {
    if (draft_.source.code[at].op != opcode::store || access_at(at).array != access_at(first).array) return false;
    const slice own = access_at(at).indices;
    const list<access_index>& all = draft_.source.indices;
    for (int d = 0; d < own.size() - 1; ++d)
      if (all[own.begin + d] != all[access_at(first).indices.begin + d]) return false;
    return all[own.end - 1].offset == value;
  }

  // A wide store of an interleaved array needs all of a point's values. Returns how many instructions it has seen to.
  constexpr int join_stores(slice code) {
    instruction& first = draft_.source.code[code.begin];
    if (first.op != opcode::store) return 1;
    memory_access& access = access_at(code.begin);
    const int values = access.width == 1 ? 1 : draft_.source.indices[access.indices.begin].dense_stride;
    for (int value = 0; value < values && values > 1; ++value)
      if (value >= code.size() || !stores_value(code.begin + value, code.begin, value)) access.width = 1;
    return first.step = access.width == 1 ? 1 : values;
  }

  const program& p_;
  kernel_draft& draft_;
  const cell_shape& cell_;
  const emitter& layout_;
  bool is_fast_;
  stage_id unsafe_stage_;
  list<assumption>& assumptions_;
  list<window> windows_;
};

}  // namespace pleat::detail
