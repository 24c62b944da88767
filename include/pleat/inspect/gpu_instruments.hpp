// What profiles and traces need of a GPU, beyond running a call. CUDA provides it, and so do tests.
#pragma once

#include <vector>

#include "../core/element.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class gpu_instruments {
 public:
  gpu_instruments() = default;
  gpu_instruments(const gpu_instruments&) = delete;
  gpu_instruments& operator=(const gpu_instruments&) = delete;
  virtual ~gpu_instruments() = default;

  // Notes the time at which the device gets this far.
  virtual void mark() = 0;
  // Waits for the last mark, and gives the seconds from the first to each.
  virtual std::vector<double> marks() = 0;
  // Waits for all that was launched.
  virtual void read_back(void* to, const void* from, int64 bytes) = 0;
  virtual int64 stack_of(int kernel) = 0;
};

// A back end's header specialises this for the type of its first argument. It has make<Def>(where), and `on_device`,
// which says whether that takes arrays in device memory.
inline namespace {
template <class Where> struct instruments_for;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
