// Random numbers that are pure functions of integers, so that no schedule or thread count can change them.
#pragma once

#include <numbers>

#include "cmath.hpp"

namespace pleat {
namespace detail {

using random_word = expr<std::uint32_t>;
using random_block = list<random_word>;  // Of four words.

// Threefry-4x32 with 13 rounds, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
// (2011). It only adds, rotates and exclusive-ors words of 32 bits, which every target does in lanes.
constexpr random_block threefry(random_block x, random_block key) {
  constexpr int rounds = 13;
  constexpr int rotations[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}};
  constexpr std::uint32_t parity = 0x1BD11BDA;
  const auto mix = [&](int into, int from, int rotation) {
    x[into] += x[from];
    x[from] = (x[from] << rotation | x[from] >> (32 - rotation)) ^ x[into];
  };

  const random_word fifth = key[0] ^ key[1] ^ key[2] ^ key[3] ^ parity;
  key.push(fifth);
  for (int round = 0; round < rounds; ++round) {
    if (round % 4 == 0) {
      for (int i = 0; i < 3; ++i) x[i] += key[(round / 4 + i) % 5];
      x[3] += key[(round / 4 + 3) % 5] + round / 4;
    }
    mix(0, round % 2 == 0 ? 1 : 3, rotations[round % 8][0]);
    mix(2, round % 2 == 0 ? 3 : 1, rotations[round % 8][1]);
  }
  return x;
}

// An integer as low + 2^32 excess, with `low` taken as signed. So the words depend on its value and not on its type,
// and an int has no excess.
struct integer_words {
  random_word low;
  random_word excess;
};

template <class E> constexpr integer_words words_of(const E& e) {
  constexpr element type = kind_of<E>().type;
  static_assert(!is_float(type), "pleat: random numbers are functions of integers; cast<int>() the float");
  const random_word low = cast<std::uint32_t>(e);
  if constexpr (holds(element::i32, type))
    return {low, 0};
  else
    return {low, cast<std::uint32_t>(cast<std::int64_t>(e) >> 32) + (low >> 31)};
}

// The first four indices are the counter. The key has the seed, a fifth index, and a hash of their number and excesses.
template <class Seed, class... Index> constexpr random_block random_block_for(const Seed& seed, const Index&... index) {
  constexpr int count = sizeof...(Index);
  static_assert(count <= 5,
                "pleat: a random number takes a seed and at most five indices; combine two, as in i + n * j");
  constexpr std::uint32_t golden_ratio = 0x9E3779B9;
  random_block low;
  random_word hash = count;
  const auto take = [&](const integer_words& words) {
    low.push(words.low);
    hash = hash * golden_ratio + words.excess;
  };
  (take(words_of(index)), ...);
  while (low.size() < 5) take({0, 0});

  const integer_words own = words_of(seed);
  return threefry({low[0], low[1], low[2], low[3]}, {own.low, own.excess, low[4], hash});
}

// A multiple of 2^-24 or 2^-53. Every step is exact, so all targets agree.
template <class T> constexpr expr<T> uniform_from(const random_word& first, const random_word& second) {
  if constexpr (std::same_as<T, float>)
    return cast<float>(cast<int>(first >> 8)) * 0x1p-24f;
  else
    return cast<double>(cast<int>(first >> 5)) * 0x1p-27 + cast<double>(cast<int>(second >> 6)) * 0x1p-53;
}

// By Box and Muller's method. A float's radius takes 31 bits, so that the tails reach 6.5 deviations.
template <class T> constexpr expr<T> normal_from(const random_block& words) {
  expr<T> above_zero = 1 - uniform_from<T>(words[0], words[1]);
  if constexpr (std::same_as<T, float>) above_zero = (cast<float>(cast<int>(words[0] >> 1)) + 1) * 0x1p-31f;
  const expr<T> angle = (uniform_from<T>(words[2], words[3]) - 0.5) * (2 * std::numbers::pi);
  return sqrt(-2 * log(above_zero)) * cos(angle);
}

template <class T> constexpr element random_float() {
  constexpr bool is_right = std::same_as<T, float> || std::same_as<T, double>;
  static_assert(is_right, "pleat: this gives a float or a double; for an integer, use random_bits(seed, i) % n");
  return std::same_as<T, double> ? element::f64 : element::f32;
}

}  // namespace detail

template <class Seed, class... Index>
  requires detail::operands<Seed, Index...>
constexpr auto random_bits(const Seed& seed, const Index&... index) {
  const detail::random_block words = detail::random_block_for(seed, index...);
  return words[0];
}

// In [0, 1).
template <class T, class Seed, class... Index>
  requires detail::operands<Seed, Index...>
constexpr auto random_uniform(const Seed& seed, const Index&... index) {
  const detail::random_block words = detail::random_block_for(seed, index...);
  return detail::uniform_from<detail::type_of<detail::random_float<T>()>>(words[0], words[1]);
}

// With mean 0 and variance 1.
template <class T, class Seed, class... Index>
  requires detail::operands<Seed, Index...>
constexpr auto random_normal(const Seed& seed, const Index&... index) {
  return detail::normal_from<detail::type_of<detail::random_float<T>()>>(detail::random_block_for(seed, index...));
}

}  // namespace pleat
