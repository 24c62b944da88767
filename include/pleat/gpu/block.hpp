// A kernel's body, for one block, as phases that barriers and shuffles end. A `Block` runs them, on a GPU or in a test:
//   each_thread(f)     f(thread, its registers); f captures by value, since it may run as late as the next barrier
//   barrier()
//   shuffle(n, size)   each thread receives the total, of so many bytes, of the one n lanes up and round its warp
#pragma once

#include "totals.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A `Kernel` has `variables` and `passes`, bounds on how many it has; `steps()`; `tiles()`; `each_pass(f)`; and
// `last_pass()`.
template <class Kernel, class Block>
PLEAT_IN_KERNEL void run_block(const Kernel& kernel, char* const* arrays, const int64* words, Block& block) {
  block_place<Kernel::variables, Kernel::passes> place{arrays, words, block.shared(), {}, {}};
  const tile_memory in_scratch = kernel.tiles();
  if (in_scratch.array != none) place.shared = arrays[in_scratch.array] + block.index() * words[in_scratch.bytes];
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
          const unsigned first = in_scratch.array == none ? tile_start<unsigned>(a, place) : first_computed(a, place);
          corner += first * static_cast<unsigned>(amount_in(words, a.stride));
        });
        place.tiles[number] = static_cast<unsigned>(words[shape.tile]) - corner * size_of(shape.type);
      }
      ++number;
      if (shape.waits) block.barrier();
      if constexpr (std::remove_cvref_t<decltype(pass)>::may_be_tree)
        if (shape.shares == sharing::tree) return run_tree(pass, place, block);
      if constexpr (std::remove_cvref_t<decltype(pass)>::may_be_scan)
        if (shape.shares == sharing::scan) return run_scan(pass, place, block);
      block.each_thread([=](unsigned thread, thread_registers& r)
                            PLEAT_KERNEL_LAMBDA { pass_runner(pass, place, thread, r.total).run(); });
    });
  }
}

}  // namespace pleat::detail

#include "../core/end.hpp"
