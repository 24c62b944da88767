// Takes over the symmetric eigenproblem. Its iteration stops as soon as the values have converged, which for a diagonal
// matrix is at once, and so loses derivatives.
#pragma once

#include <atomic>
#include <memory>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace Eigen {

// Declared here, so that only those who use it pay for parsing it.
template <class MatrixType> class SelfAdjointEigenSolver;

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
    vectors_were_read_.reset();
    basis_ = inner_.eigenvectors().template cast<Scalar>();
    change_ = basis_.transpose() * (a - values.template cast<Scalar>()) * basis_;
    eigenvalues_ = inner_.eigenvalues().template cast<Scalar>() + change_.diagonal();
    if ((options & ComputeEigenvectors) != 0) perturb_vectors(a);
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
  const EigenvectorsType& eigenvectors() const {
    if (vectors_were_read_) *vectors_were_read_ = true;
    return m_eivec;
  }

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

  void perturb_vectors(const EigenvectorsType& a) {
    namespace taping = pleat::detail::taping;
    const auto rounding = taping::rounding_level(a);
    const auto coincide = [&](const inner& p, const inner& q) {
      return taping::coincide(taping::primal(p), taping::primal(q), rounding);
    };
    EigenvectorsType turn =
        weighted_change([&](const inner& p, const inner& q) { return coincide(p, q) ? inner(0) : inner(1 / (q - p)); });
    turn.diagonal().setOnes();
    m_eivec = basis_ * turn;

    const auto& sorted = inner_.eigenvalues();
    for (Index j = 0; j < a.cols(); ++j)
      if ((j > 0 && coincide(sorted(j - 1), sorted(j))) || (j + 1 < a.cols() && coincide(sorted(j + 1), sorted(j))))
        refuse_repeated(j, taping::moving_entry(a));
  }

  void refuse_repeated(Index j, const Scalar& source) {
    namespace taping = pleat::detail::taping;
    static constexpr const char* why =
        "the eigenvectors of a repeated eigenvalue have no derivative; use only the other eigenvalues and their "
        "vectors, or operatorSqrt() or its kin, or a solver with EigenvaluesOnly";
    for (Index i = 0; i < m_eivec.rows(); ++i)
      m_eivec(i, j) = taping::no_derivative(taping::primal(m_eivec(i, j)), source, why);

    // In v * f(d) * v^T, an f(d) of 0 would keep every adjoint from the vectors, and so hide their refusal. Vectors are
    // computed by default, so only reading them counts against the eigenvalue.
    if constexpr (taping::recorded<Scalar>) {
      if (!vectors_were_read_) vectors_were_read_ = std::make_shared<std::atomic<bool>>(false);
      const auto pass_back = [read = vectors_were_read_](auto from, auto to) {
        if (*read) pleat::detail::fail("%s", why);
        to[0] = from[0];
      };
      eigenvalues_(j) = pleat::ad::array_rule(std::vector{eigenvalues_(j)}, {eigenvalues_(j).value()}, pass_back)[0];
    }
  }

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
  std::shared_ptr<std::atomic<bool>> vectors_were_read_;  // Null unless an eigenvalue repeats.
};

}  // namespace Eigen

#include "../../core/end.hpp"
