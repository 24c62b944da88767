// Opens a stretch of pleat's own code, which end.hpp closes. Within it pleat's macros are defined, and floats follow
// IEEE 754 whatever the compiler's flags. A header includes it after all its other includes.

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PLEAT_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define PLEAT_SANITIZED 1
#endif
#endif

#ifdef PLEAT_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

// Whether the file is known to be built with -ffast-math or a part of it. clang tells only of -ffinite-math-only.
#if __FINITE_MATH_ONLY__ || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#define PLEAT_FAST_MATH 1
#else
#define PLEAT_FAST_MATH 0
#endif

#if PLEAT_FAST_MATH && defined(__wasm__)
#error "pleat: for WebAssembly, clang cannot keep -ffast-math out of pleat's code; build this file without it"
#endif

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675  // nvcc does not know g++'s pragmas, but passes them on.
#endif

// g++ inlines no function that has these options into one that lacks them, unless it is forced to.
#if defined(__clang__) && !defined(__CUDACC__) && !defined(__wasm__)
#pragma float_control(precise, on, push)
#elif PLEAT_FAST_MATH && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("no-unsafe-math-optimizations", "no-associative-math", "no-reciprocal-math")
#pragma GCC optimize("no-finite-math-only", "signed-zeros", "no-allow-store-data-races")
#endif

// pleat counts and indexes in signed integers, which clang's -Wconversion objects to at every subscript.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"

// Forced inlining makes frames of a megabyte when not optimising, and sanitized builds that crawl.
#if defined(__OPTIMIZE__) && !defined(PLEAT_SANITIZED)
#define PLEAT_INLINE [[gnu::always_inline]] inline
#else
#define PLEAT_INLINE inline
#endif

// For a function that tests for NaN or infinity, or whose order of operations matters, and that the user's code calls.
// Inlined there, it would be optimised with the user's flags.
#if PLEAT_FAST_MATH && !defined(__clang__)
#define PLEAT_STRICT_INLINE inline
#else
#define PLEAT_STRICT_INLINE PLEAT_INLINE
#endif

// In spite of the pragma, clang still takes every float that is passed, returned or chosen to be finite. So a header
// whose floats are often infinite turns the optimiser off, for all but what is forced inline.
#if PLEAT_FAST_MATH && defined(__clang__) && !defined(__CUDACC__)
#define PLEAT_KEEP_INFINITIES _Pragma("clang optimize off")
#else
#define PLEAT_KEEP_INFINITIES
#endif

// For the small functions of kernels, which GPU kernels call too.
#if PLEAT_FAST_MATH && defined(__OPTIMIZE__) && !defined(__CUDA_ARCH__)
#define PLEAT_ANYWHERE [[gnu::always_inline]] PLEAT_HOST_AND_DEVICE
#else
#define PLEAT_ANYWHERE PLEAT_HOST_AND_DEVICE
#endif

#ifdef __CUDACC__
#define PLEAT_HOST_AND_DEVICE __host__ __device__
#else
#define PLEAT_HOST_AND_DEVICE
#endif

// An attribute that keeps a symbol from other shared libraries, as Windows does unasked.
#ifdef _WIN32
#define PLEAT_HIDDEN
#else
#define PLEAT_HIDDEN gnu::visibility("hidden")
#endif

// MinGW's "printf" is Microsoft's old one, though C++ programs get a standard one.
#ifdef __MINGW32__
#define PLEAT_PRINTF __MINGW_PRINTF_FORMAT
#else
#define PLEAT_PRINTF printf
#endif

#define PLEAT_UNROLL _Pragma("GCC unroll 16")

// Everything in a GPU's kernel must be inlined, so that its shapes become constants and its values stay in registers.
// Under -G nothing would then be simplified, and nvcc would run out of memory.
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
#define PLEAT_IN_KERNEL PLEAT_ANYWHERE __forceinline__
#define PLEAT_KERNEL_LAMBDA __attribute__((always_inline))
#define PLEAT_KERNEL_UNROLL(times) _Pragma(PLEAT_STRING(unroll times))
#else
#define PLEAT_IN_KERNEL PLEAT_ANYWHERE inline
#define PLEAT_KERNEL_LAMBDA
#define PLEAT_KERNEL_UNROLL(times)
#endif
#define PLEAT_STRING(words) #words

// Each compound assignment, with its operator and its operation.
#define PLEAT_COMPOUND_ASSIGNMENTS(DEFINE) \
  DEFINE(+=, +, add)                       \
  DEFINE(-=, -, subtract)                  \
  DEFINE(*=, *, multiply)                  \
  DEFINE(/=, /, divide)                    \
  DEFINE(%=, %, modulo)                    \
  DEFINE(&=, &, bit_and)                   \
  DEFINE(|=, |, bit_or)                    \
  DEFINE(^=, ^, bit_xor)                   \
  DEFINE(<<=, <<, shift_left)              \
  DEFINE(>>=, >>, shift_right)

// PLEAT_VECTOR_BYTES is 0 where kernels are plain loops, which the compiler is left to vectorise.
#if defined(__AVX512BW__) && defined(__AVX512DQ__)
#define PLEAT_VECTOR_BYTES 64
#define PLEAT_FAMILY avx512_
#elif defined(__AVX2__)
#define PLEAT_VECTOR_BYTES 32
#define PLEAT_FAMILY avx2_
#elif defined(__SSE2__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_FAMILY sse_
#elif defined(__aarch64__) && !defined(__CUDACC__)  // NEON is untested under nvcc.
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_FAMILY neon_
#elif defined(__wasm_simd128__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_FAMILY wasm_
#else
#define PLEAT_VECTOR_BYTES 0
#define PLEAT_FAMILY portable_
#endif

