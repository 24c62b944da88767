// Keeps partial pivoting from singular matrices: it passes over a column of zeros, and so loses their derivatives.
#pragma once

#include <Eigen/LU>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// Full pivoting stops at a block of zeros. Its determinant has no derivative of an order below the block's size, so
// only a tiny block needs expanding.
template <class Number> Number singular_determinant(const plain_matrix<Number>& a) {
  const Eigen::FullPivLU<plain_matrix<Number>> lu(a);
  const Index rank = lu.nonzeroPivots(), zeros = a.rows() - rank, highest_order = depth_of<Number> / 2;
  if (zeros > highest_order) return 0;

  Eigen::PermutationMatrix<Eigen::Dynamic> order(zeros);
  order.setIdentity();
  Number block = 0;
  do {
    Number term = order.determinant();
    for (Index i = 0; i < zeros; ++i) term *= lu.matrixLU()(rank + i, rank + order.indices()(i));
    block += term;
  } while (std::next_permutation(order.indices().data(), order.indices().data() + zeros));
  return lu.permutationP().determinant() * lu.permutationQ().determinant() * block *
         lu.matrixLU().diagonal().head(rank).prod();
}

}  // namespace pleat::detail::taping

namespace Eigen::internal {

// Eigen's own is reached again under an option that makes no difference to it.
template <class Scalar, int Order, class PivIndex, int Size>
  requires(pleat::detail::taping::real_or_complex_scalar<Scalar> && (Order & DontAlign) == 0)
struct partial_lu_impl<Scalar, Order, PivIndex, Size> {
  static Index blocked_lu(Index rows, Index columns, Scalar* data, Index stride, PivIndex* swaps, PivIndex& count) {
    const Index first_zero = partial_lu_impl < Scalar, Order | DontAlign, PivIndex,
                Size > ::blocked_lu(rows, columns, data, stride, swaps, count);
    if (first_zero < 0) return first_zero;

    using pleat::detail::taping::moves;
    const Map<Matrix<Scalar, Dynamic, Dynamic, Order>, 0, OuterStride<>> lu(data, rows, columns, OuterStride<>(stride));
    for (Index j = first_zero; j < columns; ++j)
      for (Index i = j + 1; i < rows && lu(j, j) == Scalar(0); ++i)
        if (moves(numext::real(lu(i, j))) || moves(numext::imag(lu(i, j))))
          pleat::detail::fail(
              "the matrix is singular in column %td, so its LU with partial pivoting has no derivative; "
              "use fullPivLu(), or the matrix's own determinant()",
              j);
    return first_zero;
  }
};

// Up to 4 x 4, Eigen has formulas.
template <class Derived, int Size>
  requires(pleat::detail::taping::eigen_scalar<typename Derived::Scalar> && (Size == Dynamic || Size > 4))
struct determinant_impl<Derived, Size> {
  static typename Derived::Scalar run(const Derived& m) {
    if (m.rows() == 0) return 1;
    const pleat::detail::taping::plain_matrix<typename Derived::Scalar>& a = m;
    const auto pivots = pleat::detail::taping::primals_of(a).partialPivLu().matrixLU().diagonal().cwiseAbs().eval();
    const bool regular = pivots.minCoeff() > pleat::detail::taping::rounding_level(a);
    return regular ? a.partialPivLu().determinant() : pleat::detail::taping::singular_determinant(a);
  }
};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
