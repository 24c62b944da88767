// Holds a POSIX mutex, since every file that calls a pipeline would pay to compile <mutex>.
#pragma once

#include <pthread.h>

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class lock {
 public:
  explicit lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  lock(const lock&) = delete;
  lock& operator=(const lock&) = delete;
  ~lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
