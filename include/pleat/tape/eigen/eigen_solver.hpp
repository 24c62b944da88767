// Takes over the eigenproblem of a general real matrix. Its iteration deflates, and so loses derivatives.
#pragma once

#include <Eigen/LU>

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace Eigen {

// Declared here, so that only those who use it pay for parsing it.
template <class MatrixType> class EigenSolver;

// Works in real numbers throughout: two conjugate eigenvectors are held as their real part and their imaginary part.
template <class Square>
  requires pleat::detail::taping::eigen_scalar<typename Square::Scalar>
class EigenSolver<Square> {
 public:
  using MatrixType = Square;
  using Scalar = typename Square::Scalar;
  using RealScalar = Scalar;
  using ComplexScalar = std::complex<Scalar>;
  using EigenvalueType = Matrix<ComplexScalar, Square::RowsAtCompileTime, 1>;
  using EigenvectorsType = Matrix<ComplexScalar, Square::RowsAtCompileTime, Square::RowsAtCompileTime>;

  EigenSolver() = default;
  explicit EigenSolver(Index) {}
  template <class Input> explicit EigenSolver(const EigenBase<Input>& a, bool with_vectors = true) {
    compute(a, with_vectors);
  }

  template <class Input> EigenSolver& compute(const EigenBase<Input>& a, bool with_vectors = true) {
    decompose(a.derived(), with_vectors);
    return *this;
  }

  ComputationInfo info() const { return inner_.info(); }
  Index getMaxIterations() { return inner_.getMaxIterations(); }
  EigenSolver& setMaxIterations(Index count) {
    inner_.setMaxIterations(count);
    return *this;
  }

  const EigenvalueType& eigenvalues() const { return eigenvalues_; }
  const Square& pseudoEigenvectors() const { return vectors_; }

  EigenvectorsType eigenvectors() const {
    return EigenvectorsType::NullaryExpr(vectors_.rows(), vectors_.cols(), [&](Index i, Index j) {
      const parts at = parts_of(j);
      return ComplexScalar(vectors_(i, at.real), at.sign * vectors_(i, at.imaginary));
    });
  }

  Square pseudoEigenvalueMatrix() const {
    Square blocks = Square::Zero(eigenvalues_.size(), eigenvalues_.size());
    for (Index j = 0; j < blocks.rows(); ++j) {
      blocks(j, j + parts_of(j).sign) = eigenvalues_(j).imag();
      blocks(j, j) = eigenvalues_(j).real();
    }
    return blocks;
  }

 private:
  using inner = typename Scalar::value_type;
  using real = pleat::detail::taping::primal_type<Scalar>;
  using matrix = Matrix<Scalar, Dynamic, Dynamic>;
  using inner_matrix = Matrix<inner, Dynamic, Dynamic>;

  // An eigenvector is column `real` of the basis, plus i times `sign` times column `imaginary`.
  struct parts {
    Index real, imaginary;
    int sign;
  };

  parts parts_of(Index j) const {
    const inner height = inner_.eigenvalues()(j).imag();
    return height > 0 ? parts{j, j + 1, 1} : height < 0 ? parts{j - 1, j, -1} : parts{j, j, 0};
  }

  void decompose(const matrix& a, bool with_vectors) {
    namespace taping = pleat::detail::taping;
    const Index size = a.rows();
    const inner_matrix values = taping::values_of(a);
    inner_.compute(values);
    eigenvalues_.resize(size);
    if (info() != Success) return;

    inner_matrix basis = inner_.pseudoEigenvectors();
    normalize(basis);
    const std::vector<bool> simple = simple_eigenvalues(taping::primals_of(basis), taping::rounding_level(a));
    const matrix constant_basis = basis.template cast<Scalar>();
    matrix change = matrix::Zero(size, size), turn = matrix::Identity(size, size);
    if (std::ranges::count(simple, true) > 0)
      change = matrix(inner_matrix(basis.inverse()).template cast<Scalar>()) *
               matrix(matrix(a - values.template cast<Scalar>()) * constant_basis);

    const auto refused = [source = taping::moving_entry(a)](const auto& x) {
      return taping::no_derivative(taping::primal(x), source,
                                   "EigenSolver has no derivative for a repeated eigenvalue or its vectors, nor for a "
                                   "matrix that is close to defective; for a symmetric one use SelfAdjointEigenSolver");
    };
    for (Index j = 0; j < size; ++j) {
      const std::complex<inner> value = inner_.eigenvalues()(j);
      const ComplexScalar shift = between_vectors(change, j, j);
      eigenvalues_(j) = simple[j] ? ComplexScalar(value.real() + shift.real(), value.imag() + shift.imag())
                                  : ComplexScalar(refused(value.real()), refused(value.imag()));
      if (with_vectors && simple[j] && parts_of(j).sign >= 0) add_turn(turn, change, j);
    }
    if (!with_vectors) return;

    matrix vectors = constant_basis * turn;
    normalize(vectors);
    for (Index j = 0; j < size; ++j)
      if (!simple[j]) vectors.col(j) = vectors.col(j).unaryExpr(refused);
    vectors_ = vectors;
  }

  // Rounding moves an eigenvalue in proportion to the length of its left eigenvector.
  std::vector<bool> simple_eigenvalues(const Matrix<real, Dynamic, Dynamic>& basis, real rounding) const {
    namespace taping = pleat::detail::taping;
    const Matrix<real, Dynamic, Dynamic> left = basis.inverse();
    const Matrix<real, Dynamic, 1> lengths = left.rowwise().norm();
    const auto value = [&](Index j) {
      return std::complex(taping::primal(inner_.eigenvalues()(j).real()),
                          taping::primal(inner_.eigenvalues()(j).imag()));
    };
    const auto length = [&](Index j) { return std::max(lengths(parts_of(j).real), lengths(parts_of(j).imaginary)); };

    std::vector<bool> simple(basis.cols(), lengths.sum() * taping::least_divisor<real>() < 1);
    for (Index j = 0; j < basis.cols(); ++j)
      for (Index i = 0; i < basis.cols(); ++i)
        if (i != j && taping::coincide(value(j), value(i), rounding * std::min(length(i), length(j))))
          simple[j] = false;
    return simple;
  }

  // Left eigenvector i times a matrix times eigenvector j, given that matrix in the real basis.
  ComplexScalar between_vectors(const matrix& m, Index i, Index j) const {
    const parts row = parts_of(i), column = parts_of(j);
    const real share = row.sign == 0 ? 1 : 0.5;
    return {share * (m(row.real, column.real) + row.sign * column.sign * m(row.imaginary, column.imaginary)),
            share * (column.sign * m(row.real, column.imaginary) - row.sign * m(row.imaginary, column.real))};
  }

  // Eigenvector j gains each other one, in proportion to the change between them over the gap of their eigenvalues.
  void add_turn(matrix& turn, const matrix& change, Index j) const {
    const parts to = parts_of(j);
    for (Index i = 0; i < turn.rows(); ++i) {
      if (i == j) continue;
      const std::complex<inner> gap = inner_.eigenvalues()(j) - inner_.eigenvalues()(i);
      const ComplexScalar gain = between_vectors(change, i, j) / ComplexScalar(gap.real(), gap.imag());
      const parts from = parts_of(i);
      turn(from.real, to.real) += gain.real();
      turn(from.imaginary, to.real) -= from.sign * gain.imag();
      if (to.sign == 0) continue;
      turn(from.real, to.imaginary) += gain.imag();
      turn(from.imaginary, to.imaginary) += from.sign * gain.real();
    }
  }

  // To length 1, with the greatest entry real and positive. Eigen's own phase depends on the path of its iteration.
  template <class Number> void normalize(Matrix<Number, Dynamic, Dynamic>& vectors) const {
    using std::sqrt;
    for (Index j = 0; j < vectors.cols(); ++j) {
      const parts at = parts_of(j);
      if (at.sign < 0) continue;
      const Matrix<Number, Dynamic, 1> x = vectors.col(j), y = vectors.col(at.imaginary) * real(at.sign),
                                       squares = x.cwiseAbs2() + y.cwiseAbs2();
      Index top = 0;
      squares.maxCoeff(&top);
      const Number scale = sqrt(squares(top)) * sqrt(squares.sum()), c = x(top) / scale, s = y(top) / scale;
      vectors.col(j) = c * x + s * y;
      if (at.sign > 0) vectors.col(at.imaginary) = c * y - s * x;
    }
  }

  EigenSolver<inner_matrix> inner_;
  EigenvalueType eigenvalues_;
  Square vectors_;
};

}  // namespace Eigen

#include "../../core/end.hpp"
