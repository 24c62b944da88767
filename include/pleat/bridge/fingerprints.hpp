// Fingerprints of the plain inputs of a pipeline's call.
//
// A checkpointed loop must know that a replayed step gives the arrays that it gave before, and would rather not compute
// them. So within a loop each result gets a fingerprint that is made from the definition and its arguments'
// fingerprints.
#pragma once

#include "block.hpp"

namespace pleat::detail::taping {

template <class View> bool is_dense(const View& values) {
  std::int64_t count = sizeof(typename View::value_type);
  for (int d = 0; d < View::rank; ++d) {
    if (values.extent(d) > 1 && values.byte_stride(d) != count) return false;
    count *= values.extent(d);
  }
  return true;
}

// Of a view's region and values.
template <class Memory, class View> std::uint64_t fingerprint_of(const View& values) {
  using T = typename View::value_type;
  const std::size_t bytes = dense_array<T, View::rank>(nullptr, values.region()).bytes;
  const std::uint64_t of_region = checksum_of(values.region());
  if (values.data() == nullptr) return of_region;  // The call refuses it, unless it is empty.
  if (is_dense(values)) return mixed(of_region, Memory::checksum(values.data(), bytes));

  const block<T, View::rank, Memory> dense(values.region());
  Memory::copy(values, dense.all());
  return mixed(of_region, Memory::checksum(dense.all().data(), bytes));
}

// Marks a pass of a checkpointed loop on this thread, forwards or in reverse. Only then are fingerprints needed.
class loop_pass {
 public:
  loop_pass() { ++depth_; }
  loop_pass(const loop_pass&) = delete;
  ~loop_pass() { --depth_; }

  static bool is_under_way() { return depth_ > 0; }

 private:
  static inline constinit thread_local int depth_ = 0;
};

}  // namespace pleat::detail::taping
