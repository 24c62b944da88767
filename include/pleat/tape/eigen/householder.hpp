// Makes Eigen's Householder reflections, and so its QR decompositions, keep the derivatives of entries whose value is
// 0.
#pragma once

#include "no_derivative.hpp"
#include "refusals.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Vector, int Size>
using segment_base = Eigen::Block<Vector, (Eigen::internal::traits<Vector>::Flags & Eigen::RowMajorBit) != 0 ? 1 : Size,
                                  (Eigen::internal::traits<Vector>::Flags & Eigen::RowMajorBit) != 0 ? Size : 1>;

}  // namespace pleat::detail::taping

namespace Eigen {

// The decompositions reflect `column.tail(n)`, and that segment's class is the only place where we can step in.
template <class Vector, int Size>
  requires pleat::detail::taping::real_or_complex_scalar<typename internal::traits<Vector>::Scalar>
class VectorBlock<Vector, Size> : public pleat::detail::taping::segment_base<Vector, Size> {
  using Base = pleat::detail::taping::segment_base<Vector, Size>;
  static constexpr bool is_row = (internal::traits<Vector>::Flags & RowMajorBit) != 0;

 public:
  EIGEN_DENSE_PUBLIC_INTERFACE(VectorBlock)
  EIGEN_INHERIT_ASSIGNMENT_OPERATORS(VectorBlock)

  VectorBlock(Vector& whole, Index start) : Base(whole, is_row ? 0 : start, is_row ? start : 0) {}
  VectorBlock(Vector& whole, Index start, Index size)
      : Base(whole, is_row ? 0 : start, is_row ? start : 0, is_row ? 1 : size, is_row ? size : 1) {}

  void makeHouseholderInPlace(Scalar&, RealScalar&)
    requires pleat::detail::taping::complex_scalar<Scalar>
  {
    pleat::detail::taping::refuse_complex_matrix<VectorBlock>();
  }

  // Eigen does not reflect a vector that is 0 below its head. We do if one of those zeros has a derivative.
  void makeHouseholderInPlace(Scalar& tau, RealScalar& beta) {
    const Scalar head = this->coeff(0);
    Scalar squares = head * head;
    bool moves = false;
    for (Index i = 1; i < this->size(); ++i) {
      const Scalar entry = this->coeff(i);
      moves = moves || pleat::detail::taping::has_derivative(entry);
      if (entry * entry > std::numeric_limits<Scalar>::min()) return Base::makeHouseholderInPlace(tau, beta);
      squares += entry * entry;
    }
    if (!moves) return Base::makeHouseholderInPlace(tau, beta);
    if (squares <= std::numeric_limits<Scalar>::min()) return reflect_zeros(tau, beta);

    beta = copysign(sqrt(squares), -pleat::detail::taping::primal(head));
    tau = 1 - head / beta;
    for (Index i = 1; i < this->size(); ++i) this->coeffRef(i) /= head - beta;
  }

 private:
  // Zeros have no direction. Eigen would skip a reflection whose tau is 0, and with it the refusal.
  void reflect_zeros(Scalar& tau, RealScalar& beta) {
    namespace taping = pleat::detail::taping;
    const Scalar source = taping::moving_entry(this->tail(this->size() - 1));
    if (!taping::moves(source)) return Base::makeHouseholderInPlace(tau, beta);
    const auto refused = [&](auto value) {
      return taping::no_derivative(value, source,
                                   "a Householder reflection of a column of zeros has no derivative, so neither has "
                                   "this QR, Hessenberg or tridiagonal form; solve by a QR with pivoting, or take "
                                   "eigenvalues from an eigensolver");
    };
    tau = refused(2);
    beta = refused(-taping::primal(this->coeff(0)));
    for (Index i = 1; i < this->size(); ++i) this->coeffRef(i) = refused(0);
  }
};

}  // namespace Eigen

#include "../../core/end.hpp"
