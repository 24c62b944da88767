// Refuses, at compile time, the parts of Eigen that would lose derivatives and have no rule here.
#pragma once

#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Matrix>
concept real_or_complex_matrix = real_or_complex_scalar<typename Matrix::Scalar>;

template <class Matrix>
concept complex_matrix = complex_scalar<typename Matrix::Scalar>;

template <class Decomposition> struct refuse_schur_form {
  static_assert(!std::is_class_v<Decomposition>,
                "pleat: a Schur or QZ form has no derivative rule, nor has any matrix function but exp(), and their "
                "iteration loses derivatives; take eigenvalues and eigenvectors from EigenSolver, use "
                "SelfAdjointEigenSolver's operatorSqrt(), or decompose matrix.cast<double>()");
};

template <class Decomposition> struct refuse_generalized_problem {
  static_assert(!std::is_class_v<Decomposition>,
                "pleat: GeneralizedEigenSolver has no derivative rule, and its iteration loses derivatives; use "
                "EigenSolver on ad::solve(b, a), or GeneralizedSelfAdjointEigenSolver");
};

template <class Decomposition> struct refuse_complex_matrix {
  static_assert(!std::is_class_v<Decomposition>,
                "pleat: this decomposition would lose the derivatives of a complex matrix; write x + iy as the real "
                "matrix [x, -y; y, x], or use EigenSolver if the matrix is real");
};

}  // namespace pleat::detail::taping

namespace Eigen {

// Declared here, so that nobody pays for parsing them.
template <class MatrixType> class RealSchur;
template <class MatrixType> class ComplexSchur;
template <class MatrixType> class RealQZ;
template <class MatrixType> class GeneralizedEigenSolver;
template <class MatrixType> class ComplexEigenSolver;
template <class MatrixType> class SelfAdjointEigenSolver;
template <class MatrixType, class Ordering> class SparseQR;
template <class Solver> class IterativeSolverBase;

template <pleat::detail::taping::real_or_complex_matrix M>
class RealSchur<M> : pleat::detail::taping::refuse_schur_form<RealSchur<M>> {};
template <pleat::detail::taping::real_or_complex_matrix M>
class ComplexSchur<M> : pleat::detail::taping::refuse_schur_form<ComplexSchur<M>> {};
template <pleat::detail::taping::real_or_complex_matrix M>
class RealQZ<M> : pleat::detail::taping::refuse_schur_form<RealQZ<M>> {};
template <pleat::detail::taping::real_or_complex_matrix M>
class GeneralizedEigenSolver<M> : pleat::detail::taping::refuse_generalized_problem<GeneralizedEigenSolver<M>> {};
template <pleat::detail::taping::real_or_complex_matrix M>
class ComplexEigenSolver<M> : pleat::detail::taping::refuse_complex_matrix<ComplexEigenSolver<M>> {};
template <pleat::detail::taping::complex_matrix M>
class SelfAdjointEigenSolver<M> : pleat::detail::taping::refuse_complex_matrix<SelfAdjointEigenSolver<M>> {};
template <pleat::detail::taping::complex_matrix M, int Options>
class JacobiSVD<M, Options> : pleat::detail::taping::refuse_complex_matrix<JacobiSVD<M, Options>> {};

template <pleat::detail::taping::real_or_complex_matrix M, class Ordering> class SparseQR<M, Ordering> {
  static_assert(
      !std::is_class_v<M>,
      "pleat: SparseQR skips entries whose value is 0, and with them their derivatives; use SparseLU or a dense QR");
};

template <class Solver>
  requires pleat::detail::taping::real_or_complex_matrix<typename internal::traits<Solver>::MatrixType>
class IterativeSolverBase<Solver> {
  static_assert(!std::is_class_v<Solver>,
                "pleat: an iterative solver stops when the values have converged, before their derivatives have; use "
                "SimplicialLDLT, SparseLU or ad::solve");
};

template <pleat::detail::taping::real_or_complex_scalar Scalar> class JacobiRotation<Scalar> {
  static_assert(!std::is_class_v<Scalar>,
                "pleat: Eigen skips a JacobiRotation by an angle of 0, and with it the angle's derivative; multiply "
                "the two rows or columns by the matrix [c, s; -s, c] instead. If this is LevenbergMarquardt or "
                "HybridNonLinearSolver, solve on plain numbers, then take one Newton step with vars");
};

template <pleat::detail::taping::nested_scalar Scalar> struct internal::scalar_hypot_op<Scalar, Scalar> {
  Scalar operator()(const Scalar&, const Scalar&) const {
    static_assert(!std::is_class_v<Scalar>,
                  "pleat: hypotNorm() loses second derivatives at an entry of 0; use stableNorm()");
    return 0;
  }
};

}  // namespace Eigen

#include "../../core/end.hpp"
