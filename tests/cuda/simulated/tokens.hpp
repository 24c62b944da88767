// Cuts PTX into words and marks.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "fault.hpp"

namespace simulated {

class tokens {
 public:
  explicit tokens(std::string_view text) : rest_(text) { take(); }

  // Empty at the end.
  std::string_view next() const { return next_; }

  std::string_view take() {
    const std::string_view taken = next_;
    skip_space();
    std::size_t length = 0;
    while (length < rest_.size() && is_in_word(rest_[length])) ++length;
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    return taken;
  }

  // The text from the start of a token that has been taken, up to the next one.
  std::string_view since(std::string_view first) const { return {first.begin(), next_.begin()}; }

  bool accept(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("the PTX has '", next_, rest_.substr(0, 40), "' in place of '", token, "'");
  }

  void skip_past(std::string_view token) {
    while (!next_.empty() && take() != token) {
    }
  }

 private:
  static bool is_in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
  }

  void skip_space() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) return;
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
  }

  std::string_view rest_;
  std::string_view next_;
};

}  // namespace simulated
