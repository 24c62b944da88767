// Takes over the singular value decompositions. Their iterations stop as soon as the values have converged, which for a
// diagonal matrix is at once, and so lose derivatives.
#pragma once

#include "perturbation.hpp"
#include "solve.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

inline constexpr const char* no_singular_vector_derivative =
    "the singular vectors of a repeated singular value, or of a singular value of 0, have no derivative; use only the "
    "other vectors, or solve(), or ask for the singular values alone";

// The left singular vectors of a matrix whose value is u * s * v^T. The right ones are those of its transpose.
template <class Number> struct left_singular_vectors {
  using matrix = plain_matrix<Number>;

  const matrix &u, &s, &v;  // As constants.
  const matrix& change;     // The matrix less its value.
  primal_type<Number> rounding;

  // The vectors turn among themselves, and those of a tall matrix also out of their span.
  matrix perturbed() const {
    const Index count = s.size();
    const matrix pushed = change * matrix(v.leftCols(count)), inside = matrix(u.transpose()) * pushed;
    matrix turn = matrix::Identity(u.cols(), u.cols());
    for (Index j = 0; j < u.cols(); ++j) {
      if (!is_unique(j)) continue;
      for (Index i = 0; i < count; ++i) {
        if (j >= count)
          turn(i, j) = -inside(j, i) / s(i);
        else if (i != j)
          turn(i, j) =
              ((inside(i, j) + inside(j, i)) / (s(j) - s(i)) + (inside(i, j) - inside(j, i)) / (s(j) + s(i))) / 2;
      }
    }
    matrix result = u * turn;

    if (u.rows() > count) {
      const matrix outside = pushed - matrix(u.leftCols(count)) * matrix(inside.topRows(count));
      for (Index j = 0; j < count; ++j)
        if (is_unique(j)) result.col(j) += outside.col(j) / s(j);
    }
    return result;
  }

  // The columns past the last singular value count as one, since only their span is determined.
  bool is_unique(Index j) const {
    const Index count = s.size();
    const auto is_near = [&](Index i) { return coincide(j < count ? primal(s(j)) : 0, primal(s(i)), rounding); };
    if (j >= count) return count == 0 || !is_near(count - 1);
    if (u.rows() > count && primal(s(j)) <= rounding) return false;
    return !(j > 0 && is_near(j - 1)) && !(j + 1 < count && is_near(j + 1));
  }
};

