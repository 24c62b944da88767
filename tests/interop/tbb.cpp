// Calls on oneTBB's threads.
#include <atomic>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>
#include <catch2/catch_test_macros.hpp>

#include <pleat/tbb.hpp>

#include "api/stencil.hpp"

using api_tests::images;

namespace {

// Notes what the tasks see of TBB.
struct watched_executor : pleat::tbb_executor {
  std::atomic<int> tasks = 0, tasks_in_arena = 0;

  void run(int count, const auto& task) {
    tbb_executor::run(count, [&](int i) {
      ++tasks;
      tasks_in_arena += oneapi::tbb::this_task_arena::max_concurrency() == 5 ? 1 : 0;
      task(i);
    });
  }
};

}  // namespace

TEST_CASE("A call runs in the caller's TBB arena, with a task for each of its threads") {
  const oneapi::tbb::global_control five(oneapi::tbb::global_control::max_allowed_parallelism, 5);
  watched_executor executor;
  CHECK(oneapi::tbb::task_arena(5).execute([&] { return images(2000, 1000).is_right(3, {.executor = &executor}); }));
  CHECK(executor.tasks == 5);
  CHECK(executor.tasks_in_arena == 5);
}

TEST_CASE("TBB's tasks may make calls on TBB") {
  const pleat::tbb_executor executor;
  std::atomic<int> right = 0;
  oneapi::tbb::parallel_for(0, 16,
                            [&](int i) { right += images(900 + i, 400).is_right(i, {.executor = &executor}) ? 1 : 0; });
  CHECK(right == 16);
}

TEST_CASE("A call in a cancelled TBB group still finishes") {
  const pleat::tbb_executor executor;
  bool is_right = false;
  oneapi::tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    is_right = images(2000, 1000).is_right(3, {.executor = &executor});
  });
  CHECK(is_right);
}
