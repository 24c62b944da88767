// Checks a function of a matrix, in every entry, at matrices whose zeros and repeats invite Eigen to skip work.
#pragma once

#include <map>
#include <string>

#include "../matrices.hpp"

// 4 x 4, unless the name says otherwise.
inline MatrixXd pattern(const std::string& name) {
  const MatrixXd diagonal = Eigen::Vector4d(3, 7, 2, 5).asDiagonal(), identity = MatrixXd::Identity(4, 4);
  const MatrixXd full = diagonal + MatrixXd{{0, .9, -.4, .3}, {.6, 0, .8, -.7}, {-.5, .2, 0, 1}, {.1, -.3, .45, 0}};
  const std::map<std::string, MatrixXd> all = {
      {"full", full},
      {"diagonal", diagonal},
      {"upper", full.triangularView<Eigen::Upper>()},
      {"lower", full.triangularView<Eigen::Lower>()},
      {"sparse", MatrixXd{{3, 0, 1, 0}, {0, 7, 0, 0}, {.5, 0, 2, 0}, {0, 0, 0, 5}}},
      {"banded", MatrixXd{{3, 1, 0, 0}, {2, 7, 1, 0}, {0, .5, 2, 1}, {0, 0, .7, 5}}},
      {"spiral", MatrixXd{{3, -2, 0, 0}, {1, 3, 0, 0}, {0, 0, 6, 1}, {0, 0, -2, 7}}},
      {"full spiral", full + MatrixXd{{0, 0, -4, 0}, {0, 0, 0, 0}, {3, 0, 0, 0}, {0, 0, 0, 0}}},
      {"identity", identity},
      {"reflection", identity - full.col(0) * full.col(0).transpose() * (2 / full.col(0).squaredNorm())},
      {"one apart", identity + MatrixXd::Ones(4, 4)},
      {"defective", MatrixXd{{2, 1, 0, 0}, {0, 2, 0, 0}, {0, 0, 3, 0}, {0, 0, 0, 5}}},
      {"zero column", MatrixXd{{0, 1, 2, 0}, {0, 7, 0, 1}, {0, .5, 3, 0}, {0, 0, 1, 5}}},
      {"nilpotent", MatrixXd{{0, 1, 0, 0}, {0, 0, 2, 0}, {0, 0, 0, 3}, {0, 0, 0, 0}}},
      {"rank two", Eigen::Vector4d(3, 0, 2, 0).asDiagonal()},
      {"zero", MatrixXd::Zero(4, 4)},
      {"rounded rank two", full.leftCols(2) * full.topRows(2) / 3},
      {"rounded rank three", full.leftCols(3) * full.topRows(3) / 7},
      {"tall", full.leftCols(2)},
      {"wide", full.topRows(3)},
      {"tall diagonal", diagonal.leftCols(3)},
      {"wide diagonal", diagonal.topRows(2)},
      {"tall identity", identity.leftCols(2)},
      {"wide identity", identity.topRows(3)}};
  return all.at(name);
}

using names = std::vector<std::string>;
inline names operator+(names a, const names& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

inline const names distinct = {"full", "diagonal", "upper", "lower", "sparse", "banded", "spiral", "full spiral"},
                   repeated = {"identity", "reflection", "one apart"},
                   oblong = {"tall", "wide", "tall diagonal", "wide diagonal"},
                   oblong_repeated = {"tall identity", "wide identity"},
                   singular = {"zero column", "nilpotent", "rank two"};

using matrix_function = real (*)(const matrix&);

inline void check_right(const names& patterns, matrix_function f) {
  for (const std::string& name : patterns) {
    const MatrixXd at = pattern(name);
    const auto of_entries = [&](const std::vector<real>& x) {
      return f(Eigen::Map<const matrix>(x.data(), at.rows(), at.cols()));
    };
    const auto check = ad::check_gradient(of_entries, numbers(at.data(), at.data() + at.size()));
    CAPTURE(name, check.index, check.recorded, check.estimated);
    CHECK(check);
  }
}

inline void check_refused(const names& patterns, const char* cause, matrix_function f) {
  for (const std::string& name : patterns) {
    CAPTURE(name);
    ad::tape<double> tape;
    const matrix a = ad::inputs(tape, pattern(name));
    CHECK(isfinite(f(pattern(name).cast<real>())));
    check_throws([&] { tape.backward(f(a)); }, cause);
    CHECK(gradient_of(tape, 2 * a(1), a(0), a(1)) == numbers{0, 2});
  }
}

// Along one slanted line, against differences of the gradient. `f` is generic.
template <class F> void check_curvature(const names& patterns, const F& f) {
  for (const std::string& name : patterns) {
    const MatrixXd at = pattern(name), slant = noise(at.rows(), at.cols());
    const auto along = [&]<class T>(const std::vector<T>& x) -> T { return f(matrix_of<T>(at + x[0] * slant)); };
    const double expected = (ad::gradient(along, {1e-5})[0] - ad::gradient(along, {-1e-5})[0]) / 2e-5;
    CAPTURE(name);
    check_close(ad::hessian(along, {0})[0], {expected}, 1e-6);
  }
}

// Two right sides, with zeros that have derivatives.
template <class T> matrix_of<T> right_sides(const matrix_of<T>& a) {
  matrix_of<T> b = matrix_of<T>::Ones(a.rows(), 2);
  b.col(0) = a.col(1);
  return b;
}
