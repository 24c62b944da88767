// Determinants of singular matrices. Eigen's are the product of the pivots, or a constant 0, and neither has all of the
// derivatives.
#pragma once

#include <Eigen/LU>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// The same matrix under another name, for which Eigen's own decompositions are reached again.
template <class Matrix> struct same_matrix : Matrix {
  using Nested = const same_matrix&;
  using Matrix::Matrix;
  using Matrix::operator=;
  same_matrix() = default;
  same_matrix(const Matrix& m) : Matrix(m) {}

  same_matrix& const_cast_derived() const { return const_cast<same_matrix&>(*this); }
};

template <class Matrix> inline constexpr bool is_same_matrix = false;
template <class Matrix> inline constexpr bool is_same_matrix<same_matrix<Matrix>> = true;

template <class Matrix>
concept lu_matrix = real_or_complex_scalar<typename Matrix::Scalar> && !is_same_matrix<Matrix>;
template <class Matrix>
concept qr_matrix = eigen_scalar<typename Matrix::Scalar> && !is_same_matrix<Matrix>;

// Full pivoting stops at a block of zeros. Its determinant has no derivative of an order below the block's size, so
// only a tiny block needs expanding.
template <class Lu> typename Lu::Scalar determinant_of_lu(const Lu& lu) {
  using number = typename Lu::Scalar;
  const Index rank = lu.nonzeroPivots();
  const Index zeros = lu.rows() - rank;
  const Index highest_order = depth_of<part_of<number>> / 2;
  if (zeros > highest_order) return 0;

  Eigen::PermutationMatrix<Eigen::Dynamic> order(zeros);
  order.setIdentity();
  number block = 0;
  do {
    number term = order.determinant();
    for (Index i = 0; i < zeros; ++i) term *= lu.matrixLU()(rank + i, rank + order.indices()(i));
    block += term;
  } while (std::next_permutation(order.indices().data(), order.indices().data() + zeros));
  const number sign = lu.permutationP().determinant() * lu.permutationQ().determinant();
  return sign * block * lu.matrixLU().diagonal().head(rank).prod();
}

// What Eigen's decomposition returns by reference must be ours, or a chain of calls would reach its determinant.
template <class Derived, class Base, class Matrix> class redirected : public Base {
 public:
  using MatrixType = Matrix;
  using Base::Base;

  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a) {
    Base::compute(a);
    return static_cast<Derived&>(*this);
  }
  template <class Threshold> Derived& setThreshold(const Threshold& threshold) {
    Base::setThreshold(threshold);
    return static_cast<Derived&>(*this);
  }
};

template <class Derived, class Base, class Matrix> class full_lu : public redirected<Derived, Base, Matrix> {
 public:
  using redirected<Derived, Base, Matrix>::redirected;

  typename Base::Scalar determinant() const {
    eigen_assert(this->rows() == this->cols());
    return determinant_of_lu(*this);
  }

  // Eigen's would refer to a converted copy of the matrix, which is gone by the time that it is evaluated.
  auto image(const Matrix& original) const { return Base::image(same_matrix<Matrix>(original)).eval(); }
};

// The factors of a singular matrix have no derivatives, so its determinant takes them from the matrix itself.
template <class Derived, class Base, class Matrix> class pivoted_qr : public redirected<Derived, Base, Matrix> {
  using number = typename Matrix::Scalar;
  using Redirected = redirected<Derived, Base, Matrix>;

 public:
  pivoted_qr() = default;
  pivoted_qr(Index rows, Index columns) : Redirected(rows, columns) {}
  template <class Input> explicit pivoted_qr(const Eigen::EigenBase<Input>& a) : pivoted_qr(a, a.derived()) {}
  template <class Input> explicit pivoted_qr(Eigen::EigenBase<Input>& a) : pivoted_qr(a, a.derived()) {}

  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a) {
    a_ = a.derived();
    return Redirected::compute(a_);
  }

  number determinant() const {
    if (this->isInjective()) return Base::determinant();
    const number whole = a_.determinant();
    return whole - primal(whole);
  }

 private:
  // The copy is made first, since a decomposition may work in place.
  template <class Input> pivoted_qr(Input& a, plain_matrix<number> copy) : Redirected(a), a_(std::move(copy)) {}

  plain_matrix<number> a_;
};

}  // namespace pleat::detail::taping

namespace Eigen {

template <class Matrix> struct internal::traits<pleat::detail::taping::same_matrix<Matrix>> : traits<Matrix> {};
template <class Matrix> struct internal::evaluator<pleat::detail::taping::same_matrix<Matrix>> : evaluator<Matrix> {
  using evaluator<Matrix>::evaluator;
};

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of templates.
#define PLEAT_DEFINE(name, takes, rule)                                                                     \
  template <pleat::detail::taping::takes M, class I>                                                        \
  class name<M, I>                                                                                          \
      : public pleat::detail::taping::rule<name<M, I>, name<pleat::detail::taping::same_matrix<M>, I>, M> { \
   public:                                                                                                  \
    using pleat::detail::taping::rule<name, name<pleat::detail::taping::same_matrix<M>, I>, M>::rule;       \
  };
PLEAT_DEFINE(FullPivLU, lu_matrix, full_lu)
PLEAT_DEFINE(ColPivHouseholderQR, qr_matrix, pivoted_qr)
PLEAT_DEFINE(FullPivHouseholderQR, qr_matrix, pivoted_qr)
PLEAT_DEFINE(CompleteOrthogonalDecomposition, qr_matrix, pivoted_qr)
#undef PLEAT_DEFINE
// NOLINTEND(bugprone-macro-parentheses)

#else  // These QRs have no determinant but the absolute one, which has a kink at 0.

template <pleat::detail::taping::lu_matrix M>
class FullPivLU<M>
    : public pleat::detail::taping::full_lu<FullPivLU<M>, FullPivLU<pleat::detail::taping::same_matrix<M>>, M> {
 public:
  using pleat::detail::taping::full_lu<FullPivLU, FullPivLU<pleat::detail::taping::same_matrix<M>>, M>::full_lu;
};

#endif

// Up to 4 x 4, Eigen has formulas.
template <class Derived, int Size>
  requires(pleat::detail::taping::eigen_scalar<typename Derived::Scalar> && (Size == Dynamic || Size > 4))
struct internal::determinant_impl<Derived, Size> {
  static typename Derived::Scalar run(const Derived& m) {
    if (m.rows() == 0) return 1;
    const pleat::detail::taping::plain_matrix<typename Derived::Scalar>& a = m;
    const auto pivots = pleat::detail::taping::primals_of(a).partialPivLu().matrixLU().diagonal().cwiseAbs().eval();
    const bool regular = pivots.minCoeff() > pleat::detail::taping::rounding_level(a);
    return regular ? a.partialPivLu().determinant() : a.fullPivLu().determinant();
  }
};

}  // namespace Eigen

#include "../../core/end.hpp"
