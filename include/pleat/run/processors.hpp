// How many processors a call may keep busy.
#pragma once

#ifdef __linux__
#include <sched.h>
#include <unistd.h>

#include <atomic>

#include "processor_quota.hpp"
#else
#include <thread>
#endif

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#ifdef __linux__

// Those that the calling thread may run on, now.
inline int allowed_processors() {
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

// Threads beyond a container's quota would use it up early in each period, and then all wait for the next.
// `known_quota` is 0 until the files under `root` have been read.
inline int usable_processors(const char* root, std::atomic<int>& known_quota) {
  if (known_quota == 0) known_quota = processor_quota(root).processors();
  const int allowed = allowed_processors();
  const int quota = known_quota;
  return quota < allowed ? quota : allowed;
}

inline int usable_processors() {
  static constinit std::atomic<int> known_quota = 0;
  return usable_processors("", known_quota);
}

#else

inline int usable_processors() {
  static const auto count = static_cast<int>(std::thread::hardware_concurrency());
  return count > 0 ? count : 1;
}

#endif

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
