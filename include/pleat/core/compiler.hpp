// What pleat asks of the compiler beyond standard C++.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PLEAT_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define PLEAT_SANITIZED
#endif
#endif

// Forced inlining makes frames of a megabyte when not optimising, and sanitized builds that crawl.
#if defined(__OPTIMIZE__) && !defined(PLEAT_SANITIZED)
#define PLEAT_INLINE [[gnu::always_inline]] inline
#else
#define PLEAT_INLINE inline
#endif

// For functions that GPU kernels call too.
#ifdef __CUDACC__
#define PLEAT_ANYWHERE __host__ __device__
#else
#define PLEAT_ANYWHERE
#endif

#ifdef __CUDACC__
#define PLEAT_UNROLL
#else
#define PLEAT_UNROLL _Pragma("GCC unroll 16")
#endif

// PLEAT_ISA names the inline namespace of all code that depends on the instruction set. Without it the linker would
// pick one file's copy for all, and a file built for an old processor could run another's AVX2.
// PLEAT_VECTOR_BYTES is 0 where kernels are plain loops, which the compiler is left to vectorise.
#if defined(__CUDACC__)
#define PLEAT_VECTOR_BYTES 0
#define PLEAT_ISA_BASE nvcc
#elif defined(__AVX512VBMI__) && defined(__AVX512DQ__)
#define PLEAT_VECTOR_BYTES 64
#define PLEAT_PERMUTED_BYTES 1
#define PLEAT_ISA_BASE avx512_vbmi
#elif defined(__AVX512BW__) && defined(__AVX512DQ__)
#define PLEAT_PERMUTED_BYTES 2
#define PLEAT_VECTOR_BYTES 64
#define PLEAT_ISA_BASE avx512
#elif defined(__AVX2__)
#define PLEAT_VECTOR_BYTES 32
#define PLEAT_ISA_BASE avx2
#elif defined(__AVX__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_ISA_BASE avx
#elif defined(__SSE4_2__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_ISA_BASE sse4
#elif defined(__SSE2__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_ISA_BASE sse2
#elif defined(__aarch64__)
#define PLEAT_VECTOR_BYTES 16
#define PLEAT_ISA_BASE neon
#else
#define PLEAT_VECTOR_BYTES 0
#define PLEAT_ISA_BASE portable
#endif

// The narrowest elements that one instruction can pick from two registers; 0 if there is none.
#ifndef PLEAT_PERMUTED_BYTES
#define PLEAT_PERMUTED_BYTES 0
#endif

#define PLEAT_JOIN_EXPANDED(a, b) a##b
#define PLEAT_JOIN(a, b) PLEAT_JOIN_EXPANDED(a, b)

#if defined(__FMA__) || defined(__aarch64__)
#define PLEAT_HAS_FMA 1
#define PLEAT_ISA [[gnu::visibility("hidden")]] PLEAT_JOIN(PLEAT_ISA_BASE, _fma)
#else
#define PLEAT_HAS_FMA 0
#define PLEAT_ISA [[gnu::visibility("hidden")]] PLEAT_JOIN(PLEAT_ISA_BASE, _plain)
#endif
