// Text that can be composed in constant expressions.
#pragma once

#include <cstddef>
#include <string_view>

#include "../core/element.hpp"
#include "list.hpp"

namespace pleat::detail {

using text = list<char>;

constexpr std::string_view view_of(const text& t) { return {t.begin(), static_cast<std::size_t>(t.size())}; }

constexpr void write(text& out, std::string_view piece) {
  for (const char c : piece) out.push(c);
}
constexpr void write(text& out, const text& piece) { out.append(piece); }
constexpr void write(text& out, int64 number) {
  if (number < 0) out.push('-');
  const int first = out.size();
  do {
    out.insert(first, static_cast<char>('0' + (number < 0 ? -(number % 10) : number % 10)));
    number /= 10;
  } while (number != 0);
}

constexpr text joined(const auto&... pieces) {
  text out;
  (write(out, pieces), ...);
  return out;
}

// A string literal as a template argument.
template <std::size_t Size> struct label {
  char characters[Size] = {};

  constexpr label() = default;
  constexpr label(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) characters[i] = literal[i];
  }
  constexpr const char* data() const { return characters; }
  constexpr std::size_t size() const { return Size - 1; }
  constexpr std::string_view view() const { return {characters, Size - 1}; }
};

}  // namespace pleat::detail
