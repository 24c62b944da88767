// Tests of the eigensolvers, and of the reductions that lead up to them.
#include "patterns.hpp"

namespace {

using solver = Eigen::EigenSolver<matrix>;
using symmetric_solver = Eigen::SelfAdjointEigenSolver<matrix>;

// Blind to the order of the eigenvalues, but not to the phase of the vectors.
template <class T> T spectrum(const matrix_of<T>& a) {
  const Eigen::EigenSolver<matrix_of<T>> of_a(a);
  const auto vectors = of_a.eigenvectors();
  T total = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    const std::complex<T> value = of_a.eigenvalues()(j);
    total += sin(value.real() + value.imag() / 3) *
             (1 + digest_of<T>(vectors.col(j).real()) + 2 * digest_of<T>(vectors.col(j).imag()));
  }
  return total;
}

TEST_CASE("a general eigenproblem") {
  check_right(distinct, spectrum);
  check_right(distinct + names{"one apart"}, [](const matrix& a) { return a.eigenvalues().real().maxCoeff(); });
  check_curvature(distinct, [](const auto& a) { return spectrum(a); });

  for (const std::string& name : distinct) {
    CAPTURE(name);
    ad::tape<double> tape;
    const matrix a = ad::inputs(tape, pattern(name));
    const solver of_a(a);
    const matrix& p = of_a.pseudoEigenvectors();
    const real residual = digest(a * p - p * of_a.pseudoEigenvalueMatrix());
    tape.backward(residual);
    check_close({residual.value(), ad::grads(tape, a).norm(), of_a.eigenvectors().norm().value()}, {0, 0, 2});
  }
}

TEST_CASE("a repeated eigenvalue of a general matrix is refused") {
  check_refused(repeated + names{"defective", "nilpotent", "rank two"}, "repeated eigenvalue", spectrum);
  check_refused({"defective"}, "close to defective", [](const matrix& a) {
    const MatrixXd turn = pattern("reflection");
    return matrix(turn * a * turn).eigenvalues().real().minCoeff();
  });
}

TEST_CASE("complex eigenvectors can be inverted") {
  check_right(distinct, [](const matrix& a) {
    const solver of_a(a);
    const solver::EigenvectorsType v = of_a.eigenvectors(), scaled = v * of_a.eigenvalues().asDiagonal();
    return digest(solver::EigenvectorsType(scaled * v.inverse()).real());
  });
}

real symmetric_vectors(const matrix& a) { return digest(symmetric_solver(a).eigenvectors().cwiseAbs2()); }

TEST_CASE("a symmetric eigenproblem, where only the vectors of a repeated eigenvalue are refused") {
  check_right(distinct, symmetric_vectors);
  check_refused(repeated, "repeated eigenvalue", symmetric_vectors);
  check_refused({"identity"}, "repeated eigenvalue", [](const matrix& a) {
    const symmetric_solver of_a(a);
    const vector logarithms = of_a.eigenvalues().array().log();
    return digest(of_a.eigenvectors() * logarithms.asDiagonal() * of_a.eigenvectors().transpose());
  });
  check_right({"one apart"},
              [](const matrix& a) { return digest(symmetric_solver(a).eigenvectors().col(3).cwiseAbs2()); });
  check_right(distinct + repeated, [](const matrix& a) -> real {
    const symmetric_solver of_a(a);
    return of_a.eigenvalues().squaredNorm() + digest(of_a.operatorExp()) / 100;
  });
  check_right(distinct, [](const matrix& a) {
    const Eigen::GeneralizedSelfAdjointEigenSolver<matrix> general(a, a.transpose() * a);
    return digest(general.eigenvectors().cwiseAbs2());
  });
}

real hessenberg(const matrix& a) {
  const Eigen::HessenbergDecomposition<matrix> of_a(a);
  return digest(matrix(of_a.matrixH()).cwiseAbs2()) + digest(matrix(of_a.matrixQ()).cwiseAbs2());
}

real tridiagonal(const matrix& a) {
  const Eigen::Tridiagonalization<matrix> of_a(a);
  return digest(matrix(of_a.matrixT()).cwiseAbs2()) + digest(matrix(of_a.matrixQ()).cwiseAbs2());
}

TEST_CASE("Hessenberg and tridiagonal forms are refused where the matrix falls into blocks") {
  for (const matrix_function f : {hessenberg, tridiagonal}) {
    check_right({"full", "lower", "banded", "full spiral"}, f);
    check_refused({"diagonal", "upper", "sparse", "spiral", "identity"}, "a column of zeros", f);
    check_refused({"reflection"}, "zeros but for rounding", f);
  }
}

}  // namespace
