// The instruction sets that one program is built for, and the best that this processor can run.
#pragma once

#include <cstdint>
#include <string_view>

#include "../core/xsimd.hpp"

namespace pleat {
namespace detail {

enum class isa_level : std::uint8_t { sse4_2, avx2, avx512 };

#ifdef __x86_64__
inline isa_level best_level() {
  const auto has = xsimd::available_architectures();
  if (!has.fma3_avx2) return isa_level::sse4_2;
  return has.avx512cd && has.avx512dq && has.avx512bw ? isa_level::avx512 : isa_level::avx2;
}
#endif

}  // namespace detail

// The build that a dispatched library runs here: "sse4.2", "avx2" or "avx512"; or "" if it is not an x86-64.
inline std::string_view dispatched_level() {
#ifdef __x86_64__
  constexpr std::string_view names[] = {"sse4.2", "avx2", "avx512"};
  return names[static_cast<int>(detail::best_level())];
#else
  return "";
#endif
}

}  // namespace pleat
