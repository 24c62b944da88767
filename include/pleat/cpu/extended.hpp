// Arithmetic on sums of two doubles, for functions that would magnify the error of one.
#pragma once

#include "batch.hpp"
#include "convert.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <int N> struct extended_math {
  using V = lanes<double, N>;
  using Bits = lanes<std::uint64_t, N>;

  // The sum of the two, of which `low` is far the smaller.
  struct extended {
    V high, low;
  };

  static constexpr double past_range = 800;               // Its exponential overflows, and its negative's is 0.
  static constexpr double ln2_high = 0x1.62e42fefa38p-1;  // Short enough for exact products with exponents.
  static constexpr double ln2_low = 0x1.ef35793c7673p-45;
  static constexpr double whole_shift = 0x1.8p52;  // Adding it leaves the nearest whole number in the low bits.
  static constexpr int mantissa_bits = 52, exponent_bias = 1023;

  PLEAT_INLINE static V all(double x) { return broadcast<double, N>(x); }

  // `larger` is 0, or no smaller in size than `smaller`.
  PLEAT_INLINE static extended exact_sum(V larger, V smaller) {
    const V sum = larger + smaller;
    return {sum, (larger - sum) + smaller};
  }

  PLEAT_INLINE static extended exact_product(V a, V b) {
    V product = a * b;
    hide<double, N>(product);  // Fused into a later sum, it would not be the value whose error is found here.
    if constexpr (PLEAT_HAS_FMA) {
      const auto batch = [](V v) { return to_batch<double, N>(v); };
      return {product, from_batch<double, N>(xsimd::fms(batch(a), batch(b), batch(product)))};
    } else {
      // Dekker's product. Halving by a mask cannot overflow, and leaves an error near 2^-104.
      constexpr std::uint64_t upper_half = ~std::uint64_t{0} << 27;
      const V a_high = V(Bits(a) & upper_half);
      const V a_low = a - a_high;
      const V b_high = V(Bits(b) & upper_half);
      const V b_low = b - b_high;
      return {product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low};
    }
  }

  PLEAT_INLINE static extended times(extended a, extended b) {
    const extended product = exact_product(a.high, b.high);
    return {product.high, product.low + (a.high * b.low + a.low * b.high)};
  }

  PLEAT_INLINE static extended over(extended a, extended b) {
    const V reciprocal = 1 / b.high;
    V quotient = a.high * reciprocal;
    hide<double, N>(quotient);
    const extended back = times({quotient, V{}}, b);
    return {quotient, ((a.high - back.high) + (a.low - back.low)) * reciprocal};
  }

  // The sum of Coefficient(k) x^(k - First) for k from First to Last. Taking terms in pairs halves the latency.
  template <int First, int Last, double (*Coefficient)(int)> PLEAT_INLINE static V series(V x) {
    constexpr double first = Coefficient(First);
    constexpr double second = Coefficient(First + 1);
    if constexpr (First + 1 == Last)
      return first + second * x;
    else
      return (first + second * x) + x * x * series<First + 2, Last, Coefficient>(x);
  }
  static constexpr double two_over_odd(int k) { return 2.0 / (2 * k + 1); }
  static constexpr double one_over_factorial(int k) { return k == 0 ? 1 : one_over_factorial(k - 1) / k; }

  // x is 2^e m, with m between the square roots of 1/2 and 2. Then log m is 2 atanh s, for s = (m - 1) / (m + 1).
  PLEAT_INLINE static extended logarithm(V x) {
    constexpr auto least_m = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    const auto is_subnormal = x < 0x1p-1022;
    const Bits bits = Bits(is_subnormal ? x * 0x1p54 : x);
    const Bits biased = (bits + (one - least_m)) >> mantissa_bits;
    const V m = V(bits - (biased << mantissa_bits) + one);
    const V e = V(biased | Bits(all(whole_shift))) -
                (is_subnormal ? all(whole_shift + exponent_bias + 54) : all(whole_shift + exponent_bias));

    const extended s = over({m - 1, V{}}, exact_sum(all(2), m - 1));
    const extended square = times(s, s);
    constexpr double lost_from_two_thirds = 0x1p-53 / 3;
    const extended factor = exact_sum(all(2.0 / 3), square.high * series<2, 13, two_over_odd>(square.high));
    const extended tail =
        times(times(s, square), {factor.high, factor.low + lost_from_two_thirds + square.low * two_over_odd(2)});
    const extended log_m = exact_sum(2 * s.high, tail.high);
    const extended sum = exact_sum(e * ln2_high, log_m.high);
    return exact_sum(sum.high, sum.low + (log_m.low + (2 * s.low + tail.low) + e * ln2_low));
  }

  PLEAT_INLINE static V two_to(V whole) { return V(Bits(whole + (whole_shift + exponent_bias)) << mantissa_bits); }
  PLEAT_INLINE static V nearest_whole(V x) { return (x + whole_shift) - whole_shift; }

  // 2^k e^r, for a small r. 2^k comes in two factors, so that subnormal and infinite results need no other care.
  // `x` is no larger in size than past_range.
  PLEAT_INLINE static V exponential(extended x) {
    const V k = nearest_whole(x.high * std::numbers::log2e);
    const V half_of_k = nearest_whole(k * 0.5);
    const V r = x.high - k * ln2_high;
    const V r_low = x.low - k * ln2_low;
    const extended linear = exact_sum(all(1), r);
    const V rest = r * r * series<2, 13, one_over_factorial>(r);
    const V near_one = linear.high + (rest + (linear.low + r_low * (linear.high + rest)));
    return near_one * two_to(half_of_k) * two_to(k - half_of_k);
  }
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
