// A stage's memory during a call: laying it out, copying between two, and sliding a window over it.
#pragma once

#include <cstring>

#include "../analysis/pieces.hpp"
#include "../core/message.hpp"
#include "points.hpp"
#include "scratch.hpp"
#include "watcher.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct store {
  buffer_descriptor at;
  region window;  // What it has room for. Along a ring, that is any interval this long.
  region valid;   // What has been computed, for a stage that slides.
  void* block;    // Its scratch, if it has any.
  int64 bytes;
  int stage;
  bool is_near;      // Whether 32-bit offsets reach all of it.
  bool streams;      // Whether it is too large for the cache.
  bool is_in_place;  // Whether it is an input's memory too, so that no point may be computed twice.
  bool is_settled;   // Whether its rings have been cut down since the window last started afresh.
};

inline constexpr int poison = 0xA5;

inline int64 magnitude(int64 x) { return x < 0 ? -x : x; }

// std::bit_ceil's code would be shared with files that are built for other processors.
inline int64 power_of_two_from(int64 least) {
  return least <= 1 ? 1 : int64{2} << (63 - __builtin_clzll(static_cast<std::uint64_t>(least - 1)));
}

inline std::uint64_t address_of(const buffer_descriptor& at, const int* coordinates, int rank, int size) {
  std::uint64_t offset = 0;
  for (int d = 0; d < rank; ++d) offset += static_cast<std::uint64_t>(coordinates[d] & at.masks[d]) * at.strides[d];
  return at.origin + offset * size;
}

// Puts the first corner of the window at `first`; a ring starts at 0.
inline void anchor(store& s, const void* first, int size) {
  std::uint64_t offset = 0;
  std::uint64_t last = 0;
  double reach = 0;
  for (int d = 0; d < s.window.rank; ++d) {
    const interval span = s.at.masks[d] == -1 ? s.window.of[d] : interval{0, s.at.masks[d]};
    offset += static_cast<std::uint64_t>(span.begin) * s.at.strides[d];
    last += static_cast<std::uint64_t>(s.at.strides[d] < 0 ? span.begin : int64{span.end} - 1) * s.at.strides[d];
    reach += static_cast<double>(greater(magnitude(span.begin), magnitude(span.end)) + 64) *
             static_cast<double>(magnitude(s.at.strides[d]));
  }
  s.at.origin = reinterpret_cast<std::uintptr_t>(first) - offset * size;
  s.at.reach = static_cast<int64>((last + 1) * size);
  s.is_near = reach < INT_MAX;
}

// Sets the strides of a stage in scratch, and returns how many elements that takes. `order` is innermost first.
inline int64 lay_out(const plan<table>& tables, int stage, const region& window, const int* order, int64* strides) {
  const int64 line = 64 / tables.bounds.element_size(stage);
  const region elements = elements_of(tables.bounds.stages[stage], window);
  const int row = window.rank > 0 && order[0] == window.rank ? 1 : 0;  // Interleaved values come before it.
  const bool pads = !tables.stages[stage].is_dense && window.rank > 0 && window.of[order[row]].extent() >= 4 * line;
  const array_layout& layout = tables.stages[stage].layout;
  int64 count = 1;
  for (int i = 0; i < elements.rank; ++i) {
    const int d = order[i];
    const int64 extent = greater<int64>(elements.of[d].extent(), i == 0 && d == layout.dense ? layout.channels : 0);
    strides[d] = count;
    if (__builtin_mul_overflow(count, extent, &count) || count > int64{1} << 44)
      fail("%s needs more than 2^44 elements of storage", &tables.bounds.names[tables.bounds.stages[stage].name]);
    // An odd number of cache lines keeps rows and planes from competing for the same few sets.
    if (pads && i >= row && i + 1 < elements.rank) count = (ceil_divide(count, line) | 1) * line;
  }
  return count;
}

class stage_allocator {
 public:
  stage_allocator(const plan<table>& tables, const back_end& machine, scratch& memory, watcher* watch)
      : tables_(tables), machine_(machine), memory_(memory), watch_(watch) {}

  // `order` is innermost first. Dimensions in `rings` have the window's extent, which is a power of two.
  [[gnu::noinline]] void allocate(store& s, int stage, const region& window, const int* order,
                                  unsigned rings = 0) const {
    const int size = tables_.bounds.element_size(stage);
    const int64 count = lay_out(tables_, stage, window, order, s.at.strides);
    for (int d = 0; d < tables_.bounds.stages[stage].stored_rank(); ++d)
      s.at.masks[d] = (rings >> d & 1) != 0 ? static_cast<int>(window.of[d].extent() - 1) : -1;
    const int64 stagger = count * size >= 16384 ? (stage * 9 % 32) * 64 : 0;
    s.window = window;
    s.stage = stage;
    s.bytes = count * size + stagger + 3;  // Narrow elements are gathered as words.
    s.block = memory_.take(as_size(s.bytes));
    anchor(s, static_cast<char*>(s.block) + stagger, size);
    s.at.reach = static_cast<std::intptr_t>(reinterpret_cast<std::uintptr_t>(s.block) - s.at.origin) + s.bytes;
    if (machine_.poisons) std::memset(s.block, poison, static_cast<std::size_t>(s.bytes));
    if (watch_ != nullptr) watch_->holds(stage, s.bytes);
  }

