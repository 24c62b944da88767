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

// These saturate as pleat's cast does, but without its branches.
template <class To, class From> __device__ __forceinline__ To whole_part(From x) {
  if constexpr (sizeof(To) == 8 && sizeof(From) == 4)
    return std::is_signed_v<To> ? To(__float2ll_rz(x)) : To(__float2ull_rz(x));
  else if constexpr (sizeof(To) == 8)
    return std::is_signed_v<To> ? To(__double2ll_rz(x)) : To(__double2ull_rz(x));
  else if constexpr (sizeof(To) == 4 && sizeof(From) == 4)
    return std::is_signed_v<To> ? To(__float2int_rz(x)) : To(__float2uint_rz(x));
  else if constexpr (sizeof(To) == 4)
    return std::is_signed_v<To> ? To(__double2int_rz(x)) : To(__double2uint_rz(x));
  else
    return To(lesser<int>(greater<int>(whole_part<int>(x), lowest_of<To>), highest_of<To>));
}

template <class To, class From> __device__ __forceinline__ To converted(From x) {
  if constexpr (!std::floating_point<From> || !std::integral<To> || std::same_as<To, bool>)
    return operation<opcode::cast>::value<To>(x);
  else if constexpr (sizeof(To) == 8 || sizeof(From) == 8)
    return whole_part<To>(is_a_nan(x) ? From{0} : x);  // Only the narrow instructions make a NaN 0.
  else
    return whole_part<To>(x);
}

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

template <class To, class From> PLEAT_IN_KERNEL To converted(From x) { return operation<opcode::cast>::value<To>(x); }

// A test's threads take turns.
template <opcode Op, class T> PLEAT_IN_KERNEL void combine_atomically(T* target, T value) {
  *target = in_thread<Op>(*target, value);
}

#endif

}  // namespace pleat::detail

#include "../core/end.hpp"
