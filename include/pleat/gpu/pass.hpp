// One thread's share of one pass: which points it takes, and which version of the code it runs on them.
#pragma once

#include "words.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Wide and narrow code take a whole cell, in dense rows. Wide code also takes rows to be aligned and offsets to be
// short.
enum class version : std::uint8_t { wide, narrow, plain, finish };

// What is the same for all the threads of a block.
template <int Variables, int Passes> struct block_place {
  char* const* arrays;
  const int64* words;
  char* shared;
  unsigned position[Variables];  // In tiles.
  unsigned tiles[Passes];        // Where in shared memory a stage's coordinates would be 0, if the tile reached there.
};

// What a pass's code is given.
template <class Place, int Variables> struct thread_point {
  const Place& block;
  int64& total;
  int at[Variables];          // A cell's first point, and where the thread's loops start.
  unsigned steps[Variables];  // Of those loops.
};

// A tile may start outside the ints, where an unsigned `Number` wraps.
template <class Number, class Place> PLEAT_IN_KERNEL Number tile_start(const axis_shape& a, const Place& place) {
  const auto number = [](int64 value) PLEAT_KERNEL_LAMBDA { return static_cast<Number>(value); };
  if (a.tiles != none) {
    const Number cells =
        number(place.words[a.words]) + number(amount_in(place.words, a.cells)) * place.position[a.variable];
    return a.is_range ? cells : number(a.phase) + cells * number(a.copies);
  }
  if (a.divisor == 0) return number(a.phase);
  int64 sum = place.words[a.words];
  if (a.follows[0] != none) sum += int64{a.rates[0]} * place.position[a.follows[0]];
  if (a.follows[1] != none) sum += int64{a.rates[1]} * place.position[a.follows[1]];
  // nvcc does not see that a shift rounds down too.
  for (int shift = 0; shift < 8; ++shift)
    if (a.divisor == 1 << shift) return number(a.grain * (sum >> shift));
  return number(a.grain * floor_divide(sum, a.divisor));
}

// By all the blocks together.
PLEAT_IN_KERNEL stretch computed_along(const axis_shape& a, const int64* words) {
  return from_bits<stretch>(words[a.words + 1]);
}

// Of the points of a tile, along one axis.
template <class Place> PLEAT_IN_KERNEL unsigned first_computed(const axis_shape& a, const Place& place) {
  return static_cast<unsigned>(greater<int64>(tile_start<int64>(a, place), computed_along(a, place.words).begin));
}

template <class Place> PLEAT_IN_KERNEL bool has_flag(const pass_shape& shape, const Place& place, pass_flag flag) {
  return (static_cast<unsigned>(place.words[shape.flags]) & flag) != 0;
}

