// The work of a parallel loop, in a form that any thread may run.
#pragma once

#include <atomic>
#include <cfenv>
#include <exception>

#include "task.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class parallel_work {
 public:
  parallel_work(void (*work)(void*, int), void* context) : work_(work), context_(context) {
    std::fegetenv(&arithmetic_);
  }

  // Rounding and flush-to-zero are those of the thread that made the work, and are put back afterwards.
  [[gnu::noinline]] void run(int seat) noexcept {
    std::fenv_t own;
    std::fegetenv(&own);
    std::fesetenv(&arithmetic_);
#ifdef __cpp_exceptions
    try {
      work_(context_, seat);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
#else
    work_(context_, seat);
#endif
    std::fesetenv(&own);
    ++seats_run_;
  }

  task as_task() {
    return {[](void* work, int seat) noexcept { static_cast<parallel_work*>(work)->run(seat); }, this};
  }

  int seats_run() const { return seats_run_; }

  void rethrow_any_failure() const {
    if (has_failed_) std::rethrow_exception(failure_);
  }

 private:
  void (*work_)(void*, int);
  void* context_;
  std::fenv_t arithmetic_;
  std::atomic<int> seats_run_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
