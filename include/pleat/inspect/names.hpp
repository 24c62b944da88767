// What reports, profiles and traces call each stage.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "../analysis/summaries.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Messages say "stage 'rows'", and this gives "rows".
inline std::string without_quotes(std::string_view name) {
  const std::size_t quote = name.find('\'');
  const bool is_quoted = name.starts_with("stage '") || name.starts_with("input '");
  return std::string(is_quoted ? name.substr(quote + 1, name.size() - quote - 2) : name);
}

// By stage. No two are equal: of those that share a label, the second to be declared is "label #2".
inline std::vector<std::string> distinct_names(const summaries<table>& bounds) {
  std::vector<std::string> names(static_cast<std::size_t>(bounds.stages.size()));
  std::set<std::string> taken;
  for (const bool is_live : {true, false})
    for (stage_id stage{}; stage < bounds.stages.size(); ++stage) {
      const stage_summary& s = bounds.stages[stage];
      if (s.is_live != is_live) continue;
      const std::string label =
          s.owner == stage ? without_quotes(&bounds.names[s.name]) : "a reduction in " + names[s.owner];
      std::string& name = names[stage] = label;
      for (int copy = 2; !taken.insert(name).second; ++copy) name = label + " #" + std::to_string(copy);
    }
  return names;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
