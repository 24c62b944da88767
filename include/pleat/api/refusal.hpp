// Turns a refusal, which is a value, into a compile error that shows its text.
#pragma once

#include "../ir/text.hpp"

namespace pleat::detail {

template <const auto& Kept> inline constexpr bool is_accepted = Kept.refusal.count == 0;

// Compilers would print a backslash before each quotation mark, so those become backquotes.
template <const auto& Kept> constexpr auto message_of() {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const char* const from = Kept.refusal.items;
  label<Kept.refusal.count + 1> message;
  for (int i = 0; i < Kept.refusal.count; ++i) {
    const bool is_quote = from[i] == '"' || (from[i] == '\'' && !(is_letter(from[i - 1]) && is_letter(from[i + 1])));
    message.characters[i] = is_quote ? '`' : from[i];
  }
  return message;
}

// To call refusal<Kept>() is the error. Its result has no type, which keeps compilers quiet about the uses of that.
#ifdef __clang__
// clang shortens the text of a template argument, but prints the arguments of a failed call whole.
template <std::size_t Size> constexpr bool refused(label<Size> message) { return message.size() == 0 ? true : throw; }

template <const auto& Kept> constexpr auto refusal() { static_assert(refused(message_of<Kept>())); }
#else
template <label Message> struct refused;

template <const auto& Kept> constexpr auto refusal() { return refused<message_of<Kept>()>{}; }
#endif

}  // namespace pleat::detail
