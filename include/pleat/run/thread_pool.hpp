// The pool of threads. A program has one, and so has each shared library, since its threads run that library's code.
#pragma once

// POSIX threads, since every file that calls a pipeline would pay to compile <thread> and <condition_variable>.
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "lock.hpp"
#include "processors.hpp"
#include "task.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

inline constexpr int max_workers = 1024;

// Plain data, which files built for every instruction set share, and which is there before and after any constructor.
struct pool_state {
  [[gnu::always_inline]] constexpr pool_state() = default;

  std::atomic<bool> busy = false;
  std::atomic<bool> is_closed = false;
  std::atomic<int> vacant = 0;
  std::atomic<int> unfinished = 0;
  std::atomic<int> sleepers = 0;
  task work{};
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
  int started = 0;
  pthread_t threads[max_workers] = {};
};

[[PLEAT_HIDDEN]] inline constinit pool_state the_pool;
[[PLEAT_HIDDEN]] inline constinit pthread_once_t pool_is_opened = PTHREAD_ONCE_INIT;

inline namespace PLEAT_ISA {

class thread_pool {
 public:
  // Runs each of `workers` on the caller and whichever threads come in time, so that nothing waits for a sleeper.
  // Returns false at once if the pool is serving another caller, or has been closed.
  [[gnu::noinline]] static bool try_run(int workers, task work) {
    pthread_once(&pool_is_opened, open);
    if (the_pool.busy.exchange(true, std::memory_order_acquire)) return false;
    // If a thread cannot be started, the caller takes more worker slots.
    while (the_pool.started + 1 < workers && the_pool.started + 1 < usable_processors() && start_thread()) {
    }
    the_pool.work = work;
    the_pool.unfinished.store(workers, std::memory_order_relaxed);
    the_pool.vacant.store(workers);
    if (the_pool.sleepers.load() > 0) wake_sleepers();

    while (take_worker()) {
    }
    while (the_pool.unfinished.load(std::memory_order_acquire) > 0) sched_yield();
    the_pool.busy.store(false, std::memory_order_release);
    return true;
  }

 private:
  static constexpr int yields_before_sleep = 2000;

  // A shared library's handlers go when it is unloaded, and those for exit are run then.
  static void open() {
    std::atexit(close);
    pthread_atfork(nullptr, nullptr, start_afresh);
  }

  // The pool stays busy, so a call from a later destructor runs on its own thread. If it is busy already, the program
  // is exiting in the middle of a call, and the threads end with it.
  static void close() {
    if (the_pool.busy.exchange(true, std::memory_order_acquire)) return;
    the_pool.is_closed = true;
    wake_sleepers();
    for (int i = 0; i < the_pool.started; ++i) pthread_join(the_pool.threads[i], nullptr);
  }

  // The child of a fork has none of the threads, but may have their locks and their half-done call.
  static void start_afresh() {
    if (!the_pool.is_closed) new (&the_pool) pool_state;
  }

  static bool start_thread() {
    if (pthread_create(&the_pool.threads[the_pool.started], nullptr, serve, nullptr) != 0) return false;
    ++the_pool.started;
    return true;
  }

  static void wake_sleepers() {
    const lock held(the_pool.mutex);
    pthread_cond_broadcast(&the_pool.wake);
  }

  // The caller comes first and takes the last worker slot, so each thread tends to meet the data that it wrote before.
  [[gnu::noinline]] static bool take_worker() {
    int vacant = the_pool.vacant.load();
    while (vacant > 0 && !the_pool.vacant.compare_exchange_weak(vacant, vacant - 1)) {
    }
    if (vacant <= 0) return false;
    the_pool.work(vacant - 1);
    the_pool.unfinished.fetch_sub(1, std::memory_order_release);
    return true;
  }

  static void* serve(void*) {
    for (int idle = 0; !the_pool.is_closed; ++idle) {
      if (take_worker())
        idle = 0;
      else
        sched_yield();
      if (idle < yields_before_sleep) continue;
      const lock held(the_pool.mutex);
      ++the_pool.sleepers;
      while (the_pool.vacant.load() == 0 && !the_pool.is_closed) pthread_cond_wait(&the_pool.wake, &the_pool.mutex);
      --the_pool.sleepers;
      idle = 0;
    }
    return nullptr;
  }
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
