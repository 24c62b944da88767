// Gives slerp its second derivatives between quaternions that are equal or close. Eigen interpolates linearly between
// equal ones, and the derivatives of its quotient of sines cancel for close ones.
#pragma once

#include "rotations.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// The square of acos(1 - gap), which unlike the angle is smooth at 0. The series is for a gap of up to 0.01.
template <class Number> Number squared_angle(const Number& gap) {
  constexpr int terms = 10;
  Number total = 1;
  for (int k = terms; k > 0; --k) total = 1 + total * gap * (k * k) / ((k + 1) * (2 * k + 1));
  return 2 * gap * total;
}

// sin(t * angle) / sin(angle), from the square of the angle.
template <class Number> Number slerp_weight(const Number& t, const Number& square) {
  return t * sinc_of_root<Number>(t * t * square) / sinc_of_root(square);
}

// Eigen's own QuaternionBase, reached under another name so that ours can derive from it.
template <class Derived> class general_quaternion : public Eigen::QuaternionBase<general_quaternion<Derived>> {
 public:
  using Eigen::QuaternionBase<general_quaternion>::operator=;

  auto& coeffs() { return static_cast<Derived&>(*this).coeffs(); }
  const auto& coeffs() const { return static_cast<const Derived&>(*this).coeffs(); }
};

template <class Derived> inline constexpr bool is_general_quaternion = false;
template <class Derived> inline constexpr bool is_general_quaternion<general_quaternion<Derived>> = true;

}  // namespace pleat::detail::taping

namespace Eigen {

template <class Derived>
struct internal::traits<pleat::detail::taping::general_quaternion<Derived>> : internal::traits<Derived> {};

template <class Derived>
  requires(pleat::detail::taping::nested_scalar<typename internal::traits<Derived>::Scalar> &&
           !pleat::detail::taping::is_general_quaternion<Derived>)
class QuaternionBase<Derived> : public pleat::detail::taping::general_quaternion<Derived> {
  using General = pleat::detail::taping::general_quaternion<Derived>;

 public:
  using Scalar = typename internal::traits<Derived>::Scalar;

  QuaternionBase() = default;
  QuaternionBase(const QuaternionBase&) = default;
  ~QuaternionBase() = default;

  using General::operator=;
  QuaternionBase& operator=(const QuaternionBase& other) {
    this->coeffs() = other.coeffs();
    return *this;
  }

  Derived& derived() { return static_cast<Derived&>(*this); }
  const Derived& derived() const { return static_cast<const Derived&>(*this); }

  template <class Other> Quaternion<Scalar> slerp(const Scalar& t, const QuaternionBase<Other>& other) const {
    namespace taping = pleat::detail::taping;
    const Scalar cosine = this->dot(other);
    const int side = cosine < 0 ? -1 : 1;
    const Scalar gap = 1 - side * cosine;
    const bool is_close = gap < 0.01 && gap > -NumTraits<Scalar>::dummy_precision();
    if (!is_close) return General::slerp(t, other);

    const Scalar square = taping::squared_angle(gap);
    const Scalar own_weight = taping::slerp_weight<Scalar>(1 - t, square);
    const Scalar other_weight = side * taping::slerp_weight(t, square);
    return Quaternion<Scalar>(own_weight * this->coeffs() + other_weight * other.coeffs());
  }
};

}  // namespace Eigen

#include "../../core/end.hpp"
