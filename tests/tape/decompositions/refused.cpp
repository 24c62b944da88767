// What must not compile. One case holds all of it, since parsing Eigen takes seconds.
#include <complex>

template <class T> std::complex<T> power_parsed_early(const std::complex<T>& z, const T& w) { return std::pow(z, w); }

#include <pleat/eigen.hpp>
// After ours, the order that the other tests do not try.
#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <unsupported/Eigen/IterativeSolvers>
#include <unsupported/Eigen/SpecialFunctions>

using real = pleat::ad::var<double>;
using matrix = Eigen::Matrix<real, Eigen::Dynamic, Eigen::Dynamic>;
using complex_matrix = Eigen::Matrix<std::complex<real>, Eigen::Dynamic, Eigen::Dynamic>;

#if defined(CASE_no_rule)
// expect: "refuse_schur_form<Eigen::RealSchur<", "refuse_schur_form<Eigen::ComplexSchur<",
// "refuse_schur_form<Eigen::RealQZ<", "eigenvectors from EigenSolver", "EigenSolver on ad::solve(b, a)",
// "refuse_complex_matrix<Eigen::ComplexEigenSolver<", "refuse_complex_matrix<Eigen::SelfAdjointEigenSolver<",
// "refuse_complex_matrix<Eigen::JacobiSVD<",
// "refuse_complex_matrix<Eigen::VectorBlock<", "write x + iy as the real", "skips a JacobiRotation",
// "use SparseLU or a dense QR", "an iterative solver stops", "IterativeSolverBase<Eigen::GMRES<",
// "refuse_special_function<Eigen::internal::ndtri_impl<", "give it an ad::rule", "any matrix function but exp()",
// "then take one Newton step", "blueNorm() loses second derivatives", "hypotNorm() loses second derivatives",
// "could drop a third derivative"
using third_order = pleat::ad::dual<pleat::ad::dual<pleat::ad::dual<double>>>;
auto* const power = &power_parsed_early<third_order>;
Eigen::RealSchur<matrix> real_schur;
Eigen::ComplexSchur<matrix> complex_schur;
Eigen::RealQZ<matrix> qz;
Eigen::GeneralizedEigenSolver<matrix> generalized;
Eigen::ComplexEigenSolver<complex_matrix> complex_eigenproblem;
Eigen::SelfAdjointEigenSolver<complex_matrix> hermitian;
Eigen::JacobiSVD<complex_matrix> complex_svd;
Eigen::JacobiRotation<real> rotation;
Eigen::SparseQR<Eigen::SparseMatrix<real>, Eigen::COLAMDOrdering<int>> sparse_qr;
Eigen::ConjugateGradient<matrix> iterative;
Eigen::GMRES<matrix> restarted;
real quantile(const real& p) { return Eigen::numext::ndtri(p); }
void reflect(complex_matrix& a, real& beta) { a.col(0).tail(2).makeHouseholderInPlace(a(0, 1), beta); }
using nested = pleat::ad::var<pleat::ad::dual<double>>;
nested norms(const Eigen::Matrix<nested, 3, 1>& v) { return v.blueNorm() + v.hypotNorm(); }
#endif
