// Fingerprints of the plain inputs of a pipeline's call.
//
// A checkpointed loop must know that a replayed step gives the arrays that it gave before, and would rather not compute
// them. So within a loop each result gets a fingerprint that is made from the definition and its arguments'
// fingerprints.
#pragma once

#include <algorithm>
#include <vector>

#include "block.hpp"

namespace pleat::detail::taping {

template <class View> bool is_dense(const View& values) {
  std::int64_t count = 1;
  for (int d = 0; d < View::rank; ++d) {
    if (values.extent(d) > 1 && values.stride(d) != count) return false;
    count *= values.extent(d);
  }
  return true;
}

// Of a view's region and values.
template <class Memory, class View> std::uint64_t checksum_of(const View& values) {
  using T = typename View::value_type;
  const std::size_t bytes = dense_array<T, View::rank>(nullptr, values.region()).bytes;
  const std::uint64_t of_region = checksum_of(values.region());
  if (values.data() == nullptr) return of_region;  // The call refuses it, unless it is empty.
  if (is_dense(values)) return mixed(of_region, Memory::checksum(values.data(), bytes));

  const block<T, View::rank, Memory> dense(values.region());
  Memory::copy(values, dense.all());
  return mixed(of_region, Memory::checksum(dense.all().data(), bytes));
}

// Of a view's place and shape, and on the host of some values along its diagonal, which show if it has been refilled.
template <class View> std::uint64_t quick_checksum_of(const View& values) {
  std::uint64_t all = mixed(checksum_of(values.region()), reinterpret_cast<std::uintptr_t>(values.data()));
  for (int d = 0; d < View::rank; ++d) all = mixed(all, static_cast<std::uint64_t>(values.stride(d)));
  if (is_on_device<View> || values.data() == nullptr || values.region().empty()) return all;

  constexpr std::int64_t samples = 32;
  for (std::int64_t i = 0; i < samples; ++i) {
    std::int64_t offset = 0;
    for (int d = 0; d < View::rank; ++d) offset += i * values.extent(d) / samples * values.stride(d);
    std::uint64_t word = 0;
    std::memcpy(&word, values.data() + offset, sizeof *values.data());
    all = mixed(all, word);
  }
  return all;
}

// One pass of a checkpointed loop on this thread, forwards or in reverse. Borrowed inputs are meant to stay as they
// are, and reading them for every step would cost as much as borrowing saves, so it remembers their checksums.
class loop_pass {
 public:
  loop_pass() = default;
  loop_pass(const loop_pass&) = delete;
  ~loop_pass() { innermost_ = outer_; }

  static bool is_under_way() { return innermost_ != nullptr; }

  template <class Memory, class View> static std::uint64_t checksum_of_borrowed(const View& values) {
    if (innermost_ == nullptr || innermost_->rereads_borrowed) return checksum_of<Memory>(values);
    const std::uint64_t key = quick_checksum_of(values);
    std::vector<known_view>& known = innermost_->known_;
    if (const auto found = std::ranges::find(known, key, &known_view::key); found != known.end())
      return found->checksum;
    const std::uint64_t checksum = checksum_of<Memory>(values);
    if (known.size() < most_known) known.push_back({key, checksum});
    return checksum;
  }

  bool rereads_borrowed = false;

 private:
  struct known_view {
    std::uint64_t key;
    std::uint64_t checksum;
  };

  static constexpr std::size_t most_known = 64;  // A loop may borrow another view in each step.
  static inline constinit thread_local loop_pass* innermost_ = nullptr;

  loop_pass* outer_ = std::exchange(innermost_, this);
  std::vector<known_view> known_;
};

}  // namespace pleat::detail::taping
