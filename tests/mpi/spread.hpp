// Makes a call across ranks of a plan that was built at run time. Every rank has all the arrays, to compare with.
#pragma once

#include <deque>
#include <functional>

#include <pleat/mpi/run.hpp>

#include "support/array.hpp"
#include "support/random/choices.hpp"

namespace support {

// Gives the blocks of an argument, or none to leave it a plain array.
using block_chooser = std::function<std::vector<region>(int piece, const region& whole)>;

std::vector<region> least_surface_blocks(const region& whole);
// Boxes of any sizes on any ranks, some of which get none.
std::vector<region> random_blocks(const region& whole, choices& pick);

class spread_arrays {
 public:
  spread_arrays(const plan<table>& tables, const arrays& given, const block_chooser& blocks_for, choices& pick);

  const std::vector<array_argument>& arguments() const { return arguments_; }
  // Copies every rank's blocks back. Throws if the ranks are left with different plain arrays.
  void collect() const;

 private:
  struct spread {
    array_argument whole;
    array own;
    block_layout layout;
  };

  const arrays& given_;
  std::deque<spread> spread_;
  std::vector<array_argument> arguments_;
};

// Limits so low that small arrays are treated as large ones are.
inline constexpr division_limits low_limits{.small_points = 0,
                                            .small_points_alone = 0,
                                            .points_worth_cutting = 1,
                                            .points_worth_margins = 0,
                                            .growth_by_margins = 8};

// A rank whose plans have a gpu_back_end computes on an emulated device.
void call_across_ranks(const plan_with_kernels& compiled, const array_argument* given, const division_limits& limits,
                       int threads = 1, bool is_on_gpu = false);
int steps_across_ranks(const step_job& job, const division_limits& limits, int halo_steps, int threads = 1);

}  // namespace support
