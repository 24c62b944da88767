// Counts what stands in for a launch's time. tools/count_gpu_work reads the counts.
#pragma once

#include <iosfwd>
#include <tuple>
#include <unordered_set>

#include "checked_memory.hpp"
#include "kernel.hpp"

namespace simulated {

// A warp's threads are taken to run an instruction together: each for the first time, then each for the second.
class work_counter {
 public:
  explicit work_counter(const launch& l);

  // `instruction` is a place in the kernel's own code.
  void run(int thread, std::size_t instruction);
  void touch_shared(int thread, std::size_t instruction, bits offset, bits bytes);
  void touch_global(bits address, access how);
  void finish_block();

  // As one line of JSON.
  void write(std::ostream& out) const;

 private:
  struct runs_in_block {
    bits block = 0;
    bits count = 0;
  };

  // An instruction, which run of it, and the first of the threads that shared memory serves at once.
  using request = std::tuple<std::size_t, bits, int>;

  bits& runs_of(std::vector<runs_in_block>& all, int owner, std::size_t instruction) const;

  const launch& launch_;
  bits block_ = 0;
  std::vector<runs_in_block> of_threads_;
  std::vector<runs_in_block> of_warps_;
  std::map<request, std::vector<bits>> shared_words_;
  std::unordered_set<bits> sectors_read_;
  std::unordered_set<bits> sectors_written_;

  std::vector<bits> issues_;  // By warps, of each instruction.
  bits global_bytes_ = 0;
  bits shared_requests_ = 0;
  bits bank_conflicts_ = 0;
};

}  // namespace simulated
