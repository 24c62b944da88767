// Closes what begin.hpp opened.

#pragma GCC diagnostic pop

#if defined(__clang__) && !defined(__CUDACC__)
#pragma float_control(pop)
#if PLEAT_FAST_MATH
#pragma clang optimize on
#endif
#elif PLEAT_FAST_MATH && !defined(__clang__)
#pragma GCC pop_options
#ifdef __CUDACC__
#pragma nv_diag_default 1675
#endif
#endif
