// What the decompositions share that work on values alone and then add the terms of first-order perturbation theory.
// Those terms have the value 0 and the wanted derivatives. Nested numbers get higher ones a level at a time.
#pragma once

#include "no_derivative.hpp"
#include "product.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// One level down.
template <class Matrix> auto values_of(const Matrix& m) {
  using number = typename Matrix::Scalar;
  return plain_matrix<typename number::value_type>(m.unaryExpr([](const number& x) { return x.value(); }));
}

// All the way down.
template <class Matrix> auto primals_of(const Matrix& m) {
  using number = typename Matrix::Scalar;
  return plain_matrix<primal_type<number>>(m.unaryExpr([](const number& x) { return primal(x); }));
}

// How far rounding may have moved the eigenvalues or singular values of a matrix.
template <class Matrix> auto rounding_level(const Matrix& m) {
  const auto values = primals_of(m);
  using real = typename decltype(values)::Scalar;
  return 8 * std::numeric_limits<real>::epsilon() * values.stableNorm();
}

// Dividing by a relative quantity below this would leave under a third of the digits.
template <class T> T least_divisor() { return std::pow(std::numeric_limits<T>::epsilon(), T(2) / 3); }

// Whether two real or complex values are too close to divide by their difference.
template <class Value, class T> bool coincide(const Value& p, const Value& q, T rounding) {
  return std::abs(p - q) <= std::max(rounding, least_divisor<T>() * std::abs(p));
}

}  // namespace pleat::detail::taping

#include "../../core/end.hpp"
