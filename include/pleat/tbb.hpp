// Runs pipelines on oneTBB's threads. See docs/projects.md.
#pragma once

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

#include "pleat.hpp"

namespace pleat {

// For cpu::executor. It uses the arena that the caller is in.
struct tbb_executor {
  static int concurrency() { return oneapi::tbb::this_task_arena::max_concurrency(); }

  template <class Task> static void run(int count, Task task) {
    // Isolated, or the waiting caller could take up unrelated tasks, and hold this call's scratch all the while.
    oneapi::tbb::this_task_arena::isolate(
        [&] { oneapi::tbb::parallel_for(0, count, task, oneapi::tbb::simple_partitioner{}); });
  }
};

}  // namespace pleat
