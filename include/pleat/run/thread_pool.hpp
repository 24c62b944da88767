// The process's one pool of threads.
#pragma once

// POSIX threads, since every file that calls a pipeline would pay to compile <thread> and <condition_variable>.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <exception>
#include <utility>

namespace pleat::detail {

class thread_pool {
 public:
  static constexpr int max_seats = 1024;

  // Never destroyed: its threads may outlive main, and a forked child has none to join.
  static thread_pool& instance() {
    static auto* const pool = new thread_pool;
    return *pool;
  }

  static int cores() {
    static const int count = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    return count > 0 ? count : 1;
  }

  // Calls work(context, seat) for each of `seats`, on the caller and whichever threads come in time, so that nothing
  // waits for a sleeper. Returns false at once if the pool is serving another caller.
  [[gnu::noinline]] bool try_run(int seats, void (*work)(void*, int), void* context) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    // If a thread cannot be started, the caller takes more seats.
    while (threads_ + 1 < seats && threads_ + 1 < cores() && start_thread()) ++threads_;
    work_ = work, context_ = context;
    std::fegetenv(&arithmetic_);
    unfinished_.store(seats, std::memory_order_relaxed);
    vacant_.store(seats);
    if (sleepers_.load() > 0) {
      const lock held(mutex_);
      pthread_cond_broadcast(&wake_);
    }

    while (take_seat(false)) {
    }
    while (unfinished_.load(std::memory_order_acquire) > 0) sched_yield();
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    busy_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  static constexpr int yields_before_sleep = 2000;

  class lock {
   public:
    explicit lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    ~lock() { pthread_mutex_unlock(&mutex_); }

   private:
    pthread_mutex_t& mutex_;
  };

  bool start_thread() {
    const auto enter = [](void* pool) -> void* { static_cast<thread_pool*>(pool)->serve(); };
    pthread_t thread;
    if (pthread_create(&thread, nullptr, enter, this) != 0) return false;
    pthread_detach(thread);
    return true;
  }

  // The caller comes first and takes the last seat, so each thread tends to meet the data that it wrote before.
  [[gnu::noinline]] bool take_seat(bool is_helper) {
    int vacant = vacant_.load();
    while (vacant > 0 && !vacant_.compare_exchange_weak(vacant, vacant - 1)) {
    }
    if (vacant <= 0) return false;
    if (is_helper) std::fesetenv(&arithmetic_);  // Rounding and flush-to-zero are the caller's.
    try {
      work_(context_, vacant - 1);
    } catch (...) {
      const lock held(mutex_);
      failure_ = std::current_exception();
    }
    unfinished_.fetch_sub(1, std::memory_order_release);
    return true;
  }

  [[noreturn]] void serve() {
    for (int idle = 0;; ++idle) {
      if (take_seat(true))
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
  void (*work_)(void*, int) = nullptr;
  void* context_ = nullptr;
  std::fenv_t arithmetic_{};
  std::exception_ptr failure_;
  int threads_ = 0;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace pleat::detail
