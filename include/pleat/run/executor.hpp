// A user's threads, in place of the pool.
#pragma once

#include <concepts>

#include "task.hpp"

namespace pleat {

// Points to an executor: run(count, task) calls task(0) to task(count - 1), on any threads and in any order, and
// returns when they have. Tasks neither throw nor wait for each other. concurrency() is how many it can run at once.
class executor_ref {
 public:
  constexpr executor_ref() = default;

  template <class Executor>
    requires requires(Executor& executor, detail::task task) {
      { executor.concurrency() } -> std::convertible_to<int>;
      executor.run(1, task);
    }
  executor_ref(Executor* executor)
      : object_(executor),
        concurrency_([](const void* e) { return static_cast<int>(cast<Executor>(e).concurrency()); }),
        run_([](const void* e, int count, detail::task task) { cast<Executor>(e).run(count, task); }) {}

  explicit operator bool() const { return object_ != nullptr; }
  int concurrency() const { return concurrency_(object_); }
  void run(int count, detail::task task) const { run_(object_, count, task); }

 private:
  template <class Executor> static Executor& cast(const void* object) {
    return *static_cast<Executor*>(const_cast<void*>(object));
  }

  const void* object_ = nullptr;
  int (*concurrency_)(const void*) = nullptr;
  void (*run_)(const void*, int, detail::task) = nullptr;
};

}  // namespace pleat
