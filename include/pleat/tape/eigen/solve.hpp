// A square linear system as one record, whose reverse costs only a second pair of substitutions.
#pragma once

#include <Eigen/LU>

#include "product.hpp"
#include "triangular.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// Replaces x by a^-1 x.
template <class T, class A> bool record_solve(grid<const A> a, grid<ad::var<T>> x) {
  dense_record<T> record(a, x.read_only());
  kept_matrix<T> matrix = record.keep(a), solution = record.keep(x.read_only());
  Eigen::PartialPivLU<Eigen::Ref<plain_matrix<T>>> lu(matrix.values);
  const auto solve = [](const auto& decomposition, matrix_map<T> right_side) {
    if (right_side.cols() == 1)
      right_side.col(0) = decomposition.solve(right_side.col(0));
    else
      right_side = decomposition.solve(right_side);
  };
  solve(lu, solution.values);
  if (!surely_finite(solution.values) || !surely_finite(matrix.values) || (matrix.values.diagonal().array() == 0).any())
    return false;

  auto transposed = [solve, lu = std::move(lu)](matrix_map<T>& weights) { solve(lu.transpose(), weights); };
  record.finish(x, solution.values, reverse_of_solve(matrix, solution, std::move(transposed)));
  return true;
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// a^-1 b, by LU with partial pivoting. Either may be of plain numbers.
template <class A, class B> auto solve(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b) {
  if (a.rows() != a.cols() || a.rows() != b.rows())
    pleat::detail::fail("solve needs a square matrix and a right side of as many rows, not %td x %td and %td x %td",
                        a.rows(), a.cols(), b.rows(), b.cols());
  using number = detail::common_number<typename A::Scalar, typename B::Scalar>;
  Eigen::Matrix<number, B::RowsAtCompileTime, B::ColsAtCompileTime> x = b.template cast<number>();
  const auto& matrix = detail::stored(a.derived());
  if constexpr (detail::has_bulk_records<number>)
    if (x.size() > 0 && detail::record_solve(detail::grid_of(matrix).read_only(), detail::grid_of(x))) return x;
  x = matrix.partialPivLu().solve(x);
  return x;
}

}  // namespace pleat::ad

#include "../../core/end.hpp"
