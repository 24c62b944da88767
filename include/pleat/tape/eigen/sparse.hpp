// Takes over Eigen's triangular solves with a column-major sparse matrix, which skip zeros as the dense ones do.
#pragma once

#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Lhs, class Rhs, int Mode> struct eigen_sparse_solve {
  static void run(const Lhs& triangle, Rhs& x) {
    using evaluator = Eigen::internal::evaluator<Lhs>;
    constexpr bool lower = (Mode & Eigen::Lower) != 0;
    const evaluator entries(triangle);
    for (Eigen::Index column = 0; column < x.cols(); ++column) {
      for (Eigen::Index step = 0; step < triangle.cols(); ++step) {
        const Eigen::Index k = lower ? step : triangle.cols() - 1 - step;
        auto& known = x.coeffRef(k, column);
        if (known == 0 && !has_derivative(known)) continue;
        if constexpr ((Mode & Eigen::UnitDiag) == 0)
          for (typename evaluator::InnerIterator entry(entries, k); entry; ++entry)
            if (entry.index() == k) known /= entry.value();
        for (typename evaluator::InnerIterator entry(entries, k); entry; ++entry)
          if (lower ? entry.index() > k : entry.index() < k) x.coeffRef(entry.index(), column) -= known * entry.value();
      }
    }
  }
};

}  // namespace pleat::detail::taping

namespace Eigen::internal {

// Declared here, so that only those who use sparse matrices pay for parsing them.
template <class Lhs, class Rhs, int Mode, int UpLo, int StorageOrder> struct sparse_solve_triangular_selector;

template <class Lhs, class Rhs, int Mode>
  requires pleat::detail::taping::eigen_scalar<typename Rhs::Scalar>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Lower, ColMajor>
    : pleat::detail::taping::eigen_sparse_solve<Lhs, Rhs, Mode> {};

template <class Lhs, class Rhs, int Mode>
  requires pleat::detail::taping::eigen_scalar<typename Rhs::Scalar>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Upper, ColMajor>
    : pleat::detail::taping::eigen_sparse_solve<Lhs, Rhs, Mode> {};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
