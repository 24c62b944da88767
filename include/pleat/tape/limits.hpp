// std::numeric_limits of var and dual: those of the plain number inside, as constants of the outer type.
#pragma once

#include <limits>

#include "number.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class Number, class Inner = std::numeric_limits<typename Number::value_type>> struct number_limits : Inner {
  static constexpr Number min() noexcept { return Inner::min(); }
  static constexpr Number max() noexcept { return Inner::max(); }
  static constexpr Number lowest() noexcept { return Inner::lowest(); }
  static constexpr Number epsilon() noexcept { return Inner::epsilon(); }
  static constexpr Number round_error() noexcept { return Inner::round_error(); }
  static constexpr Number infinity() noexcept { return Inner::infinity(); }
  static constexpr Number quiet_NaN() noexcept { return Inner::quiet_NaN(); }
  static constexpr Number signaling_NaN() noexcept { return Inner::signaling_NaN(); }
  static constexpr Number denorm_min() noexcept { return Inner::denorm_min(); }
};

}  // namespace pleat::detail::taping

template <class T>
struct std::numeric_limits<pleat::ad::var<T>> : pleat::detail::taping::number_limits<pleat::ad::var<T>> {};
template <class T>
struct std::numeric_limits<pleat::ad::dual<T>> : pleat::detail::taping::number_limits<pleat::ad::dual<T>> {};

#include "../core/end.hpp"
