// Refuses a build that takes floats to be finite in a way that no macro tells of. Its bounds could not be trusted.
#pragma once

#include "../core/extremes.hpp"
#include "../core/message.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// It takes the floats by value, as the arithmetic of bounds does.
inline bool keeps_special_values(double endless, double nan) { return endless == infinity && nan != nan; }

inline void check_floats() {
#if !(defined(__clang__) && __FINITE_MATH_ONLY__) || defined(__CUDACC__)  // Else PLEAT_KEEP_INFINITIES sees to it.
  const volatile int64 bits[] = {0x7FF0000000000000, 0x7FF8000000000000};
  if (!keeps_special_values(from_raw<double>(bits[0]), from_raw<double>(bits[1])))
    fail(
        "this file was compiled to assume no NaN or no infinity, by a pragma or a flag that pleat cannot see; use "
        "-ffinite-math-only or -ffast-math instead, or put the pragma after pleat's headers");
#endif
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
