// A kernel's body, for one block, as phases that barriers and shuffles end. A `Block` runs them, on a GPU or in a test:
//   each_thread(f)     f(thread, its registers); f captures by value, since it may run as late as the next barrier
//   barrier()
//   shuffle_down(n)    each thread receives the total of the one n lanes up in its warp
#pragma once

#include "pass.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// All that a thread keeps from one phase to the next.
struct thread_registers {
  int64 total;
  int64 received;
};

template <class Pass, class Block> PLEAT_IN_KERNEL void combine_in_warps(const Pass& pass, int lanes, Block& block) {
  PLEAT_KERNEL_UNROLL(5)
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    block.shuffle_down(distance);
    block.each_thread([=](unsigned, thread_registers& r)
                          PLEAT_KERNEL_LAMBDA { r.total = pass.combine(r.total, r.received); });
  }
}

// Threads' totals meet in warps, then in the block. If a reduction has several blocks, each leaves its total in global
// memory, and a second launch adds those up in order: so a float sum is the same in every run.
template <class Pass, class Place, class Block>
PLEAT_IN_KERNEL void run_tree(const Pass& pass, const Place& place, Block& block) {
  const pass_shape shape = pass.shape();
  const unsigned sharers = shape.sharers;
  const unsigned groups = shape.threads / sharers;
  const bool finishes = has_flag(shape, place, is_finishing);
  const int64 chunks = place.words[shape.flags + 1];
  const int64 chunk_size = place.words[shape.flags + 2] * groups;
  int64* const partials = reinterpret_cast<int64*>(place.arrays[shape.partials]);
  const int64 first_partial = int64{block.index()} * groups;

  block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
    r.total = pass.neutral();
    if (!finishes) return pass_runner(pass, place, thread, r.total).run();
    PLEAT_KERNEL_UNROLL(4)
    for (int64 chunk = thread % sharers; chunk < chunks; chunk += sharers)
      r.total = pass.combine(r.total, partials[chunk * chunk_size + first_partial + thread / sharers]);
  });
  combine_in_warps(pass, lesser(static_cast<int>(sharers), +warp_size), block);
  if (sharers > warp_size) {
    int64* const of_warps = reinterpret_cast<int64*>(place.shared + place.words[shape.flags + 3]);
    block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
      if (thread % warp_size == 0) of_warps[thread / warp_size] = r.total;
    });
    block.barrier();
    block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
      if (const unsigned lane = thread % sharers; lane < sharers / warp_size)
        r.total = of_warps[thread / warp_size + lane];
    });
    combine_in_warps(pass, sharers / warp_size, block);
  }
  block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
    if (thread % sharers != 0) return;
    if (chunks > 1 && !finishes)
      partials[first_partial + thread / sharers] = r.total;
    else
      pass_runner(pass, place, thread, r.total).template run_cells<version::finish>();
  });
}

// A `Kernel` has `variables` and `passes`, bounds on how many it has; `steps()`; `each_pass(f)`; and `last_pass()`.
template <class Kernel, class Block>
PLEAT_IN_KERNEL void run_block(const Kernel& kernel, char* const* arrays, const int64* words, Block& block) {
  block_place<Kernel::variables, Kernel::passes> place{arrays, words, block.shared(), {}, {}};
  // The grid has one dimension, since the other two are short.
  const auto locate = [&](unsigned number, bool is_sequential) PLEAT_KERNEL_LAMBDA {
    const auto is_counted = [&](const axis_shape& a)
                                PLEAT_KERNEL_LAMBDA { return a.tiles != none && a.is_sequential == is_sequential; };
    int digits = 0;
    kernel.last_pass().each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA { digits += is_counted(a) ? 1 : 0; });
    kernel.last_pass().each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
      if (is_counted(a)) place.position[a.variable] = --digits == 0 ? number : take_digit(number, words, ~a.tiles);
    });
  };
  locate(block.index(), false);

  PLEAT_KERNEL_UNROLL(1)
  for (unsigned step = 0; step < static_cast<unsigned>(amount_in(words, kernel.steps())); ++step) {
    locate(step, true);
    int number = 0;
    kernel.each_pass([&](const auto& pass) PLEAT_KERNEL_LAMBDA {
      const pass_shape shape = pass.shape();
      if (shape.tile != none) {
        unsigned corner = 0;
        pass.each_axis([&](const axis_shape& a) PLEAT_KERNEL_LAMBDA {
          corner += tile_start<unsigned>(a, place) * static_cast<unsigned>(amount_in(words, a.stride));
        });
        place.tiles[number] = static_cast<unsigned>(words[shape.tile]) - corner * size_of(shape.type);
      }
      ++number;
      if (shape.waits) block.barrier();
      if constexpr (std::remove_cvref_t<decltype(pass)>::may_be_tree)
        if (shape.partials != none) return run_tree(pass, place, block);
      block.each_thread([=](unsigned thread, thread_registers& r)
                            PLEAT_KERNEL_LAMBDA { pass_runner(pass, place, thread, r.total).run(); });
    });
  }
}

}  // namespace pleat::detail

#include "../core/end.hpp"
