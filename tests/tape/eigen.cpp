// Tests of Eigen's matrices of var. Each decomposition is slow to compile, so only the common ones are here by default.
#include "matrices.hpp"

#if defined(PLEAT_TEST_ALL_OF_EIGEN)
#include <Eigen/Sparse>
#endif

namespace {

using formula = real (*)(const matrix& a, const vector& b, const MatrixXd& plain);

// At a size for statements and one for bulk records; with a full matrix, and a diagonal one whose zeros are active.
void check_formula(const char* text, formula f) {
  for (const Index n : {3, 19}) {
    for (const bool diagonal : {false, true}) {
      const MatrixXd spread = noise(n, n), slant = noise(n, n), turn = slant + slant.transpose();
      MatrixXd a = diagonal ? MatrixXd::Zero(n, n) : MatrixXd(spread * spread.transpose());
      for (Index i = 0; i < n; ++i) a(i, i) += static_cast<double>(2 + i);
      VectorXd b = noise(n, 1);
      b(0) = 0;
      const VectorXd push = noise(n, 1);
      const auto check =
          ad::check_gradient([&](const auto& x) { return f(a + x[0] * turn, b + push * x[1], a); }, {0, 0});
      CAPTURE(text, n, diagonal, check.index, check.recorded, check.estimated);
      CHECK(check);
      CHECK(check.recorded != 0);
    }
  }
}

#define FORMULA(...)                                                         \
  #__VA_ARGS__,                                                              \
      []([[maybe_unused]] const matrix& a, [[maybe_unused]] const vector& b, \
         [[maybe_unused]] const MatrixXd& plain) -> real { return __VA_ARGS__; }

TEST_CASE("a product has its plain value") {
  const ad::tape<double> tape;
  for (const Index n : {0, 2, 17}) {
    const MatrixXd a = noise(n + 1, n), b = noise(n, n + 2), c = noise(n + 1, n + 2);
    matrix result = c;
    result.noalias() -= matrix(a) * b;
    CHECK((result.cast<double>() - (c - a * b)).norm() < 1e-12);
  }
  CHECK(tape.records() == 0);
}

real accumulated(const matrix& a, const MatrixXd& plain) {
  matrix c = a;
  c.noalias() -= a.transpose() * a;
  c.noalias() += plain * a;
  c *= a;
  return digest(c);
}

TEST_CASE("products, also mixed with double") {
  check_formula(FORMULA(accumulated(a, plain)));
  check_formula(FORMULA(digest(a * b) + digest(plain * b) + b.dot(plain.col(0))));
  check_formula(FORMULA(digest(a.triangularView<Eigen::Upper>() * plain)));
  check_formula(FORMULA(digest(plain * (b(0) * b(1) + 1) + 2 * a) + (b.array().exp() / (b.array() + 3)).sum()));
}

TEST_CASE("solves") {
  check_formula(FORMULA(digest(a.llt().solve(b))));
  check_formula(FORMULA(digest(a.ldlt().solve(b))));
  check_formula(FORMULA(digest(a.partialPivLu().solve(b))));
  check_formula(FORMULA(digest(ad::solve(a, b)) + digest(ad::solve(a, plain))));
  check_formula(FORMULA(digest(a.triangularView<Eigen::Upper>().solve<Eigen::OnTheRight>(matrix(a + plain)))));
  check_formula(FORMULA(digest(plain.triangularView<Eigen::UnitLower>().solve(b))));
  check_throws([] { ad::solve(matrix(3, 3), vector(2)); }, "not 3 x 3 and 2 x 1");
}

TEST_CASE("A8: a solve drops the derivative of an active entry whose value is 0") {
  ad::tape<double> tape;
  matrix a(2, 2);
  a << 4, 2, 2, 5;
  vector b(2);
  b << tape.input(0), tape.input(8);
  CHECK(b(0) == 0);
  for (const vector& x : {vector(a.llt().solve(b)), vector(a.ldlt().solve(b)), vector(a.partialPivLu().solve(b))}) {
    check_close({x(0).value(), x(1).value()}, {-1, 2});
    check_close(gradient_of(tape, x(0) + x(1), b(0), b(1)), {0.1875, 0.125});
  }
}

TEST_CASE("a reflection keeps the derivative of a tail of zeros") {
  ad::tape<double> tape;
  vector v = ad::inputs(tape, VectorXd::Unit(3, 0) * 2);
  const real zero = v(2);
  real tau, beta;
  v.tail(3).makeHouseholderInPlace(tau, beta);
  CHECK((tau == 2 && beta == -2));
  CHECK(gradient_of(tape, v(2), zero) == numbers{0.25});
}

TEST_CASE("a large product or solve is one record, made again without allocating") {
  constexpr Index n = 24;
  ad::tape<double> tape;
  const MatrixXd values = noise(n, n) + MatrixXd::Identity(n, n) * n;
  matrix a = ad::inputs(tape, values), c(n, n);
  const auto added_records = [&](const auto& work) {
    const std::size_t records = tape.records(), bytes = tape.bytes();
    work();
    // Two matrices of values, and no list of slots where those are consecutive.
    CHECK(tape.bytes() - bytes < 19 * n * n);
    return tape.records() - records;
  };
  CHECK(added_records([&] { c.noalias() = a * a; }) == n * n);
  CHECK(added_records([&] { c = ad::solve(a, c); }) == n * n);
  CHECK(added_records([&] { a.triangularView<Eigen::Lower>().solveInPlace(c); }) == n * n);
  tape.backward(c(3, 4));

  tape.clear();
  const long before = allocations();
  ad::inputs(tape, values, a);
  c.noalias() = a * a;
  tape.backward(c(3, 4));
  CHECK(allocations() == before);
  const MatrixXd slopes = ad::grads(tape, a);
  CHECK((slopes(3, 0) == values(0, 4) && slopes(0, 4) == values(3, 0) && slopes(0, 0) == 0));

  numbers rows(3);
  ad::jacobian(tape, std::vector{c(3, 4), c(3, 5), c(2, 4)}, std::vector{a(3, 0)}, rows);
  CHECK(rows == numbers{values(0, 4), values(0, 5), 0});
}

TEST_CASE("a zero adjoint contributes zero against an infinite entry of a product") {
  ad::tape<double> tape;
  MatrixXd plain = MatrixXd::Ones(20, 20);
  plain(1, 1) = std::numeric_limits<double>::infinity();
  const vector x = ad::inputs(tape, VectorXd::Ones(20)), y = plain * x;
  tape.backward(y(0));
  CHECK(ad::grads(tape, x) == VectorXd::Ones(20));
}

TEST_CASE("a bulk record drops no derivative between tapes") {
  ad::tape<double> older, newer;
  const matrix a = ad::inputs(older, MatrixXd::Ones(8, 8)), b = ad::inputs(newer, MatrixXd::Ones(8, 8));
  const matrix square = a * a, mixed = a * b;
  CHECK(gradient_of(older, square(0), a(0), a(1)) == numbers{2, 1});
  CHECK(gradient_of(newer, mixed(0), b(1)) == numbers{1});
  newer.clear();
  check_throws([&] { older.backward(matrix(a * mixed)(0)); }, "computed on another tape");
  check_throws([&] { older.backward(matrix(b * mixed)(0)); }, "computed on another tape");
  CHECK(gradient_of(older, matrix(a * b)(0), a(0)) == numbers{1});
}

TEST_CASE("a bulk record that does not fit leaves the tape as it was") {
  ad::tape<double> tape(500);
  const matrix a = ad::inputs(tape, noise(20, 20));
  const std::size_t bytes = tape.bytes();
  check_throws([&] { return matrix(a * a); }, "the tape is full");
  CHECK(tape.bytes() == bytes);
  CHECK(gradient_of(tape, 2 * a(5), a(5)) == numbers{2});
}

#if defined(PLEAT_TEST_ALL_OF_EIGEN)

TEST_CASE("the other decompositions") {
  check_formula(FORMULA(digest(a.householderQr().solve(b))));
  check_formula(FORMULA(digest(a.colPivHouseholderQr().solve(b))));
  check_formula(FORMULA(digest(a.fullPivLu().solve(b))));
  check_formula(FORMULA(digest(a.inverse()) + log(a.determinant())));
  check_formula(FORMULA(digest(plain.llt().solve(b)) + digest(plain.partialPivLu().solve(a))));
  check_formula(FORMULA(digest(a.bdcSvd().singularValues())));
}

real spectrum(const matrix& a, const MatrixXd& plain) {
  const Eigen::SelfAdjointEigenSolver<matrix> of_a(a), repeated(a - plain + MatrixXd::Identity(a.rows(), a.cols()));
  const Eigen::GeneralizedSelfAdjointEigenSolver<matrix> general(a * a,
                                                                 a + plain.diagonal().asDiagonal().toDenseMatrix());
  const matrix& v = of_a.eigenvectors();
  return digest(of_a.eigenvalues()) + digest(v * plain.diagonal().asDiagonal() * v.transpose()) +
         digest(of_a.operatorSqrt()) + digest(repeated.operatorInverseSqrt() + repeated.operatorExp()) +
         digest(general.eigenvalues());
}
TEST_CASE("symmetric eigenproblems") { check_formula(FORMULA(spectrum(a, plain))); }

real of_fixed_size(const matrix& a, const vector& b, const MatrixXd& plain) {
  const Eigen::Matrix<real, 3, 3, Eigen::RowMajor> m = a.topLeftCorner<3, 3>();
  const Eigen::Matrix<real, 3, 1> v = b.head<3>();
  const Eigen::Quaternion<real> q(Eigen::AngleAxis<real>(v(1) + 1, v.normalized()));
  return digest(m.inverse() * (q * v) + plain.topLeftCorner<3, 3>() * v.cross(m.col(1)) + m.llt().solve(v));
}
TEST_CASE("fixed sizes and geometry") { check_formula(FORMULA(of_fixed_size(a, b, plain))); }

real sparse_solve(const matrix& a, const vector& b) {
  Eigen::SparseMatrix<real> sparse(a.rows(), a.cols());
  for (Index column = 0; column < a.cols(); ++column)
    for (Index row = 0; row < a.rows(); ++row) sparse.insert(row, column) = a(row, column);
  sparse.makeCompressed();
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<real>, Eigen::Lower, Eigen::NaturalOrdering<int>> ldlt(sparse);
  const Eigen::SparseLU<Eigen::SparseMatrix<real>> lu(sparse);
  return digest(ldlt.solve(b)) + 2 * digest(lu.solve(b)) +
         digest(sparse.triangularView<Eigen::Upper>().solve(vector(b.reverse())));
}
TEST_CASE("a sparse solve") { check_formula(FORMULA(sparse_solve(a, b))); }

TEST_CASE("a Hessian through a solve and an eigenvalue") {
  const auto f = []<class V>(const std::vector<V>& x) -> V {
    Eigen::Matrix<V, Dynamic, Dynamic> a(2, 2);
    a << x[0], 0, 0, 1;
    Eigen::Matrix<V, Dynamic, 1> b(2);
    b << x[1], 1;
    return (MatrixXd::Ones(2, 2) * a.llt().solve(b))(0);
  };
  check_close(ad::hessian(f, {4, 0})[0], {0, -1. / 16});

  const auto greatest = []<class V>(const std::vector<V>& x) -> V {
    Eigen::Matrix<V, 2, 2> a;
    a << 3, x[0], x[0], 1;
    return Eigen::SelfAdjointEigenSolver<Eigen::Matrix<V, 2, 2>>(a).eigenvalues()(1);
  };
  check_close(ad::hessian(greatest, {0})[0], {1});
}

#endif

}  // namespace
