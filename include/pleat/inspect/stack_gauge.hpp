// Measures the stack that a function takes, which no compiler tells a program.
#pragma once

#include <cstdint>

#include "../core/element.hpp"

namespace pleat::detail {

inline constexpr int gauged_stack_bytes = 64 << 10;

// Paints the stack below its caller. Returns how deep the paint was marred, if the same caller had painted it before.
[[gnu::noinline, gnu::no_sanitize_address]] inline int64 repaint_stack() {
  constexpr int count = gauged_stack_bytes / 8;
  constexpr std::uint64_t paint = 0xC5A3'96E1'7B2D'48F0;
  std::uint64_t area[count];
  asm volatile("" : "=m"(area));
  int clean = 0;
  while (clean < count && area[clean] == paint) ++clean;
  for (int i = clean; i < count; ++i) area[i] = paint;
  asm volatile("" : : "m"(area));
  return int64{count - clean} * 8;
}

}  // namespace pleat::detail
