// Checksums that show whether memory has changed. They guard against mistakes, not against malice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "box.hpp"

#include "begin.hpp"

namespace pleat::detail {

// One-to-one in either argument, so a change of one word always shows. The factor is 2^64 over the golden ratio.
PLEAT_ANYWHERE constexpr std::uint64_t mixed(std::uint64_t so_far, std::uint64_t word) {
  const std::uint64_t sum = 3 * so_far + word + 1;
  const std::uint64_t product = (sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

// A step of a multiply-with-carry generator, which vectorises. The factor times 2^32, less 1, is a safe prime, and the
// chain is a polynomial modulo that.
constexpr std::uint64_t chained(std::uint64_t so_far, std::uint64_t word) {
  constexpr std::uint64_t factor = 4294957665;
  const std::uint64_t sum = so_far + word;
  return static_cast<std::uint32_t>(sum) * factor + (sum >> 32);
}

inline std::uint64_t word_at(const unsigned char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Every step of a loop may take one of a large array, so it has enough chains to keep up with the cache.
inline std::uint64_t checksum_of_bytes(const void* memory, std::size_t bytes) {
  constexpr std::ptrdiff_t chains = 64;
  constexpr std::ptrdiff_t word_bytes = sizeof(std::uint64_t);
  const auto* next = static_cast<const unsigned char*>(memory);
  const unsigned char* const end = next + bytes;
  std::uint64_t all = bytes;
  if (end - next >= chains * word_bytes) {
    std::uint64_t sums[chains] = {};
    for (; end - next >= chains * word_bytes; next += chains * word_bytes)
      for (std::ptrdiff_t chain = 0; chain < chains; ++chain)
        sums[chain] = chained(sums[chain], word_at(next + chain * word_bytes));
    for (const std::uint64_t sum : sums) all = mixed(all, sum);
  }
  for (; end - next >= word_bytes; next += word_bytes) all = mixed(all, word_at(next));
  for (; next != end; ++next) all = mixed(all, *next);
  return all;
}

template <int N> std::uint64_t checksum_of(const box<N>& region) {
  std::uint64_t all = 0;
  for (int d = 0; d < N; ++d) {
    all = mixed(all, static_cast<std::uint32_t>(region[d].begin));
    all = mixed(all, static_cast<std::uint32_t>(region[d].end));
  }
  return all;
}

}  // namespace pleat::detail

#include "end.hpp"
