// Checksums that show whether memory has changed. They guard against mistakes, not against malice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../core/box.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// One-to-one in either argument, so a change of one word always shows. The factor is 2^64 over the golden ratio.
PLEAT_ANYWHERE constexpr std::uint64_t mixed(std::uint64_t so_far, std::uint64_t word) {
  const std::uint64_t sum = 3 * so_far + word + 1;
  const std::uint64_t product = (sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

// Several chains run side by side, which makes it a few times faster than std::hash.
inline std::uint64_t checksum_of_bytes(const void* memory, std::size_t bytes) {
  constexpr std::size_t chains = 8;
  constexpr std::size_t bytes_at_once = chains * sizeof(std::uint64_t);
  const auto* next = static_cast<const unsigned char*>(memory);
  const unsigned char* const end = next + bytes;
  std::uint64_t sums[chains] = {};
  for (; static_cast<std::size_t>(end - next) >= bytes_at_once; next += bytes_at_once) {
    PLEAT_UNROLL
    for (std::size_t chain = 0; chain < chains; ++chain) {
      std::uint64_t word = 0;
      std::memcpy(&word, next + chain * sizeof word, sizeof word);
      sums[chain] = mixed(sums[chain], word);
    }
  }
  std::uint64_t all = bytes;
  for (const std::uint64_t sum : sums) all = mixed(all, sum);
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

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
