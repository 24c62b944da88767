// Architectures of our own for xsimd, whose batches and operations can be specialised without touching the user's.
#pragma once

#include "../core/xsimd.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

template <class Base> struct own_arch : Base {};

#ifdef __aarch64__
template <class T, int N> using arch_for = own_arch<xsimd::neon64>;
#elif defined(__wasm__)
template <class T, int N> using arch_for = own_arch<xsimd::wasm>;
#else
template <class T, int N> using arch_for = own_arch<typename xsimd::make_sized_batch_t<T, N>::arch_type>;
#endif

using native_arch = arch_for<float, PLEAT_VECTOR_BYTES / sizeof(float)>;

template <class T, int N> using batch_of = xsimd::batch<T, arch_for<T, N>>;
template <class T> using native_batch = xsimd::batch<T, native_arch>;

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

namespace xsimd::types {

// xsimd's own way to derive a register has a constructor, which g++ would not inline here under -ffast-math.
template <class T, class Base> struct simd_register<T, pleat::detail::own_arch<Base>> {
  using register_type = typename simd_register<T, Base>::register_type;
  register_type data;

  XSIMD_INLINE operator register_type() const noexcept { return data; }
};

template <class T, class Base>
struct has_simd_register<T, pleat::detail::own_arch<Base>> : has_simd_register<T, Base> {};

#if defined(__aarch64__)
template <class T>
struct get_bool_simd_register<T, pleat::detail::native_arch>
    : detail::neon_bool_simd_register<T, pleat::detail::native_arch> {};
#elif PLEAT_VECTOR_BYTES == 64
template <class T> struct get_bool_simd_register<T, pleat::detail::native_arch> : get_bool_simd_register<T, avx512f> {};
#endif

}  // namespace xsimd::types

#include "../core/end.hpp"
