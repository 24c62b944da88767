// Values ahead of a wave's front are subnormal, which x86 processors are very slow at.
#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace fitting {

// For this thread, and for pleat's while they work for it.
inline void flush_to_zero() {
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

}  // namespace fitting
