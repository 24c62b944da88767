// The process's one pool of threads.
#pragma once

// POSIX threads, since every file that calls a pipeline would pay to compile <thread> and <condition_variable>.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>

#include "lock.hpp"
#include "task.hpp"

namespace pleat::detail {

class thread_pool {
 public:
  // Never destroyed: its threads may outlive main, and a forked child has none to join.
  static thread_pool& instance() {
    static auto* const pool = new thread_pool;
    return *pool;
  }

  // That the calling thread may run on, now.
  static int cores() {
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  }

  // Runs each of `seats` on the caller and whichever threads come in time, so that nothing waits for a sleeper.
  // Returns false at once if the pool is serving another caller.
  [[gnu::noinline]] bool try_run(int seats, parallel_work& work) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    // If a thread cannot be started, the caller takes more seats.
    while (threads_ + 1 < seats && threads_ + 1 < cores() && start_thread()) ++threads_;
    work_ = &work;
    unfinished_.store(seats, std::memory_order_relaxed);
    vacant_.store(seats);
    if (sleepers_.load() > 0) {
      const lock held(mutex_);
      pthread_cond_broadcast(&wake_);
    }

    while (take_seat()) {
    }
    while (unfinished_.load(std::memory_order_acquire) > 0) sched_yield();
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  static constexpr int yields_before_sleep = 2000;

  bool start_thread() {
    const auto enter = [](void* pool) -> void* { static_cast<thread_pool*>(pool)->serve(); };
    pthread_t thread;
    if (pthread_create(&thread, nullptr, enter, this) != 0) return false;
    pthread_detach(thread);
    return true;
  }

  // The caller comes first and takes the last seat, so each thread tends to meet the data that it wrote before.
  [[gnu::noinline]] bool take_seat() {
    int vacant = vacant_.load();
    while (vacant > 0 && !vacant_.compare_exchange_weak(vacant, vacant - 1)) {
    }
    if (vacant <= 0) return false;
    work_->run(vacant - 1);
    unfinished_.fetch_sub(1, std::memory_order_release);
    return true;
  }

  [[noreturn]] void serve() {
    for (int idle = 0;; ++idle) {
      if (take_seat())
        idle = 0;
      else
        sched_yield();
      if (idle < yields_before_sleep) continue;
      const lock held(mutex_);
      ++sleepers_;
      while (vacant_.load() == 0) pthread_cond_wait(&wake_, &mutex_);
      --sleepers_;
      idle = 0;
    }
  }

  std::atomic<bool> busy_ = false;
  std::atomic<int> vacant_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> sleepers_ = 0;
  parallel_work* work_ = nullptr;
  int threads_ = 0;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace pleat::detail
