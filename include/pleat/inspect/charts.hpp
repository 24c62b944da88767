// A profile as HTML: memory over time, and a bar for each stage.
#pragma once

#include "markup.hpp"
#include "profile.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

inline std::string percent(double part, double whole) {
  return formatted("%.3f%%", whole > 0 ? 100 * part / whole : 0);
}

// `numbers` are those of the profile's stages.
inline std::string timeline_chart(const profile& figures, const std::vector<int>& numbers) {
  const double end = figures.timeline.empty() ? 0 : figures.timeline.back().end;
  std::string html = "<p>Heap over the last call: up to " + in_bytes(figures.heap_peak) + ", in " +
                     formatted("%.3f", end * 1e3) + " ms</p><div class=\"timeline\">";
  for (const profile_span& span : figures.timeline)
    html +=
        "<i" + keyed("span", key_of(word::role::stage, numbers[span.stage])) + " title=\"" + in_bytes(span.heap_peak) +
        "\" style=\"left:" + percent(span.begin, end) + ";width:" + percent(span.end - span.begin, end) +
        ";height:" + percent(static_cast<double>(span.heap_peak), static_cast<double>(figures.heap_peak)) + "\"></i>";
  return html + "</div>";
}

inline std::string bar_chart(const profile& figures, const std::vector<int>& numbers) {
  const std::vector<profile_row> rows = rows_of(figures);
  double largest = 0;
  for (const stage_profile& s : figures.stages) largest = greater(largest, s.share);
  std::string html = "<table>";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    html += "<tr><th>";
    if (const std::size_t stage = row - 1; stage < numbers.size())
      html += markup_of(word{rows[row][0], word::role::stage, numbers[stage]}) + "<td><i" +
              keyed("bar", key_of(word::role::stage, numbers[stage])) +
              " style=\"width:" + percent(figures.stages[stage].share, largest) + "\"></i>";
    else
      html += rows[row][0] + "<td>";
    for (std::size_t column = 1; column < profile_columns; ++column) html += "<td>" + rows[row][column];
    html += '\n';
  }
  return html + "</table>";
}

// `names` are those of the report's stages.
inline std::string charts_of(const profile& figures, const std::vector<std::string>& names) {
  if (figures.calls == 0) fail("the profile is empty; pass profiled() of it to a call first");
  std::vector<int> numbers;
  for (const stage_profile& s : figures.stages) {
    numbers.push_back(static_cast<int>(std::ranges::find(names, s.name) - names.begin()));
    if (numbers.back() == static_cast<int>(names.size()))
      fail("the profile has a stage '%s' that the report lacks; make both of one pipeline", s.name.c_str());
  }
  return timeline_chart(figures, numbers) + bar_chart(figures, numbers);
}

}  // namespace pleat::detail

#include "../core/end.hpp"
