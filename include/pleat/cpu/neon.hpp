// Exact arithmetic for our batches on AArch64. xsimd's own only estimates quotients and square roots of floats, inside
// its other functions too, and rounds through integers.
#pragma once

#include "architecture.hpp"

#include "../core/begin.hpp"

#ifdef __aarch64__

// Specialisations, since xsimd would not see an overload that is declared after it.
namespace xsimd::kernel {

template <>
XSIMD_INLINE pleat::detail::native_batch<float> div(const pleat::detail::native_batch<float>& a,
                                                    const pleat::detail::native_batch<float>& b,
                                                    requires_arch<neon>) noexcept {
  return vdivq_f32(a, b);
}

#define PLEAT_EXACTLY(function, T, Replaced, instruction)                                       \
  template <>                                                                                   \
  XSIMD_INLINE pleat::detail::native_batch<T> function(const pleat::detail::native_batch<T>& a, \
                                                       requires_arch<Replaced>) noexcept {      \
    return instruction(a);                                                                      \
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

#include "../core/end.hpp"