template <class Derived, class Rectangle> class perturbed_svd : public Eigen::SVDBase<Derived> {
  using Base = Eigen::SVDBase<Derived>;
  using number = typename Rectangle::Scalar;
  using matrix = plain_matrix<number>;

 public:
  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the derived classes inherit them, with their access.
  perturbed_svd() = default;
  perturbed_svd(Index rows, Index columns, unsigned options = options_in_type()) {
    this->allocate(rows, columns, options);
  }
  // NOLINTEND(bugprone-crtp-constructor-accessibility)
  template <class Input>
  explicit perturbed_svd(const Eigen::EigenBase<Input>& a, unsigned options = options_in_type()) {
    decompose(a.derived(), options);
  }

  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a) {
    return compute(a, this->m_computationOptions);
  }
  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a, unsigned options) {
    decompose(a.derived(), options);
    return this->derived();
  }

  // Unlike the singular vectors, the solution has a derivative where singular values repeat. So it is found in other
  // bases of the range and the row space, which follow the matrix to every order while its rank stays the same.
  template <class Rhs>
  Eigen::Matrix<number, Rectangle::ColsAtCompileTime, Rhs::ColsAtCompileTime> solve(
      const Eigen::MatrixBase<Rhs>& b) const {
    this->template _check_solve_assertion<false>(b);
    const matrix& right_side = b.template cast<number>();
    const Index rank = this->rank();
    if (rank < s_.size() && s_(rank) > rounding_) {  // What a threshold has cut off is part of the matrix.
      matrix x;
      this->_solve_impl(right_side, x);
      return x;
    }

    const auto fixed = [](const auto& m) -> matrix { return primals_of(m).template cast<number>(); };
    const matrix u = fixed(matrix(u_.leftCols(rank))), v = fixed(matrix(v_.leftCols(rank))), change = a_ - fixed(a_);
    matrix range = matrix(change * v).transpose(), row_space = matrix(change.transpose()) * u;
    for (Index j = 0; j < rank; ++j) {
      range.row(j) = u.col(j).transpose() + range.row(j) / primal(s_(j));
      row_space.col(j) = v.col(j) + row_space.col(j) / primal(s_(j));
    }
    return matrix(row_space * ad::solve(matrix(range * matrix(a_ * row_space)), matrix(range * right_side)));
  }

 private:
  static constexpr unsigned options_in_type() {
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
    return Eigen::internal::traits<Derived>::Options;
#else
    return 0;
#endif
  }

  void decompose(const matrix& a, unsigned options) {
    this->allocate(a.rows(), a.cols(), options);
    const auto values = values_of(a);
    const Eigen::JacobiSVD<plain_matrix<typename number::value_type>> inner(
        values, (this->m_computeFullU ? Eigen::ComputeFullU : Eigen::ComputeThinU) |
                    (this->m_computeFullV ? Eigen::ComputeFullV : Eigen::ComputeThinV));
    this->m_isInitialized = true;
    this->m_info = inner.info();
    this->m_nonzeroSingularValues = 0;
    if (inner.info() != Eigen::Success) return;

    this->m_nonzeroSingularValues = inner.nonzeroSingularValues();
    a_ = a;
    u_ = inner.matrixU().template cast<number>();
    s_ = inner.singularValues().template cast<number>();
    v_ = inner.matrixV().template cast<number>();
    rounding_ = rounding_level(a);

    const matrix change = a - values.template cast<number>(), pushed = change * matrix(v_.leftCols(s_.size()));
    for (Index j = 0; j < s_.size(); ++j) this->m_singularValues(j) = s_(j) + u_.col(j).dot(pushed.col(j));
    if (this->computeU()) this->m_matrixU = vectors({u_, s_, v_, change, rounding_});
    if (this->computeV()) this->m_matrixV = vectors({v_, s_, u_, matrix(change.transpose()), rounding_});
  }

  matrix vectors(const left_singular_vectors<number>& side) {
    matrix result = side.perturbed();
    const number source = moving_entry(a_);
    const auto refuse = [&](number& x) { x = no_derivative(primal(x), source, no_singular_vector_derivative); };
    for (Index j = 0; j < result.cols(); ++j) {
      if (side.is_unique(j)) continue;
      for (Index i = 0; i < result.rows(); ++i) refuse(result(i, j));
      // In u * f(s) * v^T, an f(s) of 0 would keep every adjoint from the vectors, and so hide their refusal.
      if (j < s_.size()) refuse(this->m_singularValues(j));
    }
    return result;
  }

  matrix a_, u_, s_, v_;  // The factors are constants.
  primal_type<number> rounding_ = 0;
};

}  // namespace pleat::detail::taping

namespace Eigen {

template <class MatrixType, int Options>
  requires pleat::detail::taping::eigen_scalar<typename MatrixType::Scalar>
class JacobiSVD<MatrixType, Options>
    : public pleat::detail::taping::perturbed_svd<JacobiSVD<MatrixType, Options>, MatrixType> {
 public:
  using pleat::detail::taping::perturbed_svd<JacobiSVD, MatrixType>::perturbed_svd;
};

// The rule does not depend on the method, so Jacobi's stands in for divide and conquer.
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
template <class MatrixType, int Options>
  requires pleat::detail::taping::real_or_complex_scalar<typename MatrixType::Scalar>
class BDCSVD<MatrixType, Options> : public JacobiSVD<MatrixType, Options> {
  using Base = JacobiSVD<MatrixType, Options>;
#else
template <class MatrixType>
  requires pleat::detail::taping::real_or_complex_scalar<typename MatrixType::Scalar>
class BDCSVD<MatrixType> : public JacobiSVD<MatrixType> {
  using Base = JacobiSVD<MatrixType>;
#endif

 public:
  using Base::Base;
  void setSwitchSize(int) {}
};

}  // namespace Eigen

#include "../../core/end.hpp"
