// Takes floats to be finite without saying so in a macro: under g++ 12 by a pragma, and under clang by a flag.
#if !defined(__clang__)
#pragma GCC optimize("finite-math-only")
#undef __FINITE_MATH_ONLY__  // Newer versions do set the macros.
#undef __GCC_IEC_559
#endif

#include <pleat/run/float_check.hpp>

int main() {
  try {
    pleat::detail::check_floats();
  } catch (const pleat::error& refusal) {
    std::puts(refusal.what());
  }
}
