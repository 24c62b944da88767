// Takes over those of Eigen's functions of one number whose special cases or formulas lose derivatives.
#pragma once

#include "../sigmoid.hpp"
#include "no_derivative.hpp"

#include "../../core/begin.hpp"

namespace Eigen::internal {

template <pleat::detail::taping::eigen_scalar N> struct sqrt_impl<std::complex<N>> {
  static std::complex<N> run(const std::complex<N>& z) { return std::sqrt(z); }
};

template <pleat::detail::taping::eigen_scalar N> struct rsqrt_impl<std::complex<N>> {
  static std::complex<N> run(const std::complex<N>& z) { return 1 / std::sqrt(z); }
};

// The value is Eigen's, and the derivatives are those of the plain formula.
template <pleat::detail::taping::eigen_scalar N> struct log1p_impl<std::complex<N>> {
  static std::complex<N> run(const std::complex<N>& z) {
    namespace taping = pleat::detail::taping;
    const taping::inner_complex<N> at = taping::inner_value(z);
    const taping::complex_operand<N> operand{z, taping::reciprocal(taping::complex_slopes::one_plus(at))};
    return taping::complex_result<N>(numext::log1p(at), operand);
  }
};

template <pleat::detail::taping::eigen_scalar N> struct hypot_impl<N> {
  static N run(const N& a, const N& b) { return hypot(a, b); }
};

template <pleat::detail::taping::eigen_scalar N> struct scalar_logistic_op<N> {
  N operator()(const N& x) const { return pleat::detail::taping::sigmoid_of(x); }
};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
