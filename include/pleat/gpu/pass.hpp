// One thread's share of one pass: which points it takes, and which version of the code it runs on them.
#pragma once

#include "words.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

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

template <class Place> PLEAT_IN_KERNEL int64 tile_start(const axis_shape& a, const Place& place) {
  if (a.tiles != none) {
    const int64 cells = place.words[a.words] + amount_in(place.words, a.cells) * place.position[a.variable];
    return a.is_range ? cells : a.phase + cells * a.copies;
  }
  if (a.divisor == 0) return a.phase;
  int64 sum = place.words[a.words];
  if (a.follows[0] != none) sum += int64{a.rates[0]} * place.position[a.follows[0]];
  if (a.follows[1] != none) sum += int64{a.rates[1]} * place.position[a.follows[1]];
  return a.grain * floor_divide(sum, a.divisor);
}

// A `Pass` has `variables`, a bound on how many it has; `shape()`; `each_axis(f)`; `run<version>(point)`; and constants
// that spare the compiler versions that cannot run.
template <class Pass, class Place> class pass_runner {
 public:
  PLEAT_IN_KERNEL pass_runner(const Pass& pass, const Place& place, unsigned thread, int64& total)
      : pass_(pass), words_(place.words), thread_(thread), point_{place, total, {}, {}} {
    unsigned lane = thread % pass.shape().sharers;
    pass.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      starts_[a.variable] = tile_start(a, place);
      if (a.is_range) start_loop(a, take_digit(lane, words_, a.copies));
    });
  }

  PLEAT_IN_KERNEL void run() {
    const pass_shape shape = pass_.shape();
    if (shape.may_idle && (words_[shape.flags] & is_live) == 0) return;
    if (!shape.has_interior) return run_cells<version::plain>();
    if constexpr (Pass::may_have_interior) {
      if (!shape.has_wide_loads || (words_[shape.flags] & is_aligned) != 0)
        run_cells<version::wide>();
      else if constexpr (Pass::may_have_wide_loads)
        run_cells<version::narrow>();
      if (has_border()) run_border();
    }
  }

  template <version Version> PLEAT_IN_KERNEL void run_cells() {
    const pass_shape shape = pass_.shape();
    const unsigned groups = shape.threads / shape.sharers;
    unsigned cells = thread_ < groups * shape.sharers ? 1 : 0;
    each_free_axis([&](const axis_shape& a)
                       PLEAT_KERNEL_LAMBDA { cells *= static_cast<unsigned>(amount_in(words_, a.cells)); });

    PLEAT_KERNEL_UNROLL(1)
    for (unsigned number = thread_ / shape.sharers; number < cells; number += groups) {
      unsigned rest = number;
      bool is_inside = true;
      each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
        const unsigned digit = a.is_slowest ? rest : take_digit(rest, words_, a.cells);
        const unsigned at = static_cast<unsigned>(starts_[a.variable]) + digit * a.copies;
        is_inside &= interior(a).contains(at);
        point_.at[a.variable] = a.is_pinned && Version <= version::narrow ? a.phase : static_cast<int>(at);
      });
      if (is_inside) pass_.template run<Version>(point_);
    }
  }

 private:
  PLEAT_IN_KERNEL stretch computed(const axis_shape& a) const { return from_bits<stretch>(words_[a.words + 1]); }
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
      begin = greater(begin, starts_[a.variable]);
      end = lesser(end, starts_[a.variable] + length(a));
    }
    point_.at[a.variable] = static_cast<int>(begin + lane);
    point_.steps[a.variable] = begin + lane < end ? static_cast<unsigned>(end - begin - lane - 1) / a.copies + 1 : 0;
  }

  PLEAT_IN_KERNEL bool has_border() const {
    bool is_inside = true;
    each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      const auto first = static_cast<unsigned>(starts_[a.variable]);
      is_inside &= interior(a).contains(first);
      is_inside &= interior(a).contains(first + static_cast<unsigned>(length(a)) - 1);
    });
    return !is_inside;
  }

  // What the cells left of the tile is two slabs for each axis. All the threads share their points, one at a time, so
  // that a border costs little more than its area.
  PLEAT_IN_KERNEL void run_border() {
    const pass_shape shape = pass_.shape();
    PLEAT_KERNEL_UNROLL(1)
    for (int slab = 0; slab < 2 * shape.free_axes; ++slab) {
      stretch parts[Pass::variables];
      unsigned points = 1;
      int k = 0;
      each_free_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
        int64 begin = greater<int64>(starts_[a.variable], computed(a).begin);
        int64 end = greater(begin, lesser(starts_[a.variable] + length(a), computed(a).end()));
        const int64 inner_begin = lesser(greater<int64>(interior(a).begin, begin), end);
        const int64 inner_end = lesser(greater(interior(a).end(), inner_begin), end);
        if (k > slab / 2) {
          begin = inner_begin;
          end = inner_end;
        }
        if (slab == 2 * k) end = inner_begin;
        if (slab == 2 * k + 1) begin = inner_end;
        parts[a.variable] = {static_cast<int>(begin), static_cast<unsigned>(end - begin)};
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
  int64 starts_[Pass::variables];  // Of the tile.
};

}  // namespace pleat::detail

#include "../core/end.hpp"
