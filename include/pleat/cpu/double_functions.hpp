// The functions of doubles whose forms in xsimd are not close enough.
#pragma once

#include "extended.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <int N> class double_functions {
  using math = extended_math<N>;
  using extended = typename math::extended;
  using V = lanes<double, N>;

 public:
  // `base` is not negative. NaN, and what would be 0 times infinity in the exponent, are left to the caller.
  PLEAT_INLINE static V power(V base, V exponent) {
    const extended log = math::logarithm(base);
    const extended product = math::exact_product(exponent, base == 0          ? math::all(-infinity)
                                                           : base == infinity ? base
                                                                              : log.high);
    const V limit = math::all(math::past_range);
    const V limited = smaller<double, N>(larger<double, N>(product.high, -limit), limit);
    return math::exponential({limited, limited == product.high ? product.low + exponent * log.low : V{}});
  }

  PLEAT_INLINE static V erf(V x) {
    const V far = 1 - erfc_of_size(x);
    const V square = x * x;
    return square < 1 ? x + x * math::template series<0, 19, erf_coefficient>(square) : x < 0 ? -far : far;
  }

  PLEAT_INLINE static V erfc(V x) {
    const V tail = erfc_of_size(x);
    return x < 0 ? 2 - tail : tail;
  }

 private:
  // Of Taylor's series for erf(x) / x - 1, in x^2.
  static constexpr double erf_coefficient(int k) {
    if (k == 0) return 0.12837916709551257;  // 2 / sqrt(pi) - 1, with the bits that subtracting would lose.
    return (k % 2 == 0 ? 2 : -2) * std::numbers::inv_sqrtpi * math::one_over_factorial(k) / (2 * k + 1);
  }

  // Of (1 + 2x) exp(x^2) erfc(x) - 1 in (x - 4) / (x + 4): a Chebyshev fit over [0, 28], good to 2e-18.
  static constexpr double erfc_coefficient(int k) {
    constexpr double fitted[] = {
        0.2329951186255525,     -0.13962111684056253,    0.015379652102619558,    0.06809705425469323,
        -0.10103906603629459,   0.09373283499833023,     -0.0663303658124095,     0.03716751553777026,
        -0.01619773405599449,   0.005031969975753176,    -0.0007577732973669146,  -0.00019925668432389153,
        0.00015062169704678355, -2.439924428312988e-05,  -1.1222046316669005e-05, 5.709784760966506e-06,
        2.9377854943443786e-07, -8.254699744871162e-07,  7.471952780500971e-08,   1.1005996198640057e-07,
        -1.799947545903142e-08, -1.4091982822555755e-08, 1.868487385473519e-09,   1.263782858042137e-09};
    return fitted[k];
  }

  PLEAT_INLINE static V erfc_of_size(V x) {
    const V size = smaller<double, N>(x < 0 ? -x : x, math::all(28));
    const V twice = size + size;
    const V one = math::all(1);
    const V fit = math::template series<0, 23, erfc_coefficient>(twice / (size + 4) - 1);
    const extended scale = math::over(math::exact_sum(one, fit),
                                      math::exact_sum(larger<double, N>(one, twice), smaller<double, N>(one, twice)));
    const V bell = math::exponential(math::exact_product(-size, size));
    return bell * scale.high + bell * scale.low;
  }
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
