// What the tests of Eigen's matrices share.
#pragma once

#include <Eigen/Dense>
#include <pleat/eigen.hpp>

#include "support.hpp"

using Eigen::Dynamic, Eigen::Index, Eigen::MatrixXd, Eigen::VectorXd;
template <class T> using matrix_of = Eigen::Matrix<T, Dynamic, Dynamic>;
using matrix = matrix_of<real>;
using vector = Eigen::Matrix<real, Dynamic, 1>;

inline MatrixXd noise(Index rows, Index columns) {
  static double phase = 0;
  MatrixXd m(rows, columns);
  for (Index i = 0; i < m.size(); ++i) m(i) = std::sin(phase += 1 + std::fmod(phase, 3));
  return m;
}

// A number that depends on every entry, and on each differently.
template <class T> T digest_of(const matrix_of<T>& m) {
  T total = 0;
  for (Index i = 0; i < m.size(); ++i) total += std::cos(static_cast<double>(i)) * m(i);
  return total;
}
inline real digest(const matrix& m) { return digest_of(m); }
