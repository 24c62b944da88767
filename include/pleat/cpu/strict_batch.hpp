// Keeps compiler flags from reordering the arithmetic inside xsimd's functions.
//
// xsimd may have been included before pleat, so no pragma of ours reaches it. But it does its arithmetic through a
// batch's operators, which can be specialised for an architecture of our own.
#pragma once

#include "architecture.hpp"
#include "lanes.hpp"
#include "neon.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// WebAssembly's own type for a register is one of integers, whatever it holds.
template <class T> using register_of = lanes<T, native_lanes<T>>;

// g++ simplifies each of xsimd's functions with the user's flags before it inlines it.
template <class T> PLEAT_INLINE void hide_from_fast_math([[maybe_unused]] native_batch<T>& b) {
#if PLEAT_FAST_MATH && !defined(__clang__)
  auto all = register_of<T>(b.data);
  hide<T, native_lanes<T>>(all);
  b.data = all;
#endif
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

namespace xsimd {

#define PLEAT_DEFINE(T, assignment)                                                                 \
  template <>                                                                                       \
  XSIMD_INLINE pleat::detail::native_batch<T>& pleat::detail::native_batch<T>::operator assignment( \
      const batch & other) noexcept {                                                               \
    batch operand = other;                                                                          \
    pleat::detail::hide_from_fast_math(operand);                                                    \
    auto result = pleat::detail::register_of<T>(this->data);                                        \
    result assignment pleat::detail::register_of<T>(operand.data);                                  \
    this->data = register_type(result);                                                             \
    pleat::detail::hide_from_fast_math(*this);                                                      \
    return *this;                                                                                   \
  }

// clang-format off
PLEAT_DEFINE(float, +=) PLEAT_DEFINE(float, -=) PLEAT_DEFINE(float, *=) PLEAT_DEFINE(float, /=)
PLEAT_DEFINE(double, +=) PLEAT_DEFINE(double, -=) PLEAT_DEFINE(double, *=) PLEAT_DEFINE(double, /=)
// clang-format on

#undef PLEAT_DEFINE

// xsimd makes a sign by choosing between 0 and -0, which g++ would take for one number.
#if PLEAT_FAST_MATH && !defined(__clang__)
#define PLEAT_DEFINE(T)                                                                                          \
  template <>                                                                                                    \
  XSIMD_INLINE pleat::detail::native_batch<T> select(const batch_bool<T, pleat::detail::native_arch>& condition, \
                                                     const pleat::detail::native_batch<T>& a,                    \
                                                     const pleat::detail::native_batch<T>& b) noexcept {         \
    auto first = a;                                                                                              \
    pleat::detail::hide_from_fast_math(first);                                                                   \
    return kernel::select<pleat::detail::native_arch>(condition, first, b, pleat::detail::native_arch{});        \
  }

        PLEAT_DEFINE(float) PLEAT_DEFINE(double)

#undef PLEAT_DEFINE
#endif

// clang would estimate xsimd's.
#if __has_builtin(__builtin_elementwise_sqrt)
            template <>
            XSIMD_INLINE pleat::detail::native_batch<float> sqrt(const pleat::detail::native_batch<float>& a) noexcept {
  using Floats = pleat::detail::register_of<float>;
  return pleat::detail::native_batch<float>::register_type(__builtin_elementwise_sqrt(Floats(a.data)));
}
#endif

// xsimd does this one sum without the operators, and guards it only from flags that a macro tells of. Each half of the
// integer becomes the low bits of a double, whose high bits are then subtracted.
#if defined(__clang__) && defined(__SSE2__) && PLEAT_VECTOR_BYTES < 64
template <>
XSIMD_INLINE pleat::detail::native_batch<double> batch_cast<double>(
    const pleat::detail::native_batch<std::int64_t>& whole) noexcept {
  using Bits = pleat::detail::lanes<std::uint64_t, PLEAT_VECTOR_BYTES / 8>;
  using Doubles = pleat::detail::native_batch<double>::register_type;
  const auto bits = Bits(whole.data);
  const auto high = Doubles((bits >> 32) ^ 0x4530000080000000);        // 2^84 + 2^63 more than its part.
  const auto low = Doubles((bits & 0xFFFFFFFF) | 0x4330000000000000);  // 2^52 more than its part.
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}
#endif

}  // namespace xsimd

#include "../core/end.hpp"
