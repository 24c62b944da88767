// Memory for arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

inline constexpr int cache_line = 64;

// Walking the columns of a large array would otherwise miss the TLB.
inline void* with_huge_pages(void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % 4096;
  if (bytes >= 2 * huge_page)
    madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / 4096 * 4096, MADV_HUGEPAGE);
#endif
  return memory;
}

inline void* allocate_aligned(std::size_t bytes) {
  return with_huge_pages(::operator new(bytes, std::align_val_t{cache_line}), bytes);
}

// Null if there is no room.
inline void* try_allocate_aligned(std::size_t bytes) {
  void* const memory = ::operator new(bytes, std::align_val_t{cache_line}, std::nothrow);
  return memory == nullptr ? nullptr : with_huge_pages(memory, bytes);
}

inline void free_aligned(void* memory) { ::operator delete(memory, std::align_val_t{cache_line}); }

// For arrays that come and go by the thousand. glibc cannot put an aligned block in the hole that its twin left, so
// these are aligned by hand, and the byte before each says by how much. The padding hides their ends from a sanitizer,
// which is why other memory does not come from here.
inline void* allocate_reusable(std::size_t bytes) {
  auto* const start = static_cast<unsigned char*>(::operator new(bytes + cache_line));
  const std::size_t skipped = cache_line - reinterpret_cast<std::uintptr_t>(start) % cache_line;
  start[skipped - 1] = static_cast<unsigned char>(skipped);
  return with_huge_pages(start + skipped, bytes);
}

inline void free_reusable(void* memory) {
  auto* const aligned = static_cast<unsigned char*>(memory);
  ::operator delete(aligned - aligned[-1]);
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "end.hpp"
