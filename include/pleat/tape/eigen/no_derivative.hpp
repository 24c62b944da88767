// Results of a decomposition that have a value but no derivative. Only using that derivative is an error.
#pragma once

#include "../rule.hpp"
#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class X> bool moves(const X& x) {
  if constexpr (plain<X>)
    return false;
  else if constexpr (is_complex<X>)
    return moves(x.real()) || moves(x.imag());
  else if constexpr (recorded<X>)
    return is_active(x) || moves(x.value());
  else
    return x.tangent() != 0 || moves(x.tangent()) || moves(x.value());
}

// A constant if there is none.
template <class Matrix> typename Matrix::Scalar moving_entry(const Matrix& m) {
  for (Eigen::Index column = 0; column < m.cols(); ++column)
    for (Eigen::Index row = 0; row < m.rows(); ++row)
      if (moves(m.coeff(row, column))) return m.coeff(row, column);
  return 0;
}

// A constant unless `source` moves. A sweep that brings it an adjoint throws. A dual cannot know whether it will be
// used, so its tangent is NaN.
template <class Number> Number no_derivative(primal_type<Number> value, const Number& source, const char* why) {
  if constexpr (plain<Number>) {
    return value;
  } else if constexpr (recorded<Number>) {
    const auto refuse = [why](auto adjoints, auto) {
      if (!is_zero(adjoints[0])) fail("%s", why);
    };
    return ad::array_rule(std::vector{source}, {no_derivative(value, source.value(), why)}, refuse)[0];
  } else {
    return {no_derivative(value, source.value(), why),
            moves(source) ? std::numeric_limits<primal_type<Number>>::quiet_NaN() : 0};
  }
}

}  // namespace pleat::detail::taping

#include "../../core/end.hpp"