  [[gnu::noinline]] void release(store& s) const {
    if (s.block == nullptr) return;
    if (watch_ != nullptr) watch_->holds(s.stage, -s.bytes);
    memory_.give_back(s.block);
    s.block = nullptr;
    s.valid.empty = true;
  }

  void copy(const buffer_descriptor& to, const buffer_descriptor& from, const region& part, int stage) const {
    if (watch_ != nullptr && !part.empty) watch_->copies(stage, part);
    const auto size = static_cast<unsigned>(tables_.bounds.element_size(stage));
    apply(machine_.copy[__builtin_ctz(size)], to, from, part, stage);
  }

  // To every value at some points of two of a stage's arrays.
  void apply(plane_function f, const buffer_descriptor& to, const buffer_descriptor& from, const region& points,
             int stage) const {
    for_each_plane(to, from, elements_of(tables_.bounds.stages[stage], points), tables_.bounds.element_size(stage), f);
  }

  // Covers `part` of two arrays with planes along their shortest strides.
  [[gnu::noinline]] static void for_each_plane(const buffer_descriptor& to, const buffer_descriptor& from,
                                               const region& part, int size, plane_function f) {
    if (part.empty) return;
    const int first = shortest(to, from, part, none);
    const int second = shortest(from, to, part, first);
    plane p{nullptr, nullptr, {1, 1}, {}, {}};
    region corners = part;
    for (const int i : {0, 1}) {
      const int d = i == 0 ? first : second;
      if (d == none) continue;
      p.extents[i] = part.of[d].extent();
      p.to_strides[i] = to.strides[d];
      p.from_strides[i] = from.strides[d];
      corners.of[d].end = part.of[d].begin + 1;
    }
    // Rows that lie end to end in both are one.
    if (p.extents[0] * p.to_strides[0] == p.to_strides[1] && p.extents[0] * p.from_strides[0] == p.from_strides[1])
      p.extents[0] *= std::exchange(p.extents[1], 1);
    for_each_point(corners, [&](const point& at) {
      p.to = at_address<void>(address_of(to, at.data(), part.rank, size));
      p.from = at_address<void>(address_of(from, at.data(), part.rank, size));
      f(p);
    });
  }

  // Makes room for `stored`, keeping what is already there of `need` unless all of it is about to be computed.
  void slide(store& s, int stage, const region& need, const region& stored, bool starts_afresh) const {
    const plan_stage& layout = tables_.stages[stage];
    region window = stored;
    window.include(need);
    bool fits = s.block != nullptr;
    for (int d = 0; d < window.rank; ++d) {
      if ((layout.folded >> d & 1) == 0) {
        fits = fits && covers(s.window.of[d], window.of[d]);
        continue;
      }
      const int64 ring = power_of_two_from(greater<int64>(window.of[d].extent(), layout.folds[d]));
      // The first step of a chain needs far more than the later ones, which should then cycle through less cache.
      fits = fits && (starts_afresh || s.is_settled ? ring <= s.window.of[d].end : ring == s.window.of[d].end);
      if (ring > 1 << 30)
        fail("%s slides over a window of more than 2^30", &tables_.bounds.names[tables_.bounds.stages[stage].name]);
      window.of[d] = {0, static_cast<int>(ring)};
    }
    if (!fits) {
      if (starts_afresh) release(s);
      store old = s;
      allocate(s, stage, window, layout.storage_order, layout.folded);
      old.valid.restrict_to(need);
      copy(s.at, old.at, old.valid, stage);
      release(old);
    }
    s.valid = need;
    s.is_settled = !starts_afresh;
  }

 private:
  // The dimension with the shortest stride in `a`, of those that are no ring and more than one long.
  [[gnu::noinline]] static int shortest(const buffer_descriptor& a, const buffer_descriptor& b, const region& part,
                                        int except) {
    int best = none;
    for (int d = 0; d < part.rank; ++d)
      if (d != except && part.of[d].extent() > 1 && (a.masks[d] & b.masks[d]) == -1 &&
          (best == none || magnitude(a.strides[d]) < magnitude(a.strides[best])))
        best = d;
    return best;
  }

  const plan<table>& tables_;
  const back_end& machine_;
  scratch& memory_;
  watcher* watch_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
