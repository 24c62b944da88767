// Composes and throws the message of a pleat::error.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string>

#include "error.hpp"

namespace pleat::detail {

// printf rather than streams or std::string's operators: every file that uses pleat compiles its error paths.
[[noreturn, gnu::cold, gnu::noinline, gnu::format(printf, 1, 2)]] inline void fail(const char* format, ...) {
  char text[1024] = "pleat: ";
  const std::size_t used = std::char_traits<char>::length(text);
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text + used, sizeof text - used, format, arguments);
  va_end(arguments);
  throw error(text);
}

}  // namespace pleat::detail
