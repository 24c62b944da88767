// The table of operations: bits. On bools, the first four are the logical operators.
#pragma once

#include "arithmetic.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// The largest number with no bit above the top one of `x`.
constexpr double filled_with_ones(double x) {
  return x == infinity ? x : static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(x) + 1) - 1);
}

template <> struct operation<opcode::bit_and> {
  static constexpr signature about{"&", 2, domain::bits};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(a & b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    if (a.lo >= 0 || b.lo >= 0) return {0, lesser(a.lo >= 0 ? a.hi : infinity, b.lo >= 0 ? b.hi : infinity)};
    return rounded_to(type, {-filled_with_ones(-lesser(a.lo, b.lo)) - 1, greater(a.hi, b.hi)});
  }
};

struct mixes_bits {
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes both = hull(in[0], in[1]);
    const double top = filled_with_ones(both.magnitude());
    return rounded_to(type, {both.lo >= 0 ? 0 : -top - 1, top});
  }
};

template <> struct operation<opcode::bit_or> : mixes_bits {
  static constexpr signature about{"|", 2, domain::bits};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(a | b); }
};

template <> struct operation<opcode::bit_xor> : mixes_bits {
  static constexpr signature about{"^", 2, domain::bits};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(a ^ b); }
};

template <> struct operation<opcode::bit_not> {
  static constexpr signature about{"~", 1, domain::bits};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a) {
    if constexpr (std::same_as<T, bool>)
      return !a;
    else
      return T(~a);
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const double ones = is_signed_integer(type) ? -1 : type == element::u64 ? 0x1p64 : limits_of(type).hi;
    return rounded_to(type, sum_of({ones, ones}, negated(in[0])));
  }
};

template <class T> PLEAT_ANYWHERE constexpr bool shifts_all_out(T count) {
  return static_cast<std::uint64_t>(count) >= 8 * sizeof(T);
}

// 2 to the power of each count that leaves some bit in; a negative count acts as a huge one.
constexpr extremes shift_factors(extremes count) {
  const auto factor = [](double n) { return n > 52 ? infinity : static_cast<double>(int64{1} << static_cast<int>(n)); };
  return {factor(lesser(greater(count.lo, 0.0), 52.0)), count.lo < 0 ? infinity : factor(count.hi)};
}

template <> struct operation<opcode::shift_left> {
  static constexpr signature about{"<<", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T count) {
    return shifts_all_out(count) ? T(0) : T(wrapping<T>(a) << count);
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    return rounded_to(type, product_of(in[0], shift_factors(in[1])));
  }
};

template <> struct operation<opcode::shift_right> {
  static constexpr signature about{">>", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T count) {
    if (!shifts_all_out(count)) return T(a >> count);
    return std::is_signed_v<T> ? T(a >> (8 * sizeof(T) - 1)) : T(0);
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes quotient[] = {in[0], shift_factors(in[1])};
    const extremes result = operation<opcode::divide>::bounds(type, quotient);
    // The top 16 bits of a wide value are as good as a narrow one.
    const double kept = 8 * size_of(type) - in[1].lo;
    if (in[1].lo < 0 || kept > 16) return result;
    const auto count = static_cast<double>(int64{1} << static_cast<int>(greater(kept, 1.0)));
    const extremes limit = is_signed_integer(type) ? extremes{-count / 2, count / 2 - 1} : extremes{0, count - 1};
    return {lesser(greater(result.lo, limit.lo), in[0].finite() ? limit.hi : 0), lesser(result.hi, limit.hi)};
  }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
