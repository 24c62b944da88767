// Raises errors: as exceptions, or in a build that has none by printing the message and aborting.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

#include "error.hpp"

#include "begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <class Exception> [[noreturn]] void throw_or_abort(const Exception& exception) {
#ifdef __cpp_exceptions
  throw exception;
#else
  std::fprintf(stderr, "%s\n", exception.what());
  std::abort();
#endif
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_to_allocate() { throw_or_abort(std::bad_alloc()); }

// Sizes are counted in 64 bits, even where addresses have 32.
[[gnu::always_inline]] constexpr std::size_t as_size(long long bytes) {
  if (sizeof(std::size_t) < sizeof bytes && bytes > PTRDIFF_MAX) fail_to_allocate();
  return static_cast<std::size_t>(bytes);
}

// printf rather than streams or std::string's operators: every file that uses pleat compiles its error paths.
[[noreturn, gnu::cold, gnu::noinline, gnu::format(PLEAT_PRINTF, 1, 2)]] inline void fail(const char* format, ...) {
  char text[1024] = "pleat: ";
  const std::size_t used = std::char_traits<char>::length(text);
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text + used, sizeof text - used, format, arguments);
  va_end(arguments);
  throw_or_abort(error(text));
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "end.hpp"
