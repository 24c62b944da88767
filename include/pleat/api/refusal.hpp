// Turns a refusal, which is a value, into a compile error that shows its text.
#pragma once

#include <type_traits>
#include <utility>

#include "../ir/text.hpp"
#include "compiler_role.hpp"

#ifdef __CUDACC__
// nvcc prints a string in a template argument letter by letter, but prints what constant evaluation passes to this.
namespace std {
constexpr void __report_constexpr_value(const char*) {}
}  // namespace std
#endif

namespace pleat::detail {

template <const auto& Kept> inline constexpr bool is_accepted = Kept.refusal.count == 0;

// False once the compiler has failed to evaluate `Kept`. It has said why, and any use would bury that in more errors.
template <const auto& Kept>
inline constexpr bool is_evaluated = requires { typename std::bool_constant<Kept.refusal.count == 0>; };

// clang prints only this much of a string in a template argument, so a message comes in lines.
#if defined(__clang__) && !defined(__CUDACC__)
inline constexpr int line_width = 35;
#else
inline constexpr int line_width = 1024;
#endif

// Lines end after a space where they can.
constexpr int start_of_line(const auto& message, int line) {
  int start = 0;
  for (; line > 0; --line) {
    if (start + line_width >= message.count) return message.count;
    int width = line_width;
    while (width > 0 && message.items[start + width - 1] != ' ') --width;
    start += width > 0 ? width : line_width;
  }
  return start;
}

constexpr int count_lines(const auto& message) {
  int lines = 0;
  while (start_of_line(message, lines) < message.count) ++lines;
  return lines;
}

// Compilers would print a backslash before each quotation mark, so those become backquotes.
template <const auto& Kept, int Line> constexpr auto line_of() {
  constexpr int start = start_of_line(Kept.refusal, Line);
  constexpr int size = start_of_line(Kept.refusal, Line + 1) - start;
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const char* const from = Kept.refusal.items + start;
  label<size + 1> line;
  for (int i = 0; i < size; ++i) {
    const bool is_quote = from[i] == '"' || (from[i] == '\'' && !(is_letter(from[i - 1]) && is_letter(from[i + 1])));
    line.characters[i] = is_quote ? '`' : from[i];
  }
  line.characters[size] = '\0';  // Unless it is written, clang may print the line as numbers.
  return line;
}

template <label... Lines> struct refused;

// To write refusal<Kept>() is the error. Its result has no type, which keeps compilers quiet about the uses of that.
#if defined(__CUDACC__)
template <const auto& Kept> constexpr auto refusal() {
  if constexpr (is_host_compiler<Kept.refusal.count>) {
    return refused<line_of<Kept, 0>()>::see_above;
  } else {
    constexpr bool is_reported = (std::__report_constexpr_value(line_of<Kept, 0>().data()), true);
    static_assert(!is_reported, "pleat: this is refused, for the reason printed above");
  }
}
#elif defined(__clang__)
template <const auto& Kept, int... Line>
refused<line_of<Kept, Line>()...> in_lines(std::integer_sequence<int, Line...>);

// Not a function, since clang prints three lines for each that it is instantiating.
template <const auto& Kept>
using refusal = decltype(in_lines<Kept>(std::make_integer_sequence<int, count_lines(Kept.refusal)>{}));
#else
template <const auto& Kept> constexpr auto refusal() { return refused<line_of<Kept, 0>()>::see_above; }
#endif

}  // namespace pleat::detail
