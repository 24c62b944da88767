// Runs each of a report's writers.
#pragma once

#include "cpu_nest.hpp"
#include "drawing.hpp"
#include "explanation.hpp"
#include "gpu_nest.hpp"
#include "listing.hpp"
#include "report_texts.hpp"

namespace pleat::detail {

inline report_part part_for(const document& lines, bool starts_closed) {
  return {joined(lines.text()), joined(markup_of(lines, starts_closed))};
}

inline report_texts texts_of(const pass_results& w) {
  report_texts all;
  for (const std::string& name : w.names) all.names.push(joined(name));
  all.drawing = joined(graph_painter(w).run());
  all.formulas = part_for(formulas_of(w), false);
  all.loops = part_for(w.p.target.is_gpu ? gpu_nest_writer(w).run() : cpu_nest_writer(w).run(), false);
  all.instructions = part_for(listing_writer(w).run(), true);
  all.explanations = part_for(explainer(w).run(), false);
  return all;
}

}  // namespace pleat::detail
