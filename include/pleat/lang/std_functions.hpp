// Lets std::max(e, 0) and std::sin(e) mean pleat's functions.
#pragma once

#include "cmath.hpp"

// The standard reserves its namespace, but a qualified call looks nowhere else, and would otherwise fail with pages of
// candidates. Each of these needs an expression among its arguments, so no other call changes its meaning.
namespace std {
// clang-format off
using pleat::min, pleat::max, pleat::clamp, pleat::abs, pleat::fabs, pleat::fmin, pleat::fmax, pleat::fmod, pleat::fma,
      pleat::lerp, pleat::copysign, pleat::floor, pleat::ceil, pleat::trunc, pleat::isnan, pleat::isinf,
      pleat::isfinite, pleat::sqrt, pleat::cbrt, pleat::hypot, pleat::pow, pleat::exp, pleat::exp2, pleat::expm1,
      pleat::log, pleat::log2, pleat::log10, pleat::log1p, pleat::sin, pleat::cos, pleat::tan, pleat::asin, pleat::acos,
      pleat::atan, pleat::atan2, pleat::sinh, pleat::cosh, pleat::tanh, pleat::asinh, pleat::acosh, pleat::atanh,
      pleat::erf, pleat::erfc, pleat::tgamma, pleat::lgamma, pleat::rint, pleat::nearbyint, pleat::round;
// clang-format on
}  // namespace std
