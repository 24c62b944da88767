// What pleat made of one definition, for people to read.
#pragma once

#include "charts.hpp"
#include "page.hpp"
#include "report_texts.hpp"

namespace pleat {

class report {
 public:
  explicit report(detail::report_texts texts) : texts_(std::move(texts)) {}

  std::string graph() const { return string_of(texts_.formulas.plain); }
  std::string loop_nest() const { return string_of(texts_.loops.plain); }
  std::string instructions() const { return string_of(texts_.instructions.plain); }
  std::string explain() const { return string_of(texts_.explanations.plain); }

  // All of those, as one page that needs no other file.
  std::string html() const { return page_with({}); }
  std::string html(const profile& figures) const {
    std::vector<std::string> names;
    for (const detail::text& name : texts_.names) names.push_back(string_of(name));
    return page_with(detail::charts_of(figures, names));
  }

 private:
  static std::string string_of(const detail::text& characters) { return std::string(detail::view_of(characters)); }

  std::string page_with(const std::string& charts) const {
    return detail::page_of({string_of(texts_.drawing), string_of(texts_.loops.markup), charts,
                            string_of(texts_.explanations.markup), string_of(texts_.formulas.markup),
                            string_of(texts_.instructions.markup)});
  }

  detail::report_texts texts_;
};

}  // namespace pleat
