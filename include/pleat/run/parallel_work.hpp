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
  [[gnu::noinline]] void run(int worker) noexcept {
    std::fenv_t own;
    std::fegetenv(&own);
    std::fesetenv(&arithmetic_);
#ifdef __cpp_exceptions
    try {
      work_(context_, worker);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
#else
    work_(context_, worker);
#endif
    std::fesetenv(&own);
    ++workers_run_;
  }

  task as_task() {
    return {[](void* work, int worker) noexcept { static_cast<parallel_work*>(work)->run(worker); }, this};
  }

  int workers_run() const { return workers_run_; }

  void rethrow_any_failure() const {
    if (has_failed_) std::rethrow_exception(failure_);
  }

 private:
  void (*work_)(void*, int);
  void* context_;
  std::fenv_t arithmetic_;
  std::atomic<int> workers_run_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
