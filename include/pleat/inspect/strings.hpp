// Numbers and labels, made fit to print.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include "../core/begin.hpp"

namespace pleat::detail {

inline std::string formatted(const char* format, double value) {
  char digits[48];
  std::snprintf(digits, sizeof digits, format, value);
  return digits;
}

inline std::string in_bytes(std::int64_t bytes) {
  const auto value = static_cast<double>(bytes);
  return value < 1e4   ? formatted("%.0f B", value)
         : value < 1e7 ? formatted("%.0f kB", value / 1e3)
                       : formatted("%.0f MB", value / 1e6);
}

// A label must not be able to start a line of its own, or to command a terminal.
inline std::string on_one_line(std::string words) {
  for (char& c : words) c = static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
  return words;
}

// Of UTF-8.
inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace pleat::detail

#include "../core/end.hpp"
