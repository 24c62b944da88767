// Values of each element type that operations tend to get wrong.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include <pleat/core/operations.hpp>

namespace support {

using namespace pleat::detail;

template <class T> std::vector<int64> float_samples() {
  using limits = std::numeric_limits<T>;
  std::vector<int64> all{to_raw(limits::quiet_NaN())};
  for (const double x : {0.0,
                         0.3,
                         0.5,
                         1.0,
                         1.5,
                         2.0,
                         2.5,
                         3.0,
                         7.25,
                         88.5,
                         127.5,
                         128.0,
                         255.9,
                         256.0,
                         709.5,
                         32768.0,
                         65535.5,
                         3e9,
                         0x1p31,
                         0x1p32,
                         0x1p63,
                         0x1p64,
                         1e-20,
                         1e30,
                         double{limits::denorm_min()},
                         double{limits::min()},
                         double{limits::max()},
                         infinity})
    all.insert(all.end(), {to_raw(static_cast<T>(x)), to_raw(static_cast<T>(-x))});
  return all;
}

inline std::vector<int64> samples_of(element type) {
  if (type == element::boolean) return {0, 1};
  if (is_float(type)) return type == element::f32 ? float_samples<float>() : float_samples<double>();
  std::vector<int64> all;
  const int bits = 8 * size_of(type);
  const auto top = std::uint64_t{1} << (bits - 1);
  for (const std::uint64_t x :
       {0ULL, 1ULL, 2ULL, 3ULL, 7ULL, 100ULL, bits - 1ULL, bits + 0ULL, top - 1ULL, top + 0ULL, 0x5A5A5A5A5A5A5A5AULL})
    all.insert(all.end(), {wrapped(type, static_cast<int64>(x)), wrapped(type, static_cast<int64>(-x))});
  return all;
}

// Calls f(operands) for every choice of `arity` samples.
template <class Function> void for_each_choice(element type, int arity, Function f) {
  const std::vector<int64> all = samples_of(type), one{0};
  for (const int64 a : all)
    for (const int64 b : arity > 1 ? all : one)
      for (const int64 c : arity > 2 ? all : one) {
        const int64 operands[] = {a, b, c};
        f(operands);
      }
}

inline bool is_nan(element type, int64 value) { return is_float(type) && std::isnan(from_raw<double>(value)); }

// How many floats lie from one to the other.
inline double ulps_between(element type, int64 a, int64 b) {
  if (is_nan(type, a) || is_nan(type, b)) return is_nan(type, a) && is_nan(type, b) ? 0 : infinity;
  const auto rank = [&](int64 x) {
    const double size = std::fabs(from_raw<double>(x));
    const int64 steps = type == element::f32 ? std::bit_cast<std::int32_t>(static_cast<float>(size)) : to_raw(size);
    return static_cast<long double>(x < 0 ? -steps : steps);
  };
  return static_cast<double>(std::fabs(rank(a) - rank(b)));
}

inline long double number_in(element type, int64 value) {
  if (is_float(type)) return from_raw<double>(value);
  return type == element::u64 ? static_cast<long double>(static_cast<std::uint64_t>(value))
                              : static_cast<long double>(value);
}

}  // namespace support
