// A user's threads, in place of the pool.
#pragma once

#include <concepts>

#include "task.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {
inline namespace PLEAT_ISA {

template <class Executor> int concurrency_of(const void* executor) {
  return static_cast<int>(static_cast<Executor*>(const_cast<void*>(executor))->concurrency());
}

template <class Executor> void run_on(const void* executor, int count, task work) {
  static_cast<Executor*>(const_cast<void*>(executor))->run(count, work);
}

}  // namespace PLEAT_ISA
}  // namespace detail

// Points to an executor: run(count, task) calls task(0) to task(count - 1), on any threads and in any order, and
// returns when they have. Tasks neither throw nor wait for each other. concurrency() is how many it can run at once.
class executor_ref {
 public:
  [[gnu::always_inline]] constexpr executor_ref() = default;

  template <class Executor>
    requires requires(Executor& executor, detail::task task) {
      { executor.concurrency() } -> std::convertible_to<int>;
      executor.run(1, task);
    }
  [[gnu::always_inline]] executor_ref(Executor* executor)
      : object_(executor), concurrency_(detail::concurrency_of<Executor>), run_(detail::run_on<Executor>) {}

  [[gnu::always_inline]] explicit operator bool() const { return object_ != nullptr; }
  [[gnu::always_inline]] int concurrency() const { return concurrency_(object_); }
  [[gnu::always_inline]] void run(int count, detail::task task) const { run_(object_, count, task); }

 private:
  const void* object_ = nullptr;
  int (*concurrency_)(const void*) = nullptr;
  void (*run_)(const void*, int, detail::task) = nullptr;
};

}  // namespace pleat

#include "../core/end.hpp"
