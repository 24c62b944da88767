// Stops a program whose files, in the order in which they are linked, would run instructions that the processor lacks.
//
// The tape, inspection and a GPU call pass their types between files and use the standard library's inline functions.
// The linker keeps the first file's copy of each, so they are safe only if no earlier file needs a newer processor.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "begin.hpp"

// The newer builds of a dispatched library share no function.
#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && !(defined(PLEAT_DISPATCH_LEVEL) && defined(__AVX2__))

namespace pleat::detail {

// What this processor lacks for a file that has been checked, or null.
[[PLEAT_HIDDEN]] inline const char* feature_lacked_earlier = nullptr;

// Each file has its own, and they run in the order of linking. It runs on any processor, so it calls no inline
// function.
[[gnu::constructor(101), gnu::target("arch=x86-64,no-avx")]] static inline void check_link_order() {
  const char* lacked = nullptr;
  __builtin_cpu_init();
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the built-in takes only a bare literal.
#define PLEAT_NEEDS(macro, feature) lacked = PLEAT_IF(macro, !__builtin_cpu_supports(feature), false) ? feature : lacked
  PLEAT_NEEDS(__AVX512VBMI2__, "avx512vbmi2");
  PLEAT_NEEDS(__AVX512VBMI__, "avx512vbmi");
  PLEAT_NEEDS(__AVX512BW__, "avx512bw");
  PLEAT_NEEDS(__AVX512F__, "avx512f");
  PLEAT_NEEDS(__BMI2__, "bmi2");
  PLEAT_NEEDS(__FMA__, "fma");
  PLEAT_NEEDS(__AVX2__, "avx2");
  PLEAT_NEEDS(__AVX__, "avx");
  PLEAT_NEEDS(__SSE4_2__, "sse4.2");
  PLEAT_NEEDS(__SSE4_1__, "sse4.1");
  PLEAT_NEEDS(__SSSE3__, "ssse3");
#undef PLEAT_NEEDS

  if (lacked != nullptr) {
    feature_lacked_earlier = lacked;
  } else if (feature_lacked_earlier != nullptr) {
    std::fprintf(stderr,
                 "pleat: a file that needs %s, which this processor lacks, is linked before %s, which would run its "
                 "copies of the tape's, inspection's or a GPU call's functions; link the files for older processors "
                 "first, or use pleat_add_dispatched_library\n",
                 feature_lacked_earlier, __BASE_FILE__);
    std::abort();
  }
}

}  // namespace pleat::detail

#endif

#include "end.hpp"
