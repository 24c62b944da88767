// Tests of Eigen's unsupported modules, at matrices with zeros and ties.
#include "patterns.hpp"
// After Eigen/Dense, which they need.
#include <unsupported/Eigen/CXX11/Tensor>
#include <unsupported/Eigen/EulerAngles>
#include <unsupported/Eigen/FFT>
#include <unsupported/Eigen/KroneckerProduct>
#include <unsupported/Eigen/MatrixFunctions>
#include <unsupported/Eigen/Polynomials>
#include <unsupported/Eigen/SpecialFunctions>
#include <unsupported/Eigen/Splines>
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
#include <unsupported/Eigen/NNLS>
#endif

namespace {

const names any = {"full", "diagonal", "identity", "nilpotent", "zero"};

using complex_vector = Eigen::Matrix<std::complex<real>, Dynamic, 1>;
real complex_digest(const complex_vector& z) { return digest(z.real()) + 2 * digest(z.imag()); }

TEST_CASE("the exponential of a matrix") {
  const auto exponential = []<class T>(const matrix_of<T>& a) { return digest_of<T>(matrix_of<T>(a / 4).exp()); };
  check_right(any + names{"defective"}, exponential);
  check_curvature({"zero", "full"}, exponential);
  for (const std::string& name : any)
    check_close({exponential(matrix(pattern(name).cast<real>())).value()}, {exponential(pattern(name))}, 1e-14);
}

TEST_CASE("Kronecker products") {
  check_right(any, [](const matrix& a) { return digest(Eigen::kroneckerProduct(a, a.row(1))); });
}

TEST_CASE("Fourier transforms") {
  check_right(any, [](const matrix& a) -> real {
    Eigen::FFT<real> fft;
    real total = 0;
    for (const Index length : {16, 15, 7}) {
      const vector signal = a.reshaped().head(length);
      complex_vector spectrum;
      vector again;
      fft.fwd(spectrum, signal);
      fft.inv(again, spectrum);
      CHECK((again - signal).norm() < 1e-13);
      total += complex_digest(spectrum) + digest(again);
    }
    return total;
  });
}

TEST_CASE("polynomials and their roots") {
  check_right(any, [](const matrix& a) -> real {
    const vector row = a.row(0).transpose();
    return Eigen::poly_eval(row, a(1, 0)) + Eigen::poly_eval(row, real(a(2, 0) - 2));
  });
  const auto roots = [](const std::vector<real>& x) {
    const Eigen::PolynomialSolver<real, Dynamic> solver(vector(Eigen::Map<const vector>(x.data(), 4)));
    real total = 0;
    for (const std::complex<real>& root : solver.roots()) total += sin(root.real() + root.imag() / 3);
    return total;
  };
  for (const numbers& x : {numbers{0, -1, 0, 1}, {1, 0, 0, 1}, {0, 4, 0, 1}}) CHECK(ad::check_gradient(roots, x));
  check_throws([&] { ad::gradient(roots, {0, 0, 1, 1}); }, "repeated eigenvalue");
}

TEST_CASE("splines") {
  check_right({"full", "diagonal", "identity"}, [](const matrix& a) -> real {
    using spline = Eigen::Spline<real, 4>;
    const spline fitted = Eigen::SplineFitting<spline>::Interpolate(a, 2);
    return digest(fitted(0.3).matrix()) + digest(fitted(a(0, 1) / 2).matrix()) +
           digest(fitted.derivatives(0.7, 1).matrix());
  });
}

TEST_CASE("Euler angles") {
  check_right(any, [](const matrix& a) -> real {
    using angles = Eigen::EulerAngles<real, Eigen::EulerSystemZYX>;
    return digest(angles(angles(a(0, 1), a(0, 2), a(0, 3) / 4).toRotationMatrix()).angles());
  });

  // At gimbal lock only the sum of the two angles about one axis has a derivative.
  const auto about_z = [](const std::vector<real>& x) {
    const Eigen::AngleAxis<real> turn(x[0], Eigen::Matrix<real, 3, 1>::UnitZ());
    const Eigen::EulerAngles<real, Eigen::EulerSystemZXZ> angles(turn.toRotationMatrix());
    return real(angles.alpha() + angles.gamma());
  };
  check_close(ad::gradient(about_z, {0.3}), {1});
}

TEST_CASE("special functions") {
  check_right(any, [](const matrix& a) {
    return digest(
        (a.array().erf() + 2 * a.array().erfc() + (a.array() + 1.5).lgamma() + (a.array() + 1.5).digamma()).matrix());
  });
}

TEST_CASE("tensors") {
  using tensor = Eigen::Tensor<real, 2>;
  check_right(any, [](const matrix& a) -> real {
    const tensor t = Eigen::TensorMap<const tensor>(a.data(), 4, 4);
    const auto digest_tensor = [](const tensor& x) { return digest(Eigen::Map<const vector>(x.data(), x.size())); };
    const Eigen::Tensor<real, 1> row = t.chip(1, 0);
    const Eigen::Tensor<real, 0> whole = t.mean() + t.prod() / t.sum().constant(1e3);
    const Eigen::array<Eigen::IndexPair<int>, 1> inner = {Eigen::IndexPair<int>(1, 0)};
    return digest_tensor(t.contract(t, inner)) + digest_tensor(t.convolve(row, Eigen::array<Index, 1>{0})) +
           digest_tensor(t.cumsum(0) + t.cumprod(1) + t.sigmoid() + t.tanh() * t.square()) + whole();
  });
  check_right(any, [](const matrix& a) {
    const Eigen::Tensor<real, 1> signal = Eigen::TensorMap<const Eigen::Tensor<real, 1>>(a.data(), 6);
    const Eigen::Tensor<std::complex<real>, 1> spectrum =
        signal.fft<Eigen::BothParts, Eigen::FFT_FORWARD>(Eigen::array<int, 1>{0});
    return complex_digest(Eigen::Map<const complex_vector>(spectrum.data(), 6));
  });
}

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
TEST_CASE("non-negative least squares") {
  check_right({"full", "diagonal", "identity", "tall"}, [](const matrix& a) {
    Eigen::NNLS<matrix> solver(a);
    return digest(solver.solve(Eigen::Vector4d(3, -2, 1, 4).cast<real>()));
  });
}
#endif

}  // namespace
