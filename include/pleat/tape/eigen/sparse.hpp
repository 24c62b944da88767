// Takes over the work on sparse matrices that skips or drops entries whose value is 0, and with them their derivatives.
#pragma once

#include "no_derivative.hpp"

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
  requires pleat::detail::taping::real_or_complex_scalar<typename Rhs::Scalar>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Lower, ColMajor>
    : pleat::detail::taping::eigen_sparse_solve<Lhs, Rhs, Mode> {};

template <class Lhs, class Rhs, int Mode>
  requires pleat::detail::taping::real_or_complex_scalar<typename Rhs::Scalar>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Upper, ColMajor>
    : pleat::detail::taping::eigen_sparse_solve<Lhs, Rhs, Mode> {};

// With a sparse right side, a column at a time.
template <class Lhs, class Rhs, int Mode, int UpLo, int StorageOrder> struct sparse_solve_triangular_sparse_selector;

template <class Lhs, class Rhs, int Mode, int UpLo>
  requires pleat::detail::taping::real_or_complex_scalar<typename Rhs::Scalar>
struct sparse_solve_triangular_sparse_selector<Lhs, Rhs, Mode, UpLo, ColMajor> {
  static void run(const Lhs& triangle, Rhs& x) {
    using column = Matrix<typename Rhs::Scalar, Dynamic, 1>;
    Rhs solution(x.rows(), x.cols());
    for (Index j = 0; j < x.cols(); ++j) {
      column dense = x.col(j);
      pleat::detail::taping::eigen_sparse_solve<Lhs, column, Mode>::run(triangle, dense);
      solution.col(j) = dense.sparseView();
    }
    x = solution;
  }
};

// sparseView(), pruned() and prune() drop what is much smaller than a reference, which by default is 0.
template <pleat::detail::taping::real_or_complex_scalar Scalar>
struct scalar_fuzzy_impl<Scalar> : scalar_fuzzy_default_impl<Scalar, NumTraits<Scalar>::IsComplex, false> {
  template <class Other>
  static bool isMuchSmallerThan(const Scalar& x, const Other& reference,
                                const typename NumTraits<Scalar>::Real& precision) {
    if ((reference == Other(0) || precision == 0) && pleat::detail::taping::moves(x)) return false;
    return scalar_fuzzy_default_impl<Scalar, NumTraits<Scalar>::IsComplex, false>::isMuchSmallerThan(x, reference,
                                                                                                     precision);
  }
};

// Eigen's own pruned product asks nobody what it may drop.
template <class Lhs, class Rhs, int Options>
  requires pleat::detail::taping::real_or_complex_scalar<typename Product<Lhs, Rhs>::Scalar>
struct unary_evaluator<SparseView<Product<Lhs, Rhs, Options>>, IteratorBased>
    : evaluator<typename SparseView<Product<Lhs, Rhs, Options>>::PlainObject> {
  using XprType = SparseView<Product<Lhs, Rhs, Options>>;
  using Base = evaluator<typename XprType::PlainObject>;

  explicit unary_evaluator(const XprType& pruned) : product_(pruned.nestedExpression()) {
    product_.prune(pruned.reference(), pruned.epsilon());
    std::construct_at(static_cast<Base*>(this), product_);
  }

 private:
  typename XprType::PlainObject product_;
};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
