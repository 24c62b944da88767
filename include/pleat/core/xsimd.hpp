// xsimd, without false warnings or errors.
#pragma once

// g++ 12 takes the undefined vectors in its own AVX-512 intrinsics for mistakes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 2189  // Of attributes on a template's second declaration.
// If this is defined, xsimd does without a __builtin_shufflevector whose dots nvcc would drop.
#ifndef XSIMD_WITH_EMULATED
#define XSIMD_WITH_EMULATED 0
#endif
#endif

#if defined(__CUDACC__) && defined(__AVX__)
// In the initialiser of a constexpr variable, nvcc takes any `a != b` of dependent types for a bool. So it rejects two
// `constexpr int lane_idx = (a != b).mask()` in xsimd. These macros make them const, and the blends that use them skip
// to the name.
#include <immintrin.h>
#pragma push_macro("_mm256_blend_ps")
#pragma push_macro("_mm256_blend_pd")
#undef _mm256_blend_ps
#undef _mm256_blend_pd
// clang-format off
#define lane_idx unused [[maybe_unused]] = 0; const int also_unused [[maybe_unused]] = 0, lane_idx
// clang-format on
#define PLEAT_SECOND_OF(first, second, ...) second
#define _mm256_blend_ps(a, b, mask) __builtin_ia32_blendps256(a, b, PLEAT_SECOND_OF(mask, mask))
#define _mm256_blend_pd(a, b, mask) __builtin_ia32_blendpd256(a, b, PLEAT_SECOND_OF(mask, mask))
#include <xsimd/xsimd.hpp>
#undef lane_idx
#undef PLEAT_SECOND_OF
#pragma pop_macro("_mm256_blend_ps")
#pragma pop_macro("_mm256_blend_pd")
#elif !(defined(__CUDACC__) && defined(__aarch64__))  // NEON is untested under nvcc.
#include <xsimd/xsimd.hpp>
#endif

#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif
#pragma GCC diagnostic pop
