// Indented lines whose words know which stage or variable they name, so that one report serves as text and as a page.
#pragma once

#include <concepts>
#include <vector>

#include "../ir/node.hpp"
#include "strings.hpp"

namespace pleat::detail {

struct word {
  enum class role : std::uint8_t { plain, keyword, stage, variable };

  std::string text;
  role is = role::plain;
  int number = none;  // Of the stage, or of the user's variable.
};

using phrase = std::vector<word>;

inline word keyword(std::string name) { return {std::move(name), word::role::keyword}; }

inline void say(phrase& out, const word& w) {
  if (w.is == word::role::plain && !out.empty() && out.back().is == word::role::plain)
    out.back().text += w.text;
  else
    out.push_back(w);
}
inline void say(phrase& out, const phrase& more) {
  for (const word& w : more) say(out, w);
}
inline void say(phrase& out, std::string_view words) { say(out, word{std::string(words)}); }
void say(phrase& out, std::integral auto number) { say(out, std::to_string(number)); }

phrase said(const auto&... pieces) {
  phrase out;
  (say(out, pieces), ...);
  return out;
}

inline phrase listed(const std::vector<phrase>& items, std::string_view between = ", ") {
  phrase out;
  for (std::size_t i = 0; i < items.size(); ++i) {
    say(out, i == 0 ? "" : between);
    say(out, items[i]);
  }
  return out;
}

inline std::string plain_text(const phrase& words) {
  std::string all;
  for (const word& w : words) all += w.text;
  return on_one_line(all);
}

struct document {
  struct line {
    int depth;
    phrase words;
  };

  std::vector<line> lines;

  void add(int depth, const auto&... pieces) { lines.push_back({depth, said(pieces...)}); }

  std::string text() const {
    std::string all;
    for (const line& l : lines) all.append(2 * static_cast<std::size_t>(l.depth), ' ') += plain_text(l.words) + '\n';
    return all;
  }
};

}  // namespace pleat::detail
