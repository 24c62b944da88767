// The table of operations inside a kernel, and its atomic forms.
#pragma once

#include "words.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// pleat places its own fused multiply-adds, so a product must be hidden from the compiler's.
template <class T> PLEAT_IN_KERNEL T unfused_product(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4)
    return __fmul_rn(a, b);
  else
    return __dmul_rn(a, b);
#else
  const volatile T product = a * b;
  return product;
#endif
}

template <class T> PLEAT_IN_KERNEL T unfused_quotient(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4)
    return __fdiv_rn(a, b);
  else
    return __ddiv_rn(a, b);
#else
  const volatile T quotient = a / b;
  return quotient;
#endif
}

template <opcode Op, class... T> PLEAT_IN_KERNEL auto in_thread(T... operands) {
  if constexpr (Op == opcode::multiply && (std::floating_point<T> && ...))
    return unfused_product(operands...);
  else if constexpr (Op == opcode::divide && (std::floating_point<T> && ...))
    return unfused_quotient(operands...);
  else
    return operation<Op>::value(operands...);
}

#ifdef __CUDA_ARCH__

// An element narrower than 32 bits shares a word with others, so a call keeps such targets in padded scratch.
template <opcode Op, class T> __device__ __forceinline__ void combine_by_swapping(T* target, T value) {
  using word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const unsigned skipped = sizeof(T) >= 4 ? 0 : static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(target) % 4);
  word* const home = reinterpret_cast<word*>(reinterpret_cast<char*>(target) - skipped);
  const word mask = ~word{0} >> 8 * (sizeof(word) - sizeof(T)) << 8 * skipped;
  for (word seen = atomicCAS(home, 0, 0);;) {
    const T next = in_thread<Op>(from_bits<T>(static_cast<int64>(seen >> 8 * skipped)), value);
    const word wanted = (seen & ~mask) | static_cast<word>(to_bits(next)) << 8 * skipped, expected = seen;
    if (wanted == expected || (seen = atomicCAS(home, expected, wanted)) == expected) return;
  }
}

template <opcode Op, class T> __device__ __forceinline__ void combine_atomically(T* target, T value) {
  using bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  using ordered = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits>, bits>;
  if constexpr (Op == opcode::add && std::same_as<T, double>) {
    atomicAdd(target, value);
  } else if constexpr (Op == opcode::add && std::same_as<T, float>) {
    // The instruction flushes subnormals, which beside a larger term are lost anyway.
    if (fabsf(value) >= 0x1p-100f)
      atomicAdd(target, value);
    else if (value != 0)
      combine_by_swapping<Op>(target, value);
  } else if constexpr (Op == opcode::multiply || sizeof(T) < 4 || std::floating_point<T>) {
    combine_by_swapping<Op>(target, value);
  } else if constexpr (Op == opcode::min) {
    atomicMin(reinterpret_cast<ordered*>(target), value);
  } else if constexpr (Op == opcode::max) {
    atomicMax(reinterpret_cast<ordered*>(target), value);
  } else if constexpr (Op == opcode::add) {
    atomicAdd(reinterpret_cast<bits*>(target), value);
  } else if constexpr (Op == opcode::bit_and) {
    atomicAnd(reinterpret_cast<bits*>(target), value);
  } else if constexpr (Op == opcode::bit_or) {
    atomicOr(reinterpret_cast<bits*>(target), value);
  } else {
    atomicXor(reinterpret_cast<bits*>(target), value);
  }
}

#else

// A test's threads take turns.
template <opcode Op, class T> PLEAT_IN_KERNEL void combine_atomically(T* target, T value) {
  *target = in_thread<Op>(*target, value);
}

#endif

}  // namespace pleat::detail

#include "../core/end.hpp"