// A `Pass` has `variables`, a bound on how many it has; `shape()`; `each_axis(f)`; `run<version>(point)`; and constants
// that spare the compiler versions that cannot run.
template <class Pass, class Place> class pass_runner {
 public:
  PLEAT_IN_KERNEL pass_runner(const Pass& pass, const Place& place, unsigned thread, int64& total)
      : pass_(pass), words_(place.words), thread_(thread), point_{place, total, {}, {}} {
    unsigned lane = thread % pass.shape().sharers;
    pass.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      if (a.is_range) start_loop(a, take_digit(lane, words_, a.copies));
    });
  }

  PLEAT_IN_KERNEL void run() {
    const pass_shape shape = pass_.shape();
    if (shape.may_idle && !has_flag(shape, point_.block, is_live)) return;
    if (!shape.has_interior) return run_cells<version::plain>();
    if constexpr (Pass::may_have_interior) {
      if (!shape.has_wide_loads || has_flag(shape, point_.block, can_be_wide))
        run_cells<version::wide>();
      else if constexpr (Pass::may_have_wide_loads)
        run_cells<version::narrow>();
      if (has_flag(shape, point_.block, has_border) && meets_border()) run_border();
    }
  }

  // These two are for a scan, whose code has no loop along its one range.
  PLEAT_IN_KERNEL unsigned steps() const {
    unsigned count = 0;
    pass_.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      if (a.is_range) count = point_.steps[a.variable];
    });
    return count;
  }

  template <version Version> PLEAT_IN_KERNEL void run_step(unsigned step) {
    if (step >= steps()) return;
    pass_.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      if (a.is_range) point_.at[a.variable] = static_cast<int>(point_.at[a.variable] + step * a.copies);
    });
    run_cells<Version>();
  }

  template <version Version> PLEAT_IN_KERNEL void run_cells() {
    const pass_shape shape = pass_.shape();
    const unsigned groups = shape.threads / shape.sharers;
    unsigned cells = shape.threads % shape.sharers == 0 || thread_ < groups * shape.sharers ? 1 : 0;
    each_free_axis([&](const axis_shape& a)
                       PLEAT_KERNEL_LAMBDA { cells *= static_cast<unsigned>(amount_in(words_, a.cells)); });

    PLEAT_KERNEL_UNROLL(1)
    for (unsigned number = thread_ / shape.sharers; number < cells; number += groups) {
      unsigned rest = number;
      bool is_inside = true;
      each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
        const unsigned digit = a.is_slowest ? rest : take_digit(rest, words_, a.cells);
        const unsigned at = start<unsigned>(a) + digit * a.copies;
        is_inside &= interior(a).contains(at);
        point_.at[a.variable] = a.is_pinned && Version <= version::narrow ? a.phase : static_cast<int>(at);
      });
      if (is_inside) pass_.template run<Version>(point_);
      if (shape.has_thread_per_cell) break;
    }
  }

 private:
  template <class Number> PLEAT_IN_KERNEL Number start(const axis_shape& a) const {
    return tile_start<Number>(a, point_.block);
  }
  PLEAT_IN_KERNEL stretch computed(const axis_shape& a) const { return computed_along(a, words_); }
  PLEAT_IN_KERNEL stretch interior(const axis_shape& a) const { return from_bits<stretch>(words_[a.words + 2]); }
  PLEAT_IN_KERNEL int64 length(const axis_shape& a) const {
    return amount_in(words_, a.cells) * (a.is_range ? 1 : a.copies);
  }

  template <class Function> PLEAT_IN_KERNEL void each_free_axis(Function f) const {
    pass_.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      if (!a.is_range) f(a);
    });
  }

  PLEAT_IN_KERNEL void start_loop(const axis_shape& a, unsigned lane) {
    int64 begin = computed(a).begin;
    int64 end = computed(a).end();
    if (a.tiles != none) {
      begin = greater(begin, start<int64>(a));
      end = lesser(end, start<int64>(a) + length(a));
    }
    point_.at[a.variable] = static_cast<int>(begin + lane);
    point_.steps[a.variable] = begin + lane < end ? static_cast<unsigned>(end - begin - lane - 1) / a.copies + 1 : 0;
  }

  PLEAT_IN_KERNEL bool meets_border() const {
    bool is_inside = true;
    each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      const auto first = start<unsigned>(a);
      is_inside &= interior(a).contains(first);
      is_inside &= interior(a).contains(first + static_cast<unsigned>(length(a)) - 1);
    });
    return !is_inside;
  }

  // What a tile has to compute along one axis, and the part of that which whole cells take.
  struct tile_part {
    int begin;
    int inner_begin;
    int inner_end;
    int end;
  };

  PLEAT_IN_KERNEL tile_part part_along(const axis_shape& a) const {
    const auto within = [](auto value, auto least, auto most)
                            PLEAT_KERNEL_LAMBDA { return static_cast<int>(lesser(greater(value, least), most)); };
    const int64 first = start<int64>(a);
    tile_part part{};
    part.begin = within(first, int64{computed(a).begin}, computed(a).end());
    part.end = within(first + length(a), int64{computed(a).begin}, computed(a).end());
    part.inner_begin = within(interior(a).begin, part.begin, part.end);
    part.inner_end = within(static_cast<int>(interior(a).end()), part.inner_begin, part.end);
    return part;
  }

  // What the cells left of the tile is two slabs for each axis. All the threads share their points, one at a time, so
  // that a border costs little more than its area.
  PLEAT_IN_KERNEL void run_border() {
    const pass_shape shape = pass_.shape();
    tile_part tile[Pass::variables];
    each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA { tile[a.variable] = part_along(a); });
    PLEAT_KERNEL_UNROLL(1)
    for (int slab = 0; slab < 2 * shape.free_axes; ++slab) {
      stretch parts[Pass::variables];
      unsigned points = 1;
      int k = 0;
      each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
        const tile_part own = tile[a.variable];
        const int begin = slab == 2 * k + 1 ? own.inner_end : slab < 2 * k ? own.inner_begin : own.begin;
        const int end = slab == 2 * k ? own.inner_begin : slab < 2 * k ? own.inner_end : own.end;
        parts[a.variable] = {begin, static_cast<unsigned>(end) - static_cast<unsigned>(begin)};
        points *= parts[a.variable].extent;
        ++k;
      });
      PLEAT_KERNEL_UNROLL(1)
      for (unsigned number = thread_; number < points; number += shape.threads) {
        unsigned rest = number;
        each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
          const stretch part = parts[a.variable];
          point_.at[a.variable] = part.begin + static_cast<int>(a.is_slowest ? rest : rest % part.extent);
          rest /= part.extent;
        });
        pass_.template run<version::plain>(point_);
      }
    }
  }

  const Pass& pass_;
  const int64* words_;
  unsigned thread_;
  thread_point<Place, Pass::variables> point_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
