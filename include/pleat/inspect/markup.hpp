// Documents as HTML. Users' text only ever stands between tags, and only by way of escaped().
#pragma once

#include "document.hpp"

namespace pleat::detail {

inline std::string escaped(const std::string& words) {
  std::string safe;
  for (const char c : on_one_line(words))
    safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return safe;
}

// Everything that stands for one stage or variable has this class, and what can be pointed at has it as its key.
inline std::string key_of(word::role is, int number) {
  return (is == word::role::stage ? "s" : "v") + std::to_string(number);
}

inline std::string keyed(const std::string& classes, const std::string& key) {
  return " class=\"" + classes + " " + key + "\" data-key=\"" + key + "\"";
}

inline std::string markup_of(const word& w) {
  if (w.is == word::role::plain) return escaped(w.text);
  if (w.is == word::role::keyword) return "<b>" + escaped(w.text) + "</b>";
  return "<bdi" + keyed(w.is == word::role::stage ? "stage" : "variable", key_of(w.is, w.number)) + ">" +
         escaped(w.text) + "</bdi>";
}

// Lines are siblings, since browsers limit how deeply elements may nest.
inline std::string markup_of(const document& all, bool starts_closed) {
  std::string html;
  for (std::size_t i = 0; i < all.lines.size(); ++i) {
    const document::line& l = all.lines[i];
    const bool is_parent = i + 1 < all.lines.size() && all.lines[i + 1].depth > l.depth;
    const bool is_closed = starts_closed && l.depth == 0;
    html += "<div style=\"--depth:" + std::to_string(l.depth) + (starts_closed && l.depth > 0 ? "\" hidden>" : "\">");
    if (is_parent)
      html +=
          std::string("<button aria-label=\"Fold\" aria-expanded=\"") + (is_closed ? "false" : "true") + "\"></button>";
    for (const word& w : l.words) html += markup_of(w);
    html += "</div>\n";
  }
  return html;
}

}  // namespace pleat::detail
