// A number that carries its derivative in one direction along with it: forward mode, with no tape.
#pragma once

#include "assignments.hpp"

#include "../core/begin.hpp"

namespace pleat::ad {

template <class T> class dual : public detail::compound_assignments<dual<T>> {
 public:
  using value_type = T;

  dual() = default;
  template <detail::constant_to<T> X> PLEAT_INLINE constexpr dual(const X& x) : value_(static_cast<T>(x)) {}
  PLEAT_INLINE constexpr dual(const T& value, const T& tangent) : value_(value), tangent_(tangent) {}

  PLEAT_INLINE constexpr T value() const { return value_; }
  PLEAT_INLINE constexpr T tangent() const { return tangent_; }
  template <detail::plain U> constexpr explicit operator U() const { return static_cast<U>(detail::primal(value_)); }

 private:
  T value_{};
  T tangent_{};
};

}  // namespace pleat::ad

#include "../core/end.hpp"
