// Makes Eigen's Householder reflections, and so its QR decompositions, keep the derivatives of entries whose value is
// 0.
#pragma once

#include "refusals.hpp"
#include "rounding_noise.hpp"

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

  // MatrixBase::makeHouseholder takes the tail of its vector so, from a literal 1. segment() and tail() pass an Index.
  template <std::same_as<int> Literal>
    requires std::is_const_v<Vector>
  VectorBlock(Vector& whole, Literal start, Index size) : VectorBlock(whole, Index{start}, size) {
    is_reflected_tail_ = start == 1 && size == whole.size() - 1;
  }

  // makeHouseholder gives constants for a tail whose squared norm is at most the least normal number. If the tail has
  // derivatives, it is told one that is just greater, and that is lost beside the head.
  RealScalar squaredNorm() const {
    namespace taping = pleat::detail::taping;
    using limits = std::numeric_limits<taping::primal_type<RealScalar>>;
    const RealScalar squares = Base::squaredNorm();
    if (!is_reflected_tail_ || squares > limits::min()) return squares;
    const typename Base::PlainObject tail = *this;
    if (std::none_of(tail.data(), tail.data() + tail.size(), taping::has_derivative<Scalar>)) return squares;

    const internal::evaluator<std::remove_const_t<Vector>> whole(this->nestedExpression());
    if (numext::abs2(whole.coeff(0, 0)) * limits::epsilon() > 8 * limits::min()) return squares + 2 * limits::min();
    if (taping::moves(taping::moving_entry(tail)))
      pleat::detail::fail(
          "a Householder reflection of a vector of zeros has no derivative; test the vector's norm before "
          "makeHouseholder");
    return squares;
  }

  void makeHouseholderInPlace(Scalar&, RealScalar&)
    requires pleat::detail::taping::complex_scalar<Scalar>
  {
    pleat::detail::taping::refuse_complex_matrix<VectorBlock>();
  }

  void makeHouseholderInPlace(Scalar& tau, RealScalar& beta) {
    namespace taping = pleat::detail::taping;
    const Index size = this->size();
    if (size == 1) return Base::makeHouseholderInPlace(tau, beta);
    const auto values = taping::primals_of(*this);
    const Scalar source = taping::moving_entry(this->tail(size - 1));
    const bool is_zero = values.squaredNorm() <= std::numeric_limits<Scalar>::min();
    const bool is_noise = !is_zero && values.norm() <= taping::rounding_noise_in(*this);

    if (is_zero) {
      // Eigen would skip a reflection whose tau is 0, and with it the refusal.
      tau = taping::moves(source) ? 2 : 0;
      beta = (1 - tau) * this->coeff(0);
      this->tail(size - 1).setZero();
    } else {
      reflect(tau, beta);
    }
    if ((is_zero || is_noise) && taping::moves(source)) refuse_derivatives(tau, beta, source);
  }

 private:
  // Eigen does not reflect a vector that is 0 below its head. We do if one of those zeros has a derivative.
  void reflect(Scalar& tau, RealScalar& beta) {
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

    beta = copysign(sqrt(squares), -pleat::detail::taping::primal(head));
    tau = 1 - head / beta;
    for (Index i = 1; i < this->size(); ++i) this->coeffRef(i) /= head - beta;
  }

  // Zeros have no direction, and what rounding leaves in their place has only one that means nothing.
  void refuse_derivatives(Scalar& tau, RealScalar& beta, const Scalar& source) {
    const auto refuse = [&](Scalar& x) {
      x = pleat::detail::taping::no_derivative(
          pleat::detail::taping::primal(x), source,
          "a Householder reflection of a column of zeros, or of zeros but for rounding, has no derivative, so neither "
          "has this QR, Hessenberg or tridiagonal form; solve by a QR with pivoting, or take eigenvalues from an "
          "eigensolver");
    };
    refuse(tau);
    refuse(beta);
    for (Index i = 1; i < this->size(); ++i) refuse(this->coeffRef(i));
  }

  bool is_reflected_tail_ = false;
};

}  // namespace Eigen

#include "../../core/end.hpp"
