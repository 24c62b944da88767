// Takes over LLT::rankUpdate, whose rotations skip the entries of the vector whose value is 0.
#pragma once

#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// Eigen's own factorization wants only the real type of its scalar, so a scalar of this type reaches it again.
template <class Number> struct same_real {};

}  // namespace pleat::detail::taping

namespace Eigen {

template <class Number> struct NumTraits<pleat::detail::taping::same_real<Number>> : NumTraits<Number> {};

namespace internal {

// Declared here, so that only those who use it pay for parsing it.
template <class Scalar, int UpLo> struct llt_inplace;

template <class Scalar>
  requires pleat::detail::taping::eigen_scalar<Scalar>
struct llt_inplace<Scalar, Lower> : llt_inplace<pleat::detail::taping::same_real<Scalar>, Lower> {
  // Turns the factor of a into that of a + weight * v * v^T. Gives the column where that is not definite, or -1.
  template <class Factor, class Vector> static Index rankUpdate(Factor& lower, const Vector& v, Scalar weight) {
    Matrix<Scalar, Dynamic, 1> rest = v;
    for (Index j = 0; j < lower.cols(); ++j) {
      const Scalar old = lower(j, j), square = old * old + weight * rest(j) * rest(j);
      if (square <= 0) return j;
      const Scalar pivot = sqrt(square);
      for (Index i = j + 1; i < lower.rows(); ++i) {
        const Scalar entry = lower(i, j);
        lower(i, j) = (old * entry + weight * rest(j) * rest(i)) / pivot;
        rest(i) = (old * rest(i) - rest(j) * entry) / pivot;
      }
      lower(j, j) = pivot;
    }
    return -1;
  }
};

}  // namespace internal
}  // namespace Eigen

#include "../../core/end.hpp"
