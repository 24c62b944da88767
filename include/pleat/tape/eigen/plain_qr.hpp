// Lets the QR of a plain matrix solve for vars or duals. Eigen would keep them in a work space of plain numbers.
#pragma once

#include "perturbation.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Qr, class Rhs>
concept plain_qr_for = plain_inside<typename Qr::Scalar, typename Rhs::Scalar> && requires(Qr qr) { qr.hCoeffs(); };

// The solution is linear in the right side, so its derivatives are those of a product.
template <bool Transposed, class Qr, class Number>
plain_matrix<Number> solve_by_plain_qr(const Qr& qr, const plain_matrix<Number>& b) {
  using numbers = plain_matrix<typename Qr::Scalar>;
  const auto solve = [&](bool transposed, const numbers& right_side) {
    numbers x(transposed ? qr.rows() : qr.cols(), right_side.cols());
    if (transposed)
      qr.template _solve_impl_transposed<false>(right_side, x);
    else
      qr._solve_impl(right_side, x);
    return x;
  };
  const bool tall = qr.rows() > qr.cols();
  const Index shorter = std::min(qr.rows(), qr.cols());
  numbers inverse = solve(tall, numbers::Identity(shorter, shorter));
  if (tall != Transposed) inverse.transposeInPlace();

  const numbers values = primals_of(b);
  return solve(Transposed, values) + plain_matrix<Number>(inverse * plain_matrix<Number>(b - values));
}

}  // namespace pleat::detail::taping

namespace Eigen::internal {

template <class Qr, class Rhs>
  requires pleat::detail::taping::plain_qr_for<Qr, Rhs>
struct evaluator<Solve<Qr, Rhs>> : evaluator<typename Solve<Qr, Rhs>::PlainObject> {
  using PlainObject = typename Solve<Qr, Rhs>::PlainObject;
  using Base = evaluator<PlainObject>;
  enum { Flags = Base::Flags | EvalBeforeNestingBit };

  explicit evaluator(const Solve<Qr, Rhs>& solve) : solution_(solve) {
    std::construct_at(static_cast<Base*>(this), solution_);
  }

 private:
  PlainObject solution_;
};

template <class Out, class Qr, class Rhs, class Scalar>
  requires pleat::detail::taping::plain_qr_for<Qr, Rhs>
struct Assignment<Out, Solve<Qr, Rhs>, assign_op<Scalar, Scalar>, Dense2Dense> {
  static void run(Out& out, const Solve<Qr, Rhs>& solve, const assign_op<Scalar, Scalar>&) {
    out = pleat::detail::taping::solve_by_plain_qr<false, Qr, Scalar>(solve.dec(), solve.rhs());
  }
};

template <class Out, class Qr, class Rhs, class Scalar>
  requires pleat::detail::taping::plain_qr_for<Qr, Rhs>
struct Assignment<Out, Solve<Transpose<const Qr>, Rhs>, assign_op<Scalar, Scalar>, Dense2Dense> {
  static void run(Out& out, const Solve<Transpose<const Qr>, Rhs>& solve, const assign_op<Scalar, Scalar>&) {
    out = pleat::detail::taping::solve_by_plain_qr<true, Qr, Scalar>(solve.dec().nestedExpression(), solve.rhs());
  }
};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
