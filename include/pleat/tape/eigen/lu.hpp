// Keeps partial pivoting from singular matrices: it passes over a column of zeros, and so loses their derivatives.
#pragma once

#include <Eigen/LU>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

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
        if (moves(lu(i, j)))
          pleat::detail::fail(
              "the matrix is singular in column %td, so its LU with partial pivoting has no derivative; "
              "use fullPivLu(), or the matrix's own determinant()",
              j);
    return first_zero;
  }
};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
