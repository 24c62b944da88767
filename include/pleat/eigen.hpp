// Eigen's matrices of ad::var and ad::dual, for Eigen 3.4 and 5. Include it before any such matrix is used.
#pragma once

#include "ad.hpp"
#include "tape/eigen/cholesky.hpp"
#include "tape/eigen/eigen_solver.hpp"
#include "tape/eigen/householder.hpp"
#include "tape/eigen/inputs.hpp"
#include "tape/eigen/lu.hpp"
#include "tape/eigen/plain_qr.hpp"
#include "tape/eigen/product.hpp"
#include "tape/eigen/refusals.hpp"
#include "tape/eigen/self_adjoint.hpp"
#include "tape/eigen/solve.hpp"
#include "tape/eigen/sparse.hpp"
#include "tape/eigen/svd.hpp"
#include "tape/eigen/triangular.hpp"
