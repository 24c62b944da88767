// Fills a GPU kernel's tables of accesses, and finds those that can move several elements at once.
#pragma once

#include "emit.hpp"
#include "thread_accesses.hpp"

namespace pleat::detail {

inline constexpr int widest_access = 16;  // Bytes.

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
    unsigned elsewhere = 0;
    for (const placed_index& each : access.indices) {
      if (!indices.empty()) elsewhere |= each.variables;
      indices.push(each.index);
      if (each.base != none) indices.back().base = layout_.slot_of(each.base);
    }

    const gpu_descriptor& descriptor = draft_.descriptors[access.descriptor];
    memory_access made{descriptor.array, {}, 1, 0, 0};
    if (is_fast_ && !indices.empty() && access.indices[0].follows != none) {
      const placed_index& row = access.indices[0];
      indices[0].is_unit = true;
      if ((elsewhere >> row.follows & 1) == 0) made.width = width_of(row, descriptor, is_store);
      if (descriptor.array >= 0) assumptions_.include({access.descriptor, is_store ? 1 : made.width});
    }
    made.indices = add_all(draft_.source.indices, indices);
    const int number = draft_.source.accesses.push(made);
    if (made.width > 1 && !is_store) join_window(number, {access.descriptor, access.indices[0].base, loop}, indices[0]);
    return number;
  }

  // After the last record().
  constexpr void finish() {
    for (const window& each : windows_)
      for (const int number : each.accesses) {
        draft_.source.accesses[number].first = each.first;
        draft_.source.accesses[number].last = each.last;
      }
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

  // How many elements a piece may have.
  constexpr int width_of(const placed_index& row, const gpu_descriptor& descriptor, bool is_store) const {
    constexpr int max_rate = 4;
    constexpr int max_offset = 4096;
    const access_index& index = row.index;
    const bool is_along_cell = row.follows == cell_.vector_variable && row.is_multiple && cell_.is_aligned;
    const bool is_dense = index.rate >= 1 && index.rate <= (is_store ? 1 : max_rate);
    const bool is_near = index.offset >= -max_offset && index.offset <= max_offset;
    if (!is_along_cell || !is_dense || !is_near || descriptor.stage == unsafe_stage_) return 1;

    const int span = index.rate * index.count;
    const int width = lesser(span & -span, widest_access / size_of(p_.stages[descriptor.stage].stored_type()));
    return descriptor.array < 0 ? lesser(width, descriptor.alignment) : width;
  }

  constexpr void join_window(int number, row_key row, const access_index& index) {
    int at = 0;
    while (at < windows_.size() && windows_[at].row != row) ++at;
    if (at == windows_.size()) windows_.push({row});
    window& own = windows_[at];
    const auto first = static_cast<int>(index.offset);
    own.first = lesser(own.first, first);
    own.last = greater(own.last, first + index.rate * (index.count - 1));
    own.accesses.push(number);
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
