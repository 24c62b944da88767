// Saturating arithmetic and counts of bits, as <numeric> and <bit> have them.
#pragma once

#include <limits>

#include "functions.hpp"

namespace pleat {
namespace detail {

template <class... E> constexpr element common_integer() {
  constexpr element type = common_element<E...>();
  static_assert(is_integer(type), "pleat: this function takes integers; cast<int>() the operand first");
  return is_integer(type) ? type : element::i32;
}

// Narrow operands are widened, which the passes turn into one saturating instruction. In wide ones, `b` is first
// clamped to what keeps the result in range.
template <class T> constexpr expr<T> saturated_sum(const expr<T>& a, const expr<T>& b) {
  using limits = std::numeric_limits<T>;
  if constexpr (is_narrow(element_of<T>))
    return saturate<T>(saturate<int>(a) + saturate<int>(b));
  else if constexpr (std::is_unsigned_v<T>)
    return a + min(b, ~a);
  else
    return a + clamp(b, limits::min() - min(a, 0), limits::max() - max(a, 0));
}

template <class T> constexpr expr<T> saturated_difference(const expr<T>& a, const expr<T>& b) {
  using limits = std::numeric_limits<T>;
  if constexpr (is_narrow(element_of<T>))
    return saturate<T>(saturate<int>(a) - saturate<int>(b));
  else if constexpr (std::is_unsigned_v<T>)
    return max(a, b) - b;
  else
    return a - clamp(b, max(a, -1) - limits::max(), min(a, -1) - limits::min());
}

template <class E> constexpr auto unsigned_bits_of(const E& e) {
  using Bits = std::make_unsigned_t<type_of<common_integer<E>()>>;
  return expr<Bits>(cast<Bits>(marked<opcode::may_wrap>(e)));
}

// Adds neighbouring counts of 1 bit, then of 2, and so on, in lanes as narrow as the operand.
template <class Bits> constexpr expr<int> count_ones(expr<Bits> counts) {
  constexpr int digits = std::numeric_limits<Bits>::digits;
  for (int width = 1; width < digits; width *= 2) {
    const auto low_halves = static_cast<Bits>(std::numeric_limits<Bits>::max() / ((std::uint64_t{1} << width) + 1));
    counts = (counts & low_halves) + (counts >> width & low_halves);
  }
  return cast<int>(min(counts, digits));  // The min tells the bounds analysis.
}

template <class Bits> constexpr expr<int> count_leading_zeros(expr<Bits> bits) {
  for (int width = 1; width < std::numeric_limits<Bits>::digits; width *= 2) bits |= bits >> width;
  return count_ones<Bits>(~bits);
}

template <class Bits> constexpr expr<int> count_trailing_zeros(const expr<Bits>& bits) {
  return count_ones<Bits>(~bits & cast<Bits>(bits - 1));
}

}  // namespace detail

template <class A, class B>
  requires detail::operands<A, B>
constexpr auto add_sat(const A& a, const B& b) {
  using T = detail::type_of<detail::common_integer<A, B>()>;
  return detail::saturated_sum<T>(detail::as<T>(a), detail::as<T>(b));
}

template <class A, class B>
  requires detail::operands<A, B>
constexpr auto sub_sat(const A& a, const B& b) {
  using T = detail::type_of<detail::common_integer<A, B>()>;
  return detail::saturated_difference<T>(detail::as<T>(a), detail::as<T>(b));
}

// These take a signed integer as its bits.
template <detail::is_expression E> constexpr auto popcount(const E& e) {
  return detail::count_ones(detail::unsigned_bits_of(e));
}
template <detail::is_expression E> constexpr auto countl_zero(const E& e) {
  return detail::count_leading_zeros(detail::unsigned_bits_of(e));
}
template <detail::is_expression E> constexpr auto countr_zero(const E& e) {
  return detail::count_trailing_zeros(detail::unsigned_bits_of(e));
}

}  // namespace pleat
