// Turns a refusal, which is a value, into a compile error that shows its text.
#pragma once

#include "../ir/text.hpp"

namespace pleat::detail {

template <const auto& Kept> constexpr auto message_of() {
  label<Kept.refusal.count + 1> message;
  for (int i = 0; i < Kept.refusal.count; ++i) message.characters[i] = Kept.refusal.items[i];
  return message;
}

#ifdef __clang__
// clang shortens the text of a template argument, but prints the arguments of a failed call whole.
template <std::size_t Size> constexpr bool refused(label<Size> message) { return message.size() == 0 ? true : throw; }

template <const auto& Kept> constexpr bool is_accepted() {
  static_assert(refused(message_of<Kept>()));
  return Kept.refusal.count == 0;
}
#else
template <label Message> struct refused;

template <const auto& Kept> constexpr bool is_accepted() {
  if constexpr (Kept.refusal.count != 0) [[maybe_unused]]
    refused<message_of<Kept>()> because;
  return Kept.refusal.count == 0;
}
#endif

}  // namespace pleat::detail
