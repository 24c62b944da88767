// Tests of the singular value decompositions.
#include "patterns.hpp"

namespace {

constexpr unsigned thin = Eigen::ComputeThinU | Eigen::ComputeThinV, full = Eigen::ComputeFullU | Eigen::ComputeFullV;
template <class T> using svd_of = Eigen::JacobiSVD<matrix_of<T>>;
using svd = svd_of<real>;

// Blind to the signs of the vectors, and to the basis that completes them.
template <unsigned Options, class T> T factors(const matrix_of<T>& a) {
  const svd_of<T> of_a(a, Options);
  const matrix_of<T>&u = of_a.matrixU(), &v = of_a.matrixV();
  const Index count = of_a.singularValues().size();
  T total = digest_of<T>(of_a.singularValues());
  for (Index j = 0; j < count; ++j) total += (j + 1) * digest_of<T>(u.col(j) * v.col(j).transpose());
  for (const matrix_of<T>& side : {u, v})
    for (Index j = count; j < side.cols(); ++j) total += digest_of<T>(side.col(j) * side.col(j).transpose());
  return total;
}

TEST_CASE("singular values and vectors") {
  check_right(distinct + oblong, factors<thin>);
  check_right(distinct + oblong, factors<full>);
  check_right(repeated + singular, [](const matrix& a) { return svd(a).singularValues().squaredNorm(); });
  check_right({"one apart", "rank two"},
              [](const matrix& a) { return digest(svd(a, thin).matrixU().col(0).cwiseAbs2()); });
  check_right({"zero column"}, [](const matrix& a) { return digest(svd(a, thin).matrixV().cwiseAbs2()); });
}

TEST_CASE("the vectors of a repeated singular value are refused") {
  check_refused(repeated + oblong_repeated, "repeated singular value", factors<thin>);
  check_refused({"rank two", "identity"}, "singular value of 0", [](const matrix& a) {
    const svd of_a(a, thin);
    const vector zero_at_ties = of_a.singularValues().array().square() - of_a.singularValues().array();
    return digest(matrix(of_a.matrixU() * zero_at_ties.asDiagonal()) * of_a.matrixV().transpose());
  });
}

#if defined(PLEAT_TEST_ALL_OF_EIGEN)

template <class T> T solution(const matrix_of<T>& a) { return digest_of<T>(svd_of<T>(a, thin).solve(right_sides(a))); }

TEST_CASE("a solve by the SVD, at any rank") {
  check_right(distinct + repeated + oblong + oblong_repeated, solution);
  const auto truncated = [](const matrix& a) { return digest(svd(a, thin).setThreshold(0.4).solve(right_sides(a))); };
  check_right({"full", "diagonal", "sparse", "tall diagonal"}, truncated);
  check_right(singular, [](const matrix& a) { return digest(svd(a, thin).setThreshold(1e-2).solve(right_sides(a))); });
}

TEST_CASE("the SVD has Eigen's values") {
  for (const std::string& name : distinct + repeated + oblong + singular) {
    CAPTURE(name);
    const MatrixXd a = pattern(name);
    check_close({solution<real>(a.cast<real>()).value()}, {solution(a)});
    // Rounding alone decides the vectors of a repeated value.
    if (std::ranges::count(repeated, name) == 0)
      check_close({factors<full, real>(a.cast<real>()).value()}, {factors<full>(a)});
  }
  CHECK(svd(matrix::Constant(2, 2, std::nan(""))).info() == Eigen::InvalidInput);
  CHECK(svd(matrix::Zero(2, 2), thin).solve(vector::Ones(2)) == vector::Zero(2));
}

TEST_CASE("second derivatives through the SVD") {
  check_curvature(distinct + oblong, [](const auto& a) { return factors<full>(a); });
  check_curvature(distinct + repeated + oblong + oblong_repeated, [](const auto& a) { return solution(a); });
}

TEST_CASE("a dual's tangent is NaN where a singular vector has no derivative") {
  using dual = ad::dual<double>;
  matrix_of<dual> a = pattern("one apart").cast<dual>();
  CHECK(svd_of<dual>(a, thin).matrixU()(0, 1).tangent() == 0);
  a(0, 1) = {1, 1};
  const svd_of<dual> of_a(a, thin);
  CHECK((std::isfinite(of_a.matrixU()(0, 0).tangent()) && std::isnan(of_a.matrixU()(0, 1).tangent())));
}

TEST_CASE("the SVD under its other names") {
  check_right(distinct + repeated + oblong,
              [](const matrix& a) { return digest(Eigen::BDCSVD<matrix>(a, thin).solve(right_sides(a))); });
  check_right(distinct, [](const matrix& a) {
    svd again(4, 4);
    const matrix x = again.compute(a * 2, thin).compute(a).transpose().solve(right_sides(a));
    return digest(x);
  });
  check_right(distinct, [](const matrix& a) {
    const Eigen::Transform<real, 3, Eigen::Affine> motion(Eigen::Matrix<real, 3, 3>(a.topLeftCorner<3, 3>()));
    return digest(motion.rotation());
  });
  check_right({"diagonal"}, [](const matrix& a) { return digest(svd_of<double>(pattern("tall"), thin).solve(a)); });
}

#endif

}  // namespace
