// Introduces var and dual to Eigen as scalars, which mix with the plain number inside them.
#pragma once

#include <Eigen/Core>

#include "../complex_hooks.hpp"
#include "../limits.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// What Eigen stores: a var or a dual, but not an expression.
template <class X>
concept eigen_scalar = stored_number<X>;

// One that carries second derivatives.
template <class X>
concept nested_scalar = eigen_scalar<X> && differentiable<typename X::value_type>;

template <class X>
concept complex_scalar = eigen_scalar<typename X::value_type> && std::same_as<X, std::complex<typename X::value_type>>;

template <class X>
concept real_or_complex_scalar = eigen_scalar<X> || complex_scalar<X>;

template <class Plain, class X>
concept plain_inside = eigen_scalar<X> && std::same_as<Plain, primal_type<X>>;

template <class Lhs, class Rhs>
concept involves_eigen_scalar = eigen_scalar<typename Lhs::Scalar> || eigen_scalar<typename Rhs::Scalar>;

// Of a dual we assume so, in order that every direction takes the same path.
template <class X> bool has_derivative(const X& x) {
  if constexpr (is_complex<X>)
    return has_derivative(x.real()) || has_derivative(x.imag());
  else if constexpr (recorded<X>)
    return is_active(x);
  else
    return differentiable<X>;
}

}  // namespace pleat::detail::taping

namespace Eigen {

template <pleat::detail::taping::floating X> struct NumTraits<X> : NumTraits<pleat::detail::taping::primal_type<X>> {
  using Real = pleat::detail::taping::number_of<X>;
  using NonInteger = Real;
  using Nested = Real;
  using Literal = pleat::detail::taping::primal_type<X>;

  // Costs as high as these make Eigen keep a coefficient that it needs twice, and not unroll much.
  enum { RequireInitialization = 1, ReadCost = 1, AddCost = 16, MulCost = 16 };

  static constexpr Real epsilon() { return NumTraits<Literal>::epsilon(); }
  static constexpr Real dummy_precision() { return NumTraits<Literal>::dummy_precision(); }
  static constexpr Real highest() { return NumTraits<Literal>::highest(); }
  static constexpr Real lowest() { return NumTraits<Literal>::lowest(); }
  static constexpr Real infinity() { return NumTraits<Literal>::infinity(); }
  static constexpr Real quiet_NaN() { return NumTraits<Literal>::quiet_NaN(); }

  // Only blueNorm asks for this.
  static constexpr int min_exponent() {
    static_assert(!pleat::detail::taping::nested_scalar<X>,
                  "pleat: blueNorm() loses second derivatives at an entry of 0; use stableNorm()");
    return NumTraits<Literal>::min_exponent();
  }
};

template <class X, class Plain, class Op>
  requires pleat::detail::taping::plain_inside<Plain, X>
struct ScalarBinaryOpTraits<X, Plain, Op> {
  using ReturnType = X;
};
template <class Plain, class X, class Op>
  requires pleat::detail::taping::plain_inside<Plain, X>
struct ScalarBinaryOpTraits<Plain, X, Op> {
  using ReturnType = X;
};

namespace internal {

// An expression becomes a var where it scales a matrix, or enters one of Eigen's own functions.
template <class Scalar, pleat::detail::taping::differentiable X> struct promote_scalar_arg<Scalar, X, false> {
  using type = pleat::detail::taping::number_of<X>;
};
template <pleat::detail::opcode Op, class T, class A, class B>
struct global_math_functions_filtering_base<pleat::detail::taping::expression<Op, T, A, B>> {
  using type = pleat::ad::var<T>;
};

}  // namespace internal
}  // namespace Eigen

#include "../../core/end.hpp"
