// Passes whose threads combine their totals: a reduction, in a tree, and a prefix scan.
#pragma once

#include "pass.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// All that a thread keeps from one phase to the next.
struct thread_registers {
  int64 total;
  int64 received;
};

// Where blocks leave their totals, if a range is cut into chunks. Each group of threads has one.
struct partial_totals {
  int64* all;
  int64 chunks;
  int64 chunk_size;
  int64 first;  // Of this block's.
};

template <class Place, class Block>
PLEAT_IN_KERNEL partial_totals partials_of(const pass_shape& shape, unsigned groups, const Place& place, Block& block) {
  return {reinterpret_cast<int64*>(place.arrays[shape.partials]), place.words[shape.flags + 1],
          place.words[shape.flags + 2] * groups, int64{block.index()} * groups};
}

// Leaves the total of each group of so many lanes with its first.
template <class Pass, class Block> PLEAT_IN_KERNEL void combine_in_warps(const Pass& pass, int lanes, Block& block) {
  PLEAT_KERNEL_UNROLL(5)
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    block.shuffle(distance, size_of(pass.shape().type));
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
  const bool finishes = has_flag(shape, place, is_finishing);
  const partial_totals partials = partials_of(shape, shape.threads / sharers, place, block);

  block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
    r.total = pass.neutral();
    if (!finishes) return pass_runner(pass, place, thread, r.total).run();
    PLEAT_KERNEL_UNROLL(4)
    for (int64 chunk = thread % sharers; chunk < partials.chunks; chunk += sharers)
      r.total = pass.combine(r.total, partials.all[chunk * partials.chunk_size + partials.first + thread / sharers]);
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
    if (partials.chunks > 1 && !finishes)
      partials.all[partials.first + thread / sharers] = r.total;
    else
      pass_runner(pass, place, thread, r.total).template run_cells<version::finish>();
  });
}

// Gives each lane its own total combined with all those below it.
template <class Pass, class Block> PLEAT_IN_KERNEL void scan_in_warps(const Pass& pass, Block& block) {
  PLEAT_KERNEL_UNROLL(5)
  for (int distance = 1; distance < warp_size; distance *= 2) {
    block.shuffle(-distance, size_of(pass.shape().type));
    block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
      if (static_cast<int>(thread % warp_size) >= distance) r.total = pass.combine(r.received, r.total);
    });
  }
}

// A warp takes 32 steps of its row at each turn. If rows are cut into chunks, a first launch only leaves each chunk's
// total, and a second starts from those of the chunks before. Between turns, the first lane has received the total so
// far.
template <class Pass, class Place, class Block>
PLEAT_IN_KERNEL void run_scan(const Pass& pass, const Place& place, Block& block) {
  const pass_shape shape = pass.shape();
  const bool finishes = has_flag(shape, place, is_finishing);
  const partial_totals partials = partials_of(shape, shape.threads / warp_size, place, block);
  const bool stores = finishes || partials.chunks == 1;

  block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
    r.total = pass.neutral();
    const int64 nearest = partials.first + thread / warp_size - (thread % warp_size + 1) * partials.chunk_size;
    for (int64 at = nearest; finishes && at >= 0; at -= warp_size * partials.chunk_size)
      r.total = pass.combine(r.total, partials.all[at]);
  });
  scan_in_warps(pass, block);
  block.shuffle(-1, size_of(shape.type));

  int64 unused = 0;
  const unsigned turns = pass_runner(pass, place, 0, unused).steps();
  PLEAT_KERNEL_UNROLL(1)
  for (unsigned turn = 0; turn < turns; ++turn) {
    block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
      r.total = pass.neutral();
      pass_runner(pass, place, thread, r.total).template run_step<version::plain>(turn);
      if (thread % warp_size == 0) r.total = pass.combine(r.received, r.total);
    });
    scan_in_warps(pass, block);
    block.shuffle(-1, size_of(shape.type));
    block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
      if (stores) pass_runner(pass, place, thread, r.total).template run_step<version::finish>(turn);
    });
  }
  block.each_thread([=](unsigned thread, thread_registers& r) PLEAT_KERNEL_LAMBDA {
    if (!stores && thread % warp_size == 0) partials.all[partials.first + thread / warp_size] = r.received;
  });
}

}  // namespace pleat::detail

#include "../core/end.hpp"
