// How far CUDA's approximate functions may be from the truth, by the appendix "Mathematical Functions" of its guide.
#pragma once

#include <cmath>
#include <limits>

#include "support/samples.hpp"

namespace support {

struct documented_error {
  opcode op;
  int float_ulps;  // From the correctly rounded result.
  int double_ulps;
  long double (*truth)(long double) = nullptr;
  long double (*binary_truth)(long double, long double) = nullptr;
};

// Any other operation must give just what the C library does.
inline const documented_error documented_errors[] = {
    {opcode::cbrt, 1, 1, ::cbrtl},
    {opcode::exp, 2, 1, ::expl},
    {opcode::exp2, 2, 1, ::exp2l},
    {opcode::expm1, 1, 1, ::expm1l},
    {opcode::log, 1, 1, ::logl},
    {opcode::log2, 1, 1, ::log2l},
    {opcode::log10, 2, 1, ::log10l},
    {opcode::log1p, 1, 1, ::log1pl},
    {opcode::sin, 2, 2, ::sinl},
    {opcode::cos, 2, 2, ::cosl},
    {opcode::tan, 4, 2, ::tanl},
    {opcode::asin, 2, 2, ::asinl},
    {opcode::acos, 2, 2, ::acosl},
    {opcode::atan, 2, 2, ::atanl},
    {opcode::sinh, 3, 2, ::sinhl},
    {opcode::cosh, 2, 1, ::coshl},
    {opcode::tanh, 2, 1, ::tanhl},
    {opcode::asinh, 3, 3, ::asinhl},
    {opcode::acosh, 4, 3, ::acoshl},
    {opcode::atanh, 3, 2, ::atanhl},
    {opcode::erf, 2, 2, ::erfl},
    {opcode::erfc, 4, 5, ::erfcl},
    {opcode::tgamma, 5, 10, ::tgammal},
    {opcode::lgamma, 6, 4, ::lgammal},
    {opcode::pow, 4, 2, nullptr, ::powl},
    {opcode::hypot, 3, 2, nullptr, ::hypotl},
    {opcode::atan2, 3, 2, nullptr, ::atan2l},
};

// Here lgamma has zeros, which it reaches as the difference of larger terms, and CUDA states no bound.
inline bool is_among_zeros_of_lgamma(element type, long double x) {
  return type == element::f32 ? x > -10.001L && x < -2.264L : x > -23.0001L && x < -2.2637L;
}

// Whether CUDA may give `got` for op(a, b), where the C library gives something else.
inline bool is_within_documented_error(opcode op, element type, int64 a, int64 b, int64 got) {
  const bool is_single = type == element::f32;
  for (const documented_error& entry : documented_errors) {
    if (entry.op != op) continue;
    const long double x = number_in(type, a);
    const long double truth = entry.truth ? entry.truth(x) : entry.binary_truth(x, number_in(type, b));
    const int ulps = is_single ? entry.float_ulps : entry.double_ulps;

    // The same number of ulps, but of those terms.
    if (op == opcode::lgamma && is_among_zeros_of_lgamma(type, x) && std::isfinite(truth)) {
      const long double unit =
          is_single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
      const long double terms = ::lgammal(1 - x) + ::fabsl(truth) + 1;
      return ::fabsl(number_in(type, got) - truth) <= ulps * unit * terms;
    }
    const int64 rounded = is_single ? to_raw(static_cast<float>(truth)) : to_raw(static_cast<double>(truth));
    return ulps_between(type, got, rounded) <= ulps;
  }
  return false;
}

}  // namespace support
