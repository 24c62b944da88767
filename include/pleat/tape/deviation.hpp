// How far a replayed step's results lie from those that it gave before.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "../core/message.hpp"
#include "number.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <std::floating_point F> class deviation {
 public:
  void add(F earlier, F now) {
    const F distance = std::abs(earlier - now);
    if ((distance <= greatest_ || earlier == now) && can_compare(earlier, now)) return;
    if (is_a_nan(earlier) && is_a_nan(now)) return;
    greatest_ = is_a_nan(distance) ? std::numeric_limits<F>::infinity() : distance;
  }

  // Rounding errors go by the size of a computation's largest numbers, not by that of each result.
  template <class Numbers> bool is_within(F tolerance, const Numbers& sizes) const {
    const auto covers = [&](const auto& x) {
      const F size = std::abs(primal(x));
      return is_a_finite_number(size) && greatest_ <= tolerance * size;
    };
    return greatest_ == 0 || std::ranges::any_of(sizes, covers);
  }

 private:
  F greatest_ = 0;
};

[[noreturn]] inline void refuse_unrepeatable_step(std::size_t step) {
  fail(
      "step %zu of a checkpointed loop, or one before it, does not give the same result when it is replayed; make it "
      "depend only on its state, its params, its number, and data that stays as it is until the last sweep",
      step);
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
