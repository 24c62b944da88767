// The C library's functions, for a float of any type.
//
// <cmath>'s overloads are inline functions, which take the user's -ffast-math, and which files that are built for
// different processors share.
#pragma once

#include <cmath>
#include <concepts>

#include "begin.hpp"

// nvcc's --use_fast_math replaces some of CUDA's functions with rough ones, whose results can leave their bounds.
// These are the ones that it uses otherwise.
#ifdef __CUDA_ARCH__
extern "C" {
__device__ float __nv_expf(float), __nv_logf(float), __nv_log2f(float), __nv_log10f(float), __nv_powf(float, float);
__device__ float __nv_sinf(float), __nv_cosf(float), __nv_tanf(float), __nv_tanhf(float);
}
#endif

namespace pleat::detail {
inline namespace PLEAT_ISA {
namespace libm {

#define PLEAT_DEFINE_AS(name, for_float)                                                            \
  template <std::floating_point T, class... More> PLEAT_ANYWHERE inline T name(T a, More... more) { \
    if constexpr (std::same_as<T, float>)                                                           \
      return ::for_float(a, more...);                                                               \
    else if constexpr (std::same_as<T, double>)                                                     \
      return ::name(a, more...);                                                                    \
    else                                                                                            \
      return ::name##l(a, more...);                                                                 \
  }
#define PLEAT_DEFINE(name) PLEAT_DEFINE_AS(name, name##f)

// clang-format off
#ifdef __CUDA_ARCH__
PLEAT_DEFINE_AS(exp, __nv_expf) PLEAT_DEFINE_AS(pow, __nv_powf) PLEAT_DEFINE_AS(sqrt, __fsqrt_rn)
PLEAT_DEFINE_AS(log, __nv_logf) PLEAT_DEFINE_AS(log2, __nv_log2f) PLEAT_DEFINE_AS(log10, __nv_log10f)
PLEAT_DEFINE_AS(sin, __nv_sinf) PLEAT_DEFINE_AS(cos, __nv_cosf) PLEAT_DEFINE_AS(tan, __nv_tanf)
PLEAT_DEFINE_AS(tanh, __nv_tanhf)
#else
PLEAT_DEFINE(exp) PLEAT_DEFINE(pow) PLEAT_DEFINE(sqrt) PLEAT_DEFINE(log) PLEAT_DEFINE(log2) PLEAT_DEFINE(log10)
PLEAT_DEFINE(sin) PLEAT_DEFINE(cos) PLEAT_DEFINE(tan) PLEAT_DEFINE(tanh)
#endif

PLEAT_DEFINE(fabs) PLEAT_DEFINE(copysign) PLEAT_DEFINE(fma) PLEAT_DEFINE(fmod) PLEAT_DEFINE(remainder)
PLEAT_DEFINE(floor) PLEAT_DEFINE(ceil) PLEAT_DEFINE(nearbyint) PLEAT_DEFINE(trunc)
PLEAT_DEFINE(nextafter) PLEAT_DEFINE(ldexp) PLEAT_DEFINE(logb)
PLEAT_DEFINE(cbrt) PLEAT_DEFINE(hypot) PLEAT_DEFINE(exp2) PLEAT_DEFINE(expm1) PLEAT_DEFINE(log1p)
PLEAT_DEFINE(asin) PLEAT_DEFINE(acos) PLEAT_DEFINE(atan) PLEAT_DEFINE(atan2)
PLEAT_DEFINE(sinh) PLEAT_DEFINE(cosh) PLEAT_DEFINE(asinh) PLEAT_DEFINE(acosh) PLEAT_DEFINE(atanh)
PLEAT_DEFINE(erf) PLEAT_DEFINE(erfc) PLEAT_DEFINE(tgamma) PLEAT_DEFINE(lgamma)
// clang-format on

#undef PLEAT_DEFINE
#undef PLEAT_DEFINE_AS

}  // namespace libm
}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "end.hpp"
