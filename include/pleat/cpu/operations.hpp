// The table of operations on any number of lanes.
#pragma once

#include "convert.hpp"

#if defined(__SSE2__) || (defined(__aarch64__) && !defined(__CUDACC__)) || defined(__wasm_simd128__)
#include "vector_operations.hpp"
#endif

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#if PLEAT_VECTOR_BYTES == 0
constexpr bool has_vector_form(opcode) { return false; }
template <opcode Op, class T, int N> T vector_function(T, T);
template <opcode Op, class T, int N> T on_register(T, T, T);
#endif

// pleat places its own fused multiply-adds. The compiler's would differ from one kernel to the next.
template <class T, int N> PLEAT_INLINE lanes<T, N> unfusable(lanes<T, N> product) {
#if PLEAT_HAS_FMA || defined(__FMA4__) || defined(__AVX512F__)
  hide<T, N>(product);
#endif
  return product;
}

// A branch that is foreseen keeps a load from waiting for its index to be clamped.
PLEAT_INLINE bool is_nearly_always_inside(int index, int begin, int end) {
  const unsigned extent = (static_cast<unsigned>(end) - static_cast<unsigned>(begin)) * (end > begin);
  return __builtin_expect_with_probability(static_cast<unsigned>(index) - static_cast<unsigned>(begin) < extent, 1,
                                           0.999);
}

template <opcode Op, class T, int N>
using result_element = std::conditional_t<N != 1 && result_of(Op, element::u8) == element::boolean, mask_element<T>,
                                          type_of<result_of(Op, element_of<T>)>>;

// Unary operations ignore b, and binary ones c.
template <opcode Op, class T, int N>
PLEAT_INLINE lanes<result_element<Op, T, N>, N> operate(const lanes<T, N>& a, [[maybe_unused]] const lanes<T, N>& b,
                                                        [[maybe_unused]] const lanes<T, N>& c) {
  if constexpr (is_split<T, N>)
    return {operate<Op, T, N / 2>(a.low, b.low, c.low), operate<Op, T, N / 2>(a.high, b.high, c.high)};
  else if constexpr (Op == opcode::multiply && std::floating_point<T>)
    return unfusable<T, N>(a * b);
  else if constexpr (Op == opcode::divide && std::floating_point<T>)
    return unfusable<T, N>(a / b);  // By 4, it is a product.
  else if constexpr (has_vector_form(Op))
    return vector_function<Op, T, N>(a, b);
  else if constexpr (Op == opcode::min)
    return smaller<T, N>(a, b);
  else if constexpr (Op == opcode::max)
    return larger<T, N>(a, b);
  else if constexpr (Op == opcode::clamp)
    return smaller<T, N>(larger<T, N>(b, a), c);
  else if constexpr (N > 1)
    return on_register<Op, T, N>(a, b, c);
  else if constexpr (is_clamping_edge(Op))
    return is_nearly_always_inside(a, b, c) ? a : operation<Op>::value(a, b, c);
  else if constexpr (operation<Op>::about.arity == 1)
    return operation<Op>::value(a);
  else if constexpr (operation<Op>::about.arity == 2)
    return operation<Op>::value(a, b);
  else
    return operation<Op>::value(a, b, c);
}

template <class T, int N>
PLEAT_INLINE lanes<T, N> blended(const lanes<mask_element<T>, N>& mask, const lanes<T, N>& a, const lanes<T, N>& b) {
  if constexpr (is_split<T, N>)
    return {blended<T, N / 2>(mask.low, a.low, b.low), blended<T, N / 2>(mask.high, a.high, b.high)};
  else
    return either(mask < 0, a, b);
}

template <opcode Op, class T, int N> PLEAT_INLINE T across(const lanes<T, N>& v) {
  if constexpr (N == 1) {
    return v;
  } else {
    const auto high = high_half<T, N>(v);
    return across<Op, T, N / 2>(operate<Op, T, N / 2>(low_half<T, N>(v), high, high));
  }
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
