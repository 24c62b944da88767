// What a generated source needs, to call its compiled programs and check them against the oracle.
#pragma once

#include <pleat/core/view.hpp>

#include "call.hpp"

namespace support {

// A seed stands for the first of its draws that is small enough to compile and to check.
struct drawn_program {
  drawn_program(int seed, int draw);

  bool is_gradient;  // As every third seed's is.
  model::pipeline written;
  std::vector<model::wanted> wanted;

  // Each `number` gives the same arguments every time.
  outcome check_call(int number, const runner& call, bool may_fuse) const;

  // Prints the counts, and returns a report or nothing.
  std::string check_calls(const std::vector<int>& numbers, const runner& call, bool may_fuse) const;

 private:
  int seed_;
};

template <class T, int N> pleat::view<T, N> typed(const array& a) {
  const array_argument erased = a.argument();
  T* const first = static_cast<T*>(const_cast<void*>(erased.data));
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    const pleat::view<T, N> all{first, {erased.extent.of[D].extent()...}, {erased.strides[D]...}};
    return all.with_origin({erased.extent.of[D].begin...});
  }(std::make_integer_sequence<int, N>{});
}

template <class T> T value_of_param(const array& a) { return from_raw<T>(a.get({})); }

}  // namespace support
