// Takes over Eigen's triangular solves, on which its decompositions rest. Its own skip the entries of the right side
// whose value is 0, and with them their derivatives.
#pragma once

#include "dense_record.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class T, class L> bool record_substitution(grid<const L> lower, grid<ad::var<T>> x, part read) {
  dense_record<T> record(x.read_only(), lower);
  const kept_matrix<T> factor = record.keep(lower, read);
  kept_matrix<T> solution = record.keep(x.read_only());
  const auto solve = [](const auto& triangle, matrix_map<T> right_side) {
    if (right_side.cols() == 1)
      triangle.solveInPlace(right_side.col(0));
    else
      triangle.solveInPlace(right_side);
  };
  solve(factor.values.template triangularView<Eigen::Lower>(), solution.values);
  if (!surely_finite(solution.values) || !surely_finite(factor.values) || (factor.values.diagonal().array() == 0).any())
    return false;

  const auto transposed = [solve, values = factor.values](matrix_map<T>& weights) {
    solve(values.transpose().template triangularView<Eigen::Upper>(), weights);
  };
  record.finish(x, solution.values, reverse_of_solve(factor, solution, transposed));
  return true;
}

// Replaces x by lower^-1 x.
template <class Number, class L> void substitute(grid<const L> lower, grid<Number> x, part read) {
  if constexpr (has_bulk_records<Number>)
    if (x.size() * x.rows / 2 >= least_bulk_work && record_substitution(lower, x, read)) return;

  for (Index column = 0; column < x.columns; ++column) {
    for (Index row = 0; row < x.rows; ++row) {
      Number rest = x(row, column);
      for (Index k = 0; k < row; ++k) rest -= lower(row, k) * x(k, column);
      // As with plain numbers, a pivot of 0 goes unnoticed where the right side does not need it.
      if (read == part::lower && (lower(row, row) != L(0) || rest != Number(0))) rest /= lower(row, row);
      x(row, column) = rest;
    }
  }
}

// Every side and mode is a lower triangle on the left, once transposed or turned end for end.
template <class Lhs, class Rhs, int Side, int Mode> struct eigen_triangular_solve {
  static void run(const Lhs& lhs, Rhs& rhs) {
    if (rhs.size() == 0) return;
    const auto& matrix = stored(lhs);
    update_in_memory(rhs, [&](grid<typename Rhs::Scalar> x) {
      grid triangle = grid_of(matrix).read_only();
      if (Side == Eigen::OnTheRight) {
        triangle = triangle.transposed();
        x = x.transposed();
      }
      if (((Mode & Eigen::Upper) != 0) == (Side == Eigen::OnTheLeft)) {
        triangle = triangle.upside_down().transposed().upside_down().transposed();
        x = x.upside_down();
      }
      substitute(triangle, x, (Mode & Eigen::UnitDiag) != 0 ? part::unit_lower : part::lower);
    });
  }
};

}  // namespace pleat::detail::taping

namespace Eigen::internal {

template <class Lhs, class Rhs, int Side, int Mode>
  requires pleat::detail::taping::real_or_complex_scalar<typename Rhs::Scalar>
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, NoUnrolling, 1>
    : pleat::detail::taping::eigen_triangular_solve<Lhs, Rhs, Side, Mode> {};

template <class Lhs, class Rhs, int Side, int Mode>
  requires pleat::detail::taping::real_or_complex_scalar<typename Rhs::Scalar>
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, NoUnrolling, Dynamic>
    : pleat::detail::taping::eigen_triangular_solve<Lhs, Rhs, Side, Mode> {};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
