// Closes what begin.hpp opened, so that none of it reaches the user's code.

#pragma GCC diagnostic pop

#if defined(__clang__) && !defined(__CUDACC__) && !defined(__wasm__)
#pragma float_control(pop)
#if PLEAT_FAST_MATH
#pragma clang optimize on
#endif
#elif PLEAT_FAST_MATH && !defined(__clang__)
#pragma GCC pop_options
#endif

#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif

#undef PLEAT_ANYWHERE
#undef PLEAT_BUILD
#undef PLEAT_COMMA_IF_1
#undef PLEAT_COMPOUND_ASSIGNMENTS
#undef PLEAT_DIGIT
#undef PLEAT_FAMILY
#undef PLEAT_FAST_MATH
#undef PLEAT_FEATURES
#undef PLEAT_HAS_FMA
#undef PLEAT_HIDDEN
#undef PLEAT_HOST_AND_DEVICE
#undef PLEAT_IF
#undef PLEAT_INLINE
#undef PLEAT_IN_KERNEL
#undef PLEAT_ISA
#undef PLEAT_JOIN
#undef PLEAT_JOIN_4
#undef PLEAT_JOIN_EXPANDED
#undef PLEAT_KEEP_INFINITIES
#undef PLEAT_KERNEL_LAMBDA
#undef PLEAT_KERNEL_UNROLL
#undef PLEAT_PERMUTED_BYTES
#undef PLEAT_PICKS_BYTES
#undef PLEAT_PRINTF
#undef PLEAT_SANITIZED
#undef PLEAT_SECOND
#undef PLEAT_SECOND_EXPANDED
#undef PLEAT_STRICT_INLINE
#undef PLEAT_STRING
#undef PLEAT_UNROLL
#undef PLEAT_VECTOR_BYTES
