// Takes over the spectral decompositions whose iterations would lose derivatives: they stop as soon as the values have
// converged, which for a diagonal matrix is at once.
#pragma once

#include "product.hpp"

namespace Eigen {

// Declared here, so that only those who use it pay for parsing it.
template <class MatrixType> class SelfAdjointEigenSolver;

// Decomposes the values alone, and adds the terms of first-order perturbation theory: their value is 0, and their
// derivatives are the ones wanted.
template <class Square>
  requires pleat::detail::taping::eigen_scalar<typename Square::Scalar>
class SelfAdjointEigenSolver<Square> {
 public:
  using MatrixType = Square;
  using Scalar = typename Square::Scalar;
  using RealScalar = Scalar;
  using EigenvectorsType = Matrix<Scalar, Square::RowsAtCompileTime, Square::RowsAtCompileTime>;
  using RealVectorType = Matrix<Scalar, Square::RowsAtCompileTime, 1>;

  SelfAdjointEigenSolver() = default;
  explicit SelfAdjointEigenSolver(Index) {}
  template <class Input>
  explicit SelfAdjointEigenSolver(const EigenBase<Input>& matrix, int options = ComputeEigenvectors) {
    compute(matrix, options);
  }

  template <class Input>
  SelfAdjointEigenSolver& compute(const EigenBase<Input>& matrix, int options = ComputeEigenvectors) {
    EigenvectorsType a = matrix.derived();
    a = EigenvectorsType(a.template selfadjointView<Lower>());
    const inner_matrix values = a.unaryExpr([](const Scalar& x) { return x.value(); });
    inner_.compute(values);
    basis_ = inner_.eigenvectors().template cast<Scalar>();
    change_ = basis_.transpose() * (a - values.template cast<Scalar>()) * basis_;
    eigenvalues_ = inner_.eigenvalues().template cast<Scalar>() + change_.diagonal();
    if ((options & ComputeEigenvectors) != 0) {
      // Infinite where eigenvalues coincide, as the derivative of their vectors is.
      EigenvectorsType turn = weighted_change([](const inner& p, const inner& q) { return 1 / (q - p); });
      turn.diagonal().setOnes();
      m_eivec = basis_ * turn;
    }
    return *this;
  }

  SelfAdjointEigenSolver& computeDirect(const Square& matrix, int options = ComputeEigenvectors) {
    return compute(matrix, options);
  }

  template <class Diagonal, class Subdiagonal>
  SelfAdjointEigenSolver& computeFromTridiagonal(const Diagonal& diagonal, const Subdiagonal& below,
                                                 int options = ComputeEigenvectors) {
    EigenvectorsType a = diagonal.asDiagonal();
    a.diagonal(-1) = below;
    return compute(a, options);
  }

  ComputationInfo info() const { return inner_.info(); }
  const RealVectorType& eigenvalues() const { return eigenvalues_; }
  const EigenvectorsType& eigenvectors() const { return m_eivec; }

  Square operatorSqrt() const {
    using std::sqrt;
    return function([](const inner& p) { return sqrt(p); },
                    [](const inner& p, const inner& q) { return 1 / (sqrt(p) + sqrt(q)); });
  }

  Square operatorInverseSqrt() const {
    using std::sqrt;
    return function([](const inner& p) { return 1 / sqrt(p); },
                    [](const inner& p, const inner& q) { return -1 / (p * sqrt(q) + q * sqrt(p)); });
  }

  Square operatorExp() const {
    using std::exp, std::expm1;
    return function([](const inner& p) { return exp(p); },
                    [](const inner& p, const inner& q) -> inner {
                      const inner high = p < q ? q : p, gap = (p < q ? p : q) - high;
                      return gap == 0 ? inner(exp((p + q) / 2)) : inner(exp(high) * expm1(gap) / gap);
                    });
  }

 protected:
  EigenvectorsType m_eivec;  // GeneralizedSelfAdjointEigenSolver knows it by this name.

 private:
  using inner = typename Scalar::value_type;
  using inner_matrix = Matrix<inner, Square::RowsAtCompileTime, Square::RowsAtCompileTime>;

  // Each entry of the change times a function of its two eigenvalues. Its value stays 0 even if that is infinite.
  template <class Weight> EigenvectorsType weighted_change(const Weight& weight) const {
    return EigenvectorsType::NullaryExpr(change_.rows(), change_.cols(), [&](Index i, Index j) -> Scalar {
      const inner factor = weight(inner_.eigenvalues()(i), inner_.eigenvalues()(j));
      return pleat::detail::taping::with_value<pleat::detail::opcode::multiply>(inner(0), change_(i, j), factor);
    });
  }

  // By Daleckii and Krein's formula, which holds where eigenvalues coincide too.
  template <class F, class DividedDifference> Square function(const F& f, const DividedDifference& slope) const {
    EigenvectorsType middle = weighted_change(slope);
    for (Index i = 0; i < middle.rows(); ++i) middle(i, i) += inner(f(inner_.eigenvalues()(i)));
    return basis_ * middle * basis_.transpose();
  }

  SelfAdjointEigenSolver<inner_matrix> inner_;
  EigenvectorsType basis_;   // The eigenvectors, as constants.
  EigenvectorsType change_;  // The matrix less its value, in that basis.
  RealVectorType eigenvalues_;
};

// Divide and conquer deflates, and so drops derivatives of any matrix. Jacobi's method stands in.
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
template <class MatrixType, int Options>
  requires pleat::detail::taping::eigen_scalar<typename MatrixType::Scalar>
class BDCSVD<MatrixType, Options> : public JacobiSVD<MatrixType, Options> {
  using Base = JacobiSVD<MatrixType, Options>;
#else
template <class MatrixType>
  requires pleat::detail::taping::eigen_scalar<typename MatrixType::Scalar>
class BDCSVD<MatrixType> : public JacobiSVD<MatrixType> {
  using Base = JacobiSVD<MatrixType>;
#endif

 public:
  using Base::Base;
  void setSwitchSize(int) {}
};

}  // namespace Eigen
