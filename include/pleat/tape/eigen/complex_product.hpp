// Eigen moves a factor out of a complex product, and takes short cuts where that is 1 or real. This leaves it in.
#pragma once

#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace Eigen::internal {

template <class Xpr> struct whole_blas_traits {
  using Scalar = typename traits<Xpr>::Scalar;
  using ExtractType = const Xpr&;
  using ExtractType_ = Xpr;
  using _ExtractType = Xpr;  // NOLINT(bugprone-reserved-identifier): Eigen 3.4's name.
  using DirectLinearAccessType = typename Xpr::PlainObject;
  enum { IsComplex = 1, IsTransposed = 0, NeedToConjugate = 0, HasUsableDirectAccess = 0, HasScalarFactor = 0 };

  static const Xpr& extract(const Xpr& x) { return x; }  // NOLINT(bugprone-return-const-ref-from-parameter)
  static Scalar extractScalarFactor(const Xpr&) { return 1; }
};

template <class Z, class Plain> using constant_factor = const CwiseNullaryOp<scalar_constant_op<Z>, Plain>;

template <pleat::detail::taping::complex_scalar Z, class Xpr, class Plain>
struct blas_traits<CwiseBinaryOp<scalar_product_op<Z>, constant_factor<Z, Plain>, Xpr>>
    : whole_blas_traits<CwiseBinaryOp<scalar_product_op<Z>, constant_factor<Z, Plain>, Xpr>> {};
template <pleat::detail::taping::complex_scalar Z, class Xpr, class Plain>
struct blas_traits<CwiseBinaryOp<scalar_product_op<Z>, Xpr, constant_factor<Z, Plain>>>
    : whole_blas_traits<CwiseBinaryOp<scalar_product_op<Z>, Xpr, constant_factor<Z, Plain>>> {};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
