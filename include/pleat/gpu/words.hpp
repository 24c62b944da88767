// How numbers travel in a kernel's 64-bit parameter words: the host packs them, and the kernel unpacks.
#pragma once

#include <cstring>

#include "../plan/gpu_plan.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A value's own bytes, which unlike a cell need no conversion.
template <class T> PLEAT_IN_KERNEL int64 to_bits(T value) {
  int64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T> PLEAT_IN_KERNEL T from_bits(int64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// An interval, as a kernel tests it: with one wrapping subtraction.
struct stretch {
  int begin;
  unsigned extent;

  PLEAT_IN_KERNEL int64 end() const { return int64{begin} + extent; }
  PLEAT_IN_KERNEL bool contains(unsigned coordinate) const {
    return coordinate - static_cast<unsigned>(begin) < extent;
  }
};

inline int64 packed_stretch(int64 begin, int64 end) {
  return to_bits(stretch{static_cast<int>(begin), static_cast<unsigned>(greater<int64>(end - begin, 0))});
}

// Divides any number below 2^31 by multiplying (Granlund and Montgomery).
struct reciprocal {
  unsigned multiplier;
  unsigned shift;
};

inline void set_divisor(int64* words, int word, int64 divisor) {
  const auto d = static_cast<std::uint64_t>(lesser<int64>(divisor, INT_MAX));
  const auto shift = static_cast<unsigned>(std::bit_width(d - 1));
  words[word] = divisor;
  words[word + 1] =
      to_bits(reciprocal{static_cast<unsigned>((((std::uint64_t{1} << shift) - d) << 32) / d + 1), shift});
}

PLEAT_IN_KERNEL int64 amount_in(const int64* words, amount a) { return a >= 0 ? a : words[~a]; }

// Divides `rest` in place, and returns the remainder.
PLEAT_IN_KERNEL unsigned take_digit(unsigned& rest, const int64* words, amount base) {
  const unsigned whole = rest;
  if (base >= 0) {
    rest /= static_cast<unsigned>(base);
  } else {
    const auto r = from_bits<reciprocal>(words[~base + 1]);
    rest = (static_cast<unsigned>(std::uint64_t{whole} * r.multiplier >> 32) + whole) >> r.shift;
  }
  return whole - rest * static_cast<unsigned>(amount_in(words, base));
}

}  // namespace pleat::detail

#include "../core/end.hpp"