// The narrowest elements that one instruction can pick from two registers; 0 if there is none.
#if PLEAT_VECTOR_BYTES == 64 && defined(__AVX512VBMI__)
#define PLEAT_PERMUTED_BYTES 1
#elif PLEAT_VECTOR_BYTES == 64
#define PLEAT_PERMUTED_BYTES 2
#else
#define PLEAT_PERMUTED_BYTES 0
#endif

// Whether one instruction can pick any of 16 bytes for each lane.
#if PLEAT_VECTOR_BYTES != 0 && (defined(__SSE4_1__) || defined(__aarch64__))
#define PLEAT_PICKS_BYTES 1
#else
#define PLEAT_PICKS_BYTES 0
#endif

#if defined(__FMA__) || defined(__aarch64__)
#define PLEAT_HAS_FMA 1
#else
#define PLEAT_HAS_FMA 0
#endif

// The linker keeps one file's copy of an inline function for all, so a file built for an old processor could run
// another's AVX2. Whatever a call runs is therefore in an inline namespace that is named for the build. Its name has an
// octal digit for each three of the features that a compiler may use unasked, and of the options that change the code.
#define PLEAT_JOIN_EXPANDED(a, b) a##b
#define PLEAT_JOIN(a, b) PLEAT_JOIN_EXPANDED(a, b)
#define PLEAT_JOIN_4(a, b, c, d) PLEAT_JOIN(PLEAT_JOIN(PLEAT_JOIN(a, b), c), d)

// Gives `yes` if `flag` is a macro for 1, for only then does a comma appear before it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the operands are pasted into a name.
#define PLEAT_IF(flag, yes, no) PLEAT_SECOND(PLEAT_JOIN(PLEAT_COMMA_IF_, flag) yes, no, unused)
#define PLEAT_COMMA_IF_1 unused,
#define PLEAT_SECOND(...) PLEAT_SECOND_EXPANDED(__VA_ARGS__)
#define PLEAT_SECOND_EXPANDED(first, second, ...) second
#define PLEAT_DIGIT(a, b, c) \
  PLEAT_IF(a, PLEAT_IF(b, PLEAT_IF(c, 7, 6), PLEAT_IF(c, 5, 4)), PLEAT_IF(b, PLEAT_IF(c, 3, 2), PLEAT_IF(c, 1, 0)))

// clang-format off
#ifdef __aarch64__
#define PLEAT_FEATURES PLEAT_JOIN_4(                                                                  \
    PLEAT_DIGIT(__ARM_FEATURE_ATOMICS, __ARM_FEATURE_RCPC, __ARM_FEATURE_CSSC),                       \
    PLEAT_DIGIT(__ARM_FEATURE_SVE, __ARM_FEATURE_SVE2, __ARM_FEATURE_MOPS),                           \
    PLEAT_DIGIT(__ARM_FEATURE_DOTPROD, __ARM_FEATURE_MATMUL_INT8, __ARM_FEATURE_SHA3),                \
    PLEAT_DIGIT(__ARM_FEATURE_COMPLEX, __ARM_FEATURE_FRINT, __ARM_FEATURE_FP16_SCALAR_ARITHMETIC))
#else
#define PLEAT_FEATURES PLEAT_JOIN_4(                                                                  \
    PLEAT_JOIN_4(PLEAT_DIGIT(__SSE3__, __SSSE3__, __SSE4_1__),                                        \
                 PLEAT_DIGIT(__SSE4_2__, __POPCNT__, __MOVBE__),                                      \
                 PLEAT_DIGIT(__AVX__, __FMA__, __F16C__),                                             \
                 PLEAT_DIGIT(__BMI__, __BMI2__, __LZCNT__)),                                          \
    PLEAT_JOIN_4(PLEAT_DIGIT(__AVX512F__, __AVX512VL__, __AVX512CD__),                                \
                 PLEAT_DIGIT(__AVX512BW__, __AVX512DQ__, __AVX512VBMI__),                             \
                 PLEAT_DIGIT(__AVX512VBMI2__, __AVX512BITALG__, __AVX512VPOPCNTDQ__),                 \
                 PLEAT_DIGIT(__AVX512VNNI__, __AVX512IFMA__, __AVX512FP16__)),                        \
    PLEAT_JOIN(PLEAT_DIGIT(__AVXVNNI__, __AVXIFMA__, __GFNI__),                                       \
               PLEAT_DIGIT(__AVX10_2__, __APX_F__, __TBM__)),                                         \
    PLEAT_DIGIT(__SSE4A__, __FMA4__, __XOP__))
#endif

#define PLEAT_BUILD PLEAT_JOIN_4(PLEAT_FAMILY, PLEAT_FEATURES,                                        \
    PLEAT_DIGIT(__EXCEPTIONS, __NO_INLINE__, PLEAT_SANITIZED),                                        \
    PLEAT_JOIN(PLEAT_DIGIT(PLEAT_FAST_MATH, __FINITE_MATH_ONLY__, __FAST_MATH__),                     \
               PLEAT_IF(__CUDACC__, _nvcc, )))
// clang-format on

// The same namespace, hidden from other shared libraries: g++ makes a visible constant unique in the process, and its
// library can then never be unloaded. PLEAT_BUILD is for types that are members of visible ones, as g++ requires.
#define PLEAT_ISA [[PLEAT_HIDDEN]] PLEAT_BUILD
