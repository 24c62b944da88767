// Instructions for integers that xsimd lacks. Those of x86 have one name here for registers of every width.
#pragma once

#include "../core/xsimd.hpp"
#include "lanes.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#if defined(__SSE2__) && PLEAT_VECTOR_BYTES != 0

#define PLEAT_AT_WIDTH(name, bytes, Register, intrinsic) \
  template <class V>                                     \
    requires(sizeof(V) == (bytes))                       \
  PLEAT_INLINE V name(V a, V b) {                        \
    return V(intrinsic(Register(a), Register(b)));       \
  }

#if PLEAT_VECTOR_BYTES == 64
#define PLEAT_DEFINE(name, suffix)                   \
  PLEAT_AT_WIDTH(name, 16, __m128i, _mm_##suffix)    \
  PLEAT_AT_WIDTH(name, 32, __m256i, _mm256_##suffix) \
  PLEAT_AT_WIDTH(name, 64, __m512i, _mm512_##suffix)
#elif PLEAT_VECTOR_BYTES == 32
#define PLEAT_DEFINE(name, suffix)                \
  PLEAT_AT_WIDTH(name, 16, __m128i, _mm_##suffix) \
  PLEAT_AT_WIDTH(name, 32, __m256i, _mm256_##suffix)
#else
#define PLEAT_DEFINE(name, suffix) PLEAT_AT_WIDTH(name, 16, __m128i, _mm_##suffix)
#endif

// Each gives the type that it is given, whatever its lanes then hold. All work within blocks of 16 bytes.
PLEAT_DEFINE(pack_to_int8, packs_epi16)
PLEAT_DEFINE(pack_to_uint8, packus_epi16)
PLEAT_DEFINE(pack_to_int16, packs_epi32)
PLEAT_DEFINE(add_pairs_of_products, madd_epi16)
PLEAT_DEFINE(signed_high_halves, mulhi_epi16)
PLEAT_DEFINE(unsigned_high_halves, mulhi_epu16)
PLEAT_DEFINE(add_eight_differences, sad_epu8)
PLEAT_DEFINE(add_saturated_bytes, adds_epu8)
#ifdef __SSE4_1__
PLEAT_DEFINE(pack_to_uint16, packus_epi32)
PLEAT_DEFINE(rounded_high_halves, mulhrs_epi16)
PLEAT_DEFINE(pick_bytes, shuffle_epi8)
#endif
#undef PLEAT_DEFINE
#undef PLEAT_AT_WIDTH

#endif

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
