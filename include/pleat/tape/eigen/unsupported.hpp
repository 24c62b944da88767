// Rules and refusals for Eigen's unsupported modules. Their templates are declared here, so that only those who use a
// module pay for parsing it.
#pragma once

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Function> struct refuse_special_function {
  static_assert(!std::is_class_v<Function>,
                "pleat: this special function of Eigen's has no derivative rule; call one of <cmath>'s through "
                "unaryExpr, or give it an ad::rule");
};

}  // namespace pleat::detail::taping

namespace Eigen::internal {

template <class Scalar> struct is_exp_known_type;
template <class MatrixType, class RealScalar> struct matrix_exp_computeUV;

template <pleat::detail::taping::eigen_scalar N> struct is_exp_known_type<N> : true_type {};

// The odd and even parts of Pade's approximant to the exponential of a / 2^squarings. Eigen would lower the degree for
// a small matrix, which suits the value but not its derivatives.
template <class Square, pleat::detail::taping::eigen_scalar N> struct matrix_exp_computeUV<Square, N> {
  template <class Input> static void run(const Input& a, Square& odd, Square& even, int& squarings) {
    using real = pleat::detail::taping::primal_type<N>;
    constexpr int degree = 9;  // Up to a norm of 1, its error is below 1e-21.
    const real norm = pleat::detail::taping::primal(a.cwiseAbs().colwise().sum().maxCoeff());
    squarings = norm > 1 && pleat::detail::is_a_finite_number(norm) ? std::ilogb(norm) + 1 : 0;

    const Square scaled = a * N(std::ldexp(real(1), -squarings));
    Square term = Square::Identity(a.rows(), a.cols());
    even = term;
    odd = Square::Zero(a.rows(), a.cols());
    for (int k = 1; k <= degree; ++k) {
      term = Square(term * scaled) * N(real(degree + 1 - k) / real(k * (2 * degree + 1 - k)));
      (k % 2 == 0 ? even : odd) += term;
    }
  }
};

#define PLEAT_DEFINE(name, function)                                       \
  template <class Scalar> struct name##_impl;                              \
  template <pleat::detail::taping::eigen_scalar N> struct name##_impl<N> { \
    static N run(const N& x) { return function(x); }                       \
  };
PLEAT_DEFINE(erf, pleat::ad::erf)
PLEAT_DEFINE(erfc, pleat::ad::erfc)
PLEAT_DEFINE(lgamma, pleat::ad::lgamma)
PLEAT_DEFINE(digamma, pleat::detail::digamma)
#undef PLEAT_DEFINE

// These have approximations and special cases that are made for the value alone.
#define PLEAT_DEFINE(name)                         \
  template <class Scalar> struct name##_impl;      \
  template <pleat::detail::taping::eigen_scalar N> \
  struct name##_impl<N> : pleat::detail::taping::refuse_special_function<name##_impl<N>> {};
// clang-format off
PLEAT_DEFINE(ndtri) PLEAT_DEFINE(zeta) PLEAT_DEFINE(polygamma) PLEAT_DEFINE(betainc)
PLEAT_DEFINE(igamma) PLEAT_DEFINE(igammac) PLEAT_DEFINE(igamma_der_a) PLEAT_DEFINE(gamma_sample_der_alpha)
PLEAT_DEFINE(bessel_i0) PLEAT_DEFINE(bessel_i0e) PLEAT_DEFINE(bessel_i1) PLEAT_DEFINE(bessel_i1e)
PLEAT_DEFINE(bessel_k0) PLEAT_DEFINE(bessel_k0e) PLEAT_DEFINE(bessel_k1) PLEAT_DEFINE(bessel_k1e)
PLEAT_DEFINE(bessel_j0) PLEAT_DEFINE(bessel_j1) PLEAT_DEFINE(bessel_y0) PLEAT_DEFINE(bessel_y1)
// clang-format on
#undef PLEAT_DEFINE

}  // namespace Eigen::internal

#include "../../core/end.hpp"
