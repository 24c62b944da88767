// What an executor or the pool is given to run.
#pragma once

namespace pleat::detail {

// Its work is behind a pointer, since the file that runs it may be built with other flags than the one that made it.
struct task {
  void (*run)(void* work, int worker) noexcept;
  void* work;

  [[gnu::always_inline]] void operator()(int worker) const noexcept { run(work, worker); }
};

}  // namespace pleat::detail
