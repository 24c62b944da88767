// Memory for arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace pleat::detail {

// Aligned to a cache line. A large array asks for huge pages, since walking its columns would otherwise miss the TLB.
inline void* allocate_aligned(std::size_t bytes) {
  void* memory = ::operator new(bytes, std::align_val_t{64});
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % 4096;
  if (bytes >= 2 * huge_page)
    madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / 4096 * 4096, MADV_HUGEPAGE);
#endif
  return memory;
}

inline void free_aligned(void* memory) { ::operator delete(memory, std::align_val_t{64}); }

}  // namespace pleat::detail
