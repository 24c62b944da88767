// Tests of the decompositions that take a fixed number of steps: LU, Cholesky and QR.
#include <catch2/catch_template_test_macros.hpp>

#include "patterns.hpp"

namespace {

const names regular = distinct + repeated + names{"defective"};

template <class Decomposition> real solution(const matrix& a) { return digest(Decomposition(a).solve(right_sides(a))); }

// Under a threshold that holds the rank while differences are taken.
template <class Decomposition> real solution_at_rank(const matrix& a) {
  Decomposition of_a;
  of_a.setThreshold(1e-2);
  return digest(of_a.compute(a).solve(right_sides(a)));
}

TEST_CASE("LU") {
  check_right(regular, solution<Eigen::PartialPivLU<matrix>>);
  check_right(regular + names{"wide", "wide diagonal"}, solution<Eigen::FullPivLU<matrix>>);
  check_right(singular, solution_at_rank<Eigen::FullPivLU<matrix>>);
  check_right(regular, [](const matrix& a) { return digest(a.inverse()); });
}

TEST_CASE("a singular matrix has a determinant, but no LU with partial pivoting") {
  check_right(regular + singular, [](const matrix& a) { return a.determinant(); });
  check_curvature(singular, [](const auto& a) { return a.determinant(); });
  check_refused(singular, "the matrix is singular in column",
                [](const matrix& a) { return a.partialPivLu().determinant(); });
}

TEST_CASE("a decomposition's determinant loses derivatives at a singular matrix") {
  const names all = singular + names{"full", "zero", "rounded rank two", "rounded rank three"};
  const auto by_lu = [](const auto& a) { return a.fullPivLu().determinant(); };
  check_right(all, by_lu);
  check_curvature(all, by_lu);
  const auto of_entries = []<class T>(const std::vector<T>& x) {
    Eigen::FullPivLU<Eigen::Matrix<T, 2, 2>> lu;
    return lu.setThreshold(Eigen::Default).compute(Eigen::Matrix<T, 2, 2>(x.data())).determinant();
  };
  CHECK(ad::hessian(of_entries, {0, 0, 0, 0})[1] == numbers{0, 0, -1, 0});
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
  check_right(all, [](const matrix& a) { return a.colPivHouseholderQr().determinant(); });
  check_right(all, [](const matrix& a) { return a.fullPivHouseholderQr().determinant(); });
  check_right(all, [](const matrix& a) { return a.completeOrthogonalDecomposition().determinant(); });
#endif
}

TEST_CASE("a decomposition with pivoting keeps the rest of Eigen's interface") {
  const matrix a = pattern("nilpotent").cast<real>(), b = pattern("full").cast<real>();
  const Eigen::FullPivLU<matrix> lu(a);
  CHECK(((a * matrix(lu.kernel())).norm() == 0 && lu.image(a).cols() == 3 && lu.reconstructedMatrix() == a));
  CHECK(matrix(b.fullPivLu().inverse() * b).isIdentity());
  CHECK(matrix(b.completeOrthogonalDecomposition().pseudoInverse() * b).isIdentity());
  matrix for_lu = b, for_qr = b;
  CHECK(matrix(Eigen::FullPivLU<Eigen::Ref<matrix>>(for_lu).solve(b)).isIdentity());
  CHECK(matrix(Eigen::ColPivHouseholderQR<Eigen::Ref<matrix>>(for_qr).solve(b)).isIdentity());
  CHECK((for_lu != b && for_qr != b));
}

template <class Cholesky> real updated(const matrix& a) {
  Cholesky of_a(a.transpose() * a);
  const vector v = a.col(1);
  of_a.rankUpdate(v, 2).rankUpdate(v, -0.5);
  const matrix expected = a.transpose() * a + 1.5 * v * v.transpose();
  CHECK((of_a.reconstructedMatrix() - expected).norm() < 1e-12);
  return digest(of_a.solve(right_sides(a)));
}

TEST_CASE("Cholesky, with updates") {
  check_right(regular, updated<Eigen::LLT<matrix>>);
  check_right(regular, updated<Eigen::LLT<matrix, Eigen::Upper>>);
  check_right(regular, updated<Eigen::LDLT<matrix>>);
  CHECK(Eigen::LLT<matrix>(matrix::Identity(2, 2)).rankUpdate(vector::Ones(2), -1).info() == Eigen::NumericalIssue);
}

template <class Qr> real squared_factors(const matrix& a) {
  const Qr of_a(a);
  const matrix q = of_a.householderQ(), r = of_a.matrixQR().template triangularView<Eigen::Upper>();
  return digest(q.leftCols(std::min(a.rows(), a.cols())).cwiseAbs2()) + digest(r.cwiseAbs2());
}

TEST_CASE("QR") {
  const names tall = {"tall", "tall diagonal", "tall identity"};
  check_right(regular + oblong + oblong_repeated, solution<Eigen::HouseholderQR<matrix>>);
  check_right(regular + oblong + tall, solution<Eigen::ColPivHouseholderQR<matrix>>);
  check_right(regular + oblong + tall, solution<Eigen::FullPivHouseholderQR<matrix>>);
  check_right(regular + oblong + oblong_repeated, solution<Eigen::CompleteOrthogonalDecomposition<matrix>>);
  check_right(singular, solution_at_rank<Eigen::FullPivHouseholderQR<matrix>>);
  check_right(singular, solution_at_rank<Eigen::CompleteOrthogonalDecomposition<matrix>>);
  check_right(regular + oblong, squared_factors<Eigen::HouseholderQR<matrix>>);
  check_right(distinct + oblong, squared_factors<Eigen::ColPivHouseholderQR<matrix>>);
  check_refused(singular, "a column of zeros", squared_factors<Eigen::HouseholderQR<matrix>>);
}

TEST_CASE("a column that rounding leaves tiny gives a QR huge derivatives") {
  check_refused({"rounded rank two"}, "zeros but for rounding", squared_factors<Eigen::HouseholderQR<matrix>>);
  check_refused({"rounded rank two"}, "zeros but for rounding", squared_factors<Eigen::ColPivHouseholderQR<matrix>>);
  check_right({"rounded rank two"}, solution_at_rank<Eigen::CompleteOrthogonalDecomposition<matrix>>);
  check_right({"rounded rank three"}, squared_factors<Eigen::HouseholderQR<matrix>>);
  check_right({"full"}, [](const matrix& a) {  // A column that is only small is no such thing.
    const Eigen::Vector4d scales(1e20, 1e-20, 1, 1e-40);
    return digest(matrix(matrix(a * scales.asDiagonal()).householderQr().householderQ()));
  });

  // In the second block of columns.
  MatrixXd large = noise(60, 56) + 9 * MatrixXd::Identity(60, 56);
  large.col(52) = large.col(1) / 3 - large.col(7);
  ad::tape<double> tape;
  const Eigen::HouseholderQR<matrix> qr(ad::inputs(tape, large));
  tape.backward(qr.hCoeffs()(51));
  check_throws([&] { tape.backward(qr.hCoeffs()(52)); }, "zeros but for rounding");
}

TEMPLATE_TEST_CASE("the QR of a plain matrix solves for vars", "", Eigen::HouseholderQR<MatrixXd>,
                   Eigen::ColPivHouseholderQR<MatrixXd>, Eigen::FullPivHouseholderQR<MatrixXd>,
                   Eigen::CompleteOrthogonalDecomposition<MatrixXd>) {
  const bool finds_rank = !std::same_as<TestType, Eigen::HouseholderQR<MatrixXd>>;
  for (const std::string& name : regular + oblong + (finds_rank ? singular : names{})) {
    CAPTURE(name);
    const TestType qr(pattern(name));
    const MatrixXd b = MatrixXd::Identity(qr.rows(), qr.rows()), c = MatrixXd::Identity(qr.cols(), qr.cols());
    const MatrixXd inverse = qr.solve(b), transposed_inverse = qr.transpose().solve(c);
    ad::tape<double> tape;
    const vector u = ad::inputs(tape, b.col(0)), v = ad::inputs(tape, c.col(0));
    const vector x = qr.solve(u), y = qr.transpose().solve(v);
    tape.backward(x(1) + y(1) + qr.solve(2 * u).sum());
    check_close({(x.cast<double>() - inverse.col(0)).norm(), (y.cast<double>() - transposed_inverse.col(0)).norm(),
                 (ad::grads(tape, u).transpose() - inverse.row(1) - 2 * inverse.colwise().sum()).norm(),
                 (ad::grads(tape, v).transpose() - transposed_inverse.row(1)).norm()},
                {0, 0, 0, 0});
  }
}

}  // namespace
