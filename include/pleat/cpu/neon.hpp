// An architecture for xsimd that is AArch64's with exact arithmetic. xsimd's own only estimates quotients and square
// roots of floats, inside its other functions too, and rounds through integers.
#pragma once

#include "../core/xsimd.hpp"

#ifdef __aarch64__

namespace pleat::detail {

struct exact_neon : xsimd::neon64 {};

template <class T> using neon_batch = xsimd::batch<T, exact_neon>;

}  // namespace pleat::detail

namespace xsimd::types {

XSIMD_DECLARE_SIMD_REGISTER_ALIAS(pleat::detail::exact_neon, neon64);

template <class T>
struct get_bool_simd_register<T, pleat::detail::exact_neon>
    : detail::neon_bool_simd_register<T, pleat::detail::exact_neon> {};

}  // namespace xsimd::types

// Specialisations, since xsimd would not see an overload that is declared after it.
namespace xsimd::kernel {

template <>
XSIMD_INLINE pleat::detail::neon_batch<float> div(const pleat::detail::neon_batch<float>& a,
                                                  const pleat::detail::neon_batch<float>& b,
                                                  requires_arch<neon>) noexcept {
  return vdivq_f32(a, b);
}

#define PLEAT_EXACTLY(function, T, Replaced, instruction)                                   \
  template <>                                                                               \
  XSIMD_INLINE pleat::detail::neon_batch<T> function(const pleat::detail::neon_batch<T>& a, \
                                                     requires_arch<Replaced>) noexcept {    \
    return instruction(a);                                                                  \
  }

PLEAT_EXACTLY(sqrt, float, neon, vsqrtq_f32)
PLEAT_EXACTLY(ceil, float, common, vrndpq_f32)
PLEAT_EXACTLY(ceil, double, common, vrndpq_f64)
PLEAT_EXACTLY(floor, float, common, vrndmq_f32)
PLEAT_EXACTLY(floor, double, common, vrndmq_f64)
PLEAT_EXACTLY(trunc, float, common, vrndq_f32)
PLEAT_EXACTLY(trunc, double, common, vrndq_f64)
PLEAT_EXACTLY(nearbyint, float, common, vrndiq_f32)
PLEAT_EXACTLY(nearbyint, double, common, vrndiq_f64)

#undef PLEAT_EXACTLY

}  // namespace xsimd::kernel

#endif
