// Lets a program and the shared libraries that it opens find one object, whatever symbols they hide from each other.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __linux__
#include <dlfcn.h>
#include <link.h>
#endif

// An executable exports no symbols, but its ELF notes can be read by anyone. So each file adds a note that leads to a
// null pointer, and everyone uses that of the first note in the process. The note's type is the version of what the
// pointer leads to: raise it here and in `shared_note` when the layout of the registry or of a recording changes.
#if defined(__linux__) && !defined(__CUDA_ARCH__)
asm(R"(
.ifndef .Lpleat_shared_pointer
  .pushsection .bss.pleat_shared_pointer, "aw", %nobits
  .balign 8
.Lpleat_shared_pointer:
  .zero 8
  .popsection
  .pushsection .note.pleat, "a", %note
  .balign 4
  .long 6, 4, 1
  .asciz "pleat"
  .balign 4
  .long .Lpleat_shared_pointer - .
  .popsection
.endif
)");
#endif

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// The library that holds `address` outlives any dlclose. Code for an executable does without the call, against which a
// static link would warn.
[[PLEAT_HIDDEN]] inline void keep_loaded([[maybe_unused]] const void* address) {
#if defined(__linux__) && defined(__PIC__) && !defined(__PIE__)
  Dl_info library;
  if (dladdr(address, &library) == 0) return;
  if (dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();  // The executable.
#endif
}

#ifdef __linux__

// The note above, up to its last field, which is the distance from that field to the pointer.
struct shared_note {
  std::uint32_t name_size = 6;
  std::uint32_t content_size = 4;
  std::uint32_t type = 1;
  char name[8] = "pleat";
};

// Libraries are listed in the order in which they were loaded, so the first stays the first while it is loaded.
inline std::atomic<void*>* first_shared_pointer() {
  const auto search = [](dl_phdr_info* library, std::size_t, void* result) {
    const shared_note wanted;
    for (int i = 0; i < library->dlpi_phnum; ++i) {
      const auto& segment = library->dlpi_phdr[i];
      if (segment.p_type != PT_NOTE) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
      const void* const notes = reinterpret_cast<const void*>(library->dlpi_addr + segment.p_vaddr);
      const void* const note = memmem(notes, segment.p_memsz, &wanted, sizeof wanted);
      if (note == nullptr) continue;
      const char* const field = static_cast<const char*>(note) + sizeof wanted;
      std::int32_t distance = 0;
      std::memcpy(&distance, field, sizeof distance);
      *static_cast<void**>(result) = const_cast<char*>(field + distance);
      return 1;
    }
    return 0;
  };
  void* found = nullptr;
  dl_iterate_phdr(search, static_cast<void*>(&found));
  return static_cast<std::atomic<void*>*>(found);
}

#else

[[gnu::visibility("default")]] inline std::atomic<void*>* first_shared_pointer() {
  static constinit std::atomic<void*> pointer{nullptr};
  return &pointer;
}

#endif

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
