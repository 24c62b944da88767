// How much rounding can leave in a column of a QR, Hessenberg or tridiagonal form that should have become 0.
#pragma once

#include <vector>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// Above the diagonal stand the first k columns of R. If column k depends on them, each adds its own error, times its
// coefficient. Scaling a column changes nothing, so one that is merely small is not taken for noise.
template <class Matrix> auto noise_in_qr(const Matrix& m, Index k) {
  using real = primal_type<typename Matrix::Scalar>;
  std::vector<real> rest(static_cast<std::size_t>(k));
  for (Index i = 0; i < k; ++i) rest.data()[i] = primal(m.coeff(i, k));
  real size = 0;
  for (Index j = k - 1; j >= 0; --j) {
    const real pivot = primal(m.coeff(j, j));
    if (pivot == 0) continue;
    const real coefficient = rest.data()[j] / pivot;
    real largest = std::abs(pivot);
    for (Index i = 0; i < j; ++i) {
      const real entry = primal(m.coeff(i, j));
      rest.data()[i] -= coefficient * entry;
      largest = std::max(largest, std::abs(entry));
    }
    size += std::abs(coefficient) * largest;
  }
  return 8 * std::numeric_limits<real>::epsilon() * std::sqrt(static_cast<real>(m.rows())) * size;
}

// These reflections mix all rows and columns but the first, and each magnifies the errors of those before it. So a
// block splits off by the measure by which eigenvalues coincide. Below the subdiagonal, columns before k hold
// reflections.
template <class Matrix> auto noise_in_hessenberg(const Matrix& m, Index k) {
  using real = primal_type<typename Matrix::Scalar>;
  real largest = 0;
  for (Index j = 1; k > 0 && j < m.cols(); ++j)
    for (Index i = 1; i < (j < k ? j + 2 : m.rows()); ++i) largest = std::max(largest, std::abs(primal(m.coeff(i, j))));
  return least_divisor<real>() * largest;
}

// For the part of a column of `m` that starts at that place. A block asks the matrix that it is cut from.
template <class Matrix> auto noise_at(const Matrix& m, Index row, Index column) {
  if constexpr (requires { m.startRow(); })
    return noise_at(m.nestedExpression(), row + m.startRow(), column + m.startCol());
  else
    return row == column ? noise_in_qr(m, column) : row == column + 1 ? noise_in_hessenberg(m, column) : 0;
}

template <class Segment> primal_type<typename Segment::Scalar> rounding_noise_in(const Segment& segment) {
  return Segment::ColsAtCompileTime == 1 ? noise_at(segment, 0, 0) : 0;
}

}  // namespace pleat::detail::taping

#include "../../core/end.hpp"
