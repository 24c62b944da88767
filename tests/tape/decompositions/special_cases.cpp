// Tests of the places where Eigen treats a zero as a special case, outside its decompositions' main work.
#include "patterns.hpp"
// After Eigen/Dense, which it needs.
#include <Eigen/Sparse>

namespace {

template <class T> using vector3 = Eigen::Matrix<T, 3, 1>;
using complex_matrix = matrix_of<std::complex<real>>;
using sparse = Eigen::SparseMatrix<real>;

const names with_zeros = {"diagonal", "sparse", "identity"};

template <class F> void check_at(const numbers& x, const F& f) {
  const auto check = ad::check_gradient(f, x);
  CAPTURE(x, check.index, check.recorded, check.estimated);
  CHECK(check);
}

TEST_CASE("makeHouseholder drops the derivatives of a tail of zeros") {
  const auto reflection = []<class Derived>(const Eigen::MatrixBase<Derived>& v) {
    Eigen::Matrix<real, 1, 1> essential;
    real tau, beta;
    v.makeHouseholder(essential, tau, beta);
    return std::array{essential(0), tau, beta};
  };
  ad::tape<double> tape;
  const real head = tape.input(2), t = tape.input(0);
  Eigen::Matrix<real, 2, 1> v(head, t);
  const auto [essential, tau, beta] = reflection(v);
  CHECK((essential == 0 && tau == 2 && beta == -2));
  CHECK(gradient_of(tape, essential, head, t) == numbers{0, 0.25});
  CHECK(gradient_of(tape, beta + tau, head, t) == numbers{-1, 0});
  CHECK(std::as_const(v).tail(1).squaredNorm() + std::as_const(v).segment(1, 1).squaredNorm() == 0);

  real own_tau, own_beta;
  v.makeHouseholderInPlace(own_tau, own_beta);
  CHECK(gradient_of(tape, v(1), t) == numbers{0.25});
  CHECK(reflection(Eigen::Matrix<real, 2, 1>(head, real(0)))[1] == 0);
  check_throws([&] { reflection(Eigen::Matrix<real, 2, 1>(t, t)); }, "a vector of zeros has no derivative");
}

TEST_CASE("applying a reflection whose tau is 0 drops the derivative in tau") {
  const auto reflected = [](const std::vector<real>& x) {
    Eigen::Matrix<real, 3, 3> whole;
    whole << 1, 2, x[3], -4, 5, 6, 7, 0.5, 9;
    const Eigen::Matrix<real, 2, 1> essential(x[1], x[2]);
    std::array<real, 3> workspace;
    whole.applyHouseholderOnTheLeft(essential, x[0], workspace.data());
    whole.topRows(2).applyHouseholderOnTheRight(essential, 3 * x[0], workspace.data());
    return real(digest(whole));
  };
  check_at({0, 0.5, -2, 3}, reflected);
  check_at({0.7, 0.5, -2, 3}, reflected);
}

TEST_CASE("the angle and axis of no rotation are constants") {
  const auto turn = [](const std::vector<real>& x) {
    const Eigen::AngleAxis<real> found(Eigen::Quaternion<real>(x[0], x[1], x[2], x[3]).normalized());
    const Eigen::Quaternion<real> twice = found * found.inverse() * found * found;
    return real(digest(found.angle() * found.axis()) + digest(found.toRotationMatrix()) + digest(twice.coeffs()));
  };
  check_at({0.8, 0, -0.3, 0}, turn);
  check_at({-0.2, 0.5, 0.1, 0.7}, turn);
  check_throws([&] { ad::gradient(turn, {1, 0, 0, 0}); }, "the axis of no rotation have no derivative");

  const Eigen::AngleAxisd plain(Eigen::Quaterniond(-0.2, 0.5, 0.1, 0.7).normalized());
  const Eigen::AngleAxis<real> ours(Eigen::Matrix<real, 3, 3>(plain.toRotationMatrix().cast<real>()));
  CHECK(ours.isApprox(plain.cast<real>()));
  CHECK(ours.cast<double>().isApprox(plain));
  CHECK((ours * vector3<real>(1, 2, 3)).cast<double>().isApprox(plain * Eigen::Vector3d(1, 2, 3)));
}

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
TEST_CASE("the exponential of a skew-symmetric matrix is constant at 0") {
  const auto turn = []<class T>(const std::vector<T>& x) -> T {
    const vector3<T> v(x[0], x[1], x[2]);
    const Eigen::SkewSymmetricMatrix3<T> twice = (v + v).asSkewSymmetric();
    return digest_of<T>(v.asSkewSymmetric().exponential()) + digest_of<T>(twice.exponential()) +
           digest_of<T>(twice * v);
  };
  for (const numbers& x : {numbers{0, 0, 0}, {1e-9, 0, 0}, {0.3, -0.6, 0.5}, {2, 1, 0}}) {
    check_at(x, turn);
    check_close({turn(std::vector<real>(x.begin(), x.end())).value()}, {turn(x)});
  }
}
#endif

TEST_CASE("slerp between equal quaternions is linear") {
  // A quarter of the way to a turn by x[0] is a turn by a quarter of that, so w is cos(x[0] / 8).
  const auto part_way = []<class T>(const std::vector<T>& x) -> T {
    Eigen::Quaternion<T> from, to;
    from.setIdentity();
    to = Eigen::AngleAxis<T>(x[0], vector3<T>::UnitZ());
    to *= from.inverse();
    const Eigen::Map<const Eigen::Quaternion<T>> mapped(to.coeffs().data());
    const Eigen::QuaternionBase<Eigen::Quaternion<T>>& base = from;
    from = base.slerp(T(0.25), mapped);
    return from.w() + (from * vector3<T>::UnitZ()).x() + from.toRotationMatrix()(2, 0);
  };
  for (const double angle : {0., 1e-9, 1e-5, 1e-3, 0.28, 0.29, 2.}) {
    CAPTURE(angle);
    check_close(ad::hessian(part_way, {angle})[0], {-std::cos(angle / 8) / 64}, 1e-10);
  }
  const double whole_turn = 2 * std::numbers::pi;
  check_close(ad::hessian(part_way, {whole_turn})[0], {-1. / 64}, 1e-10);
}

TEST_CASE("norms have derivatives at an entry of 0") {
  const auto stable = []<class T>(const std::vector<T>& x) -> T { return vector3<T>(x[0], 0, 2).stableNorm(); };
  check_close(ad::hessian(stable, {0})[0], {0.5});
  check_at({0, 3}, [](const std::vector<real>& x) {
    const vector3<real> v(x[0], x[1], 4);
    return real(v.blueNorm() + 2 * v.hypotNorm());
  });
}

TEST_CASE("a sparse matrix drops the zeros that have derivatives") {
  check_right(with_zeros, [](const matrix& a) { return digest(sparse(a.sparseView())); });
  check_right(with_zeros, [](const matrix& a) {
    const sparse s = a.sparseView();
    return digest(sparse((s * s).pruned()));
  });
  check_right(with_zeros, [](const matrix& a) {
    const sparse lower = matrix(a.triangularView<Eigen::Lower>()).sparseView();
    sparse x = matrix(a - matrix::Identity(4, 4)).sparseView();
    lower.triangularView<Eigen::Lower>().solveInPlace(x);
    return digest(x);
  });
  CHECK(sparse(pattern("sparse").cast<real>().sparseView()).nonZeros() == 6);
}

TEST_CASE("Eigen's complex roots and products drop derivatives on the axes") {
  using complex = std::complex<real>;
  const auto parts = [](const complex_matrix& m) { return real(digest(m.real()) + 2 * digest(m.imag())); };
  const auto functions = [&](const std::vector<real>& x) {
    const Eigen::Array<complex, 1, 1> z(complex(x[0], x[1]));
    return parts(z.sqrt() + z.rsqrt() + z.log() + (z * complex(1e-20)).log1p() * complex(1e20));
  };
  check_at({0, 2}, functions);
  check_at({3, 0}, functions);
  check_at({1, 0}, [&](const std::vector<real>& x) {
    const complex_matrix a = pattern("full").cast<real>().cast<complex>();
    return parts(complex_matrix((complex(x[0], x[1]) * a).triangularView<Eigen::UnitLower>() * a));
  });
}

TEST_CASE("the slope of Eigen's logistic function cancels in its tail") {
  const auto logistic = [](const std::vector<real>& x) { return Eigen::Array<real, 1, 1>(x[0]).logistic()(0); };
  CHECK(close(ad::gradient(logistic, {40})[0] * std::exp(40), 1));
}

}  // namespace
