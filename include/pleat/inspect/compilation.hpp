// Prints the graph and its directives as they stand between two passes.
#pragma once

#include "../lower/compilation.hpp"
#include "formulas.hpp"

namespace pleat::detail {

inline std::string text_of(const compilation& c) {
  if (c.p.refused()) return std::string(view_of(c.p.refusal)) + "\n";
  uniform_list uniforms;
  const summaries<list> bounds = summaries_of(c.p, c.deps, uniforms);
  pass_results w{c.p, c.deps, bounds.order};
  w.names = distinct_names(borrowed(bounds));

  document out = formulas_of(w);
  for (const directive& d : c.p.directives) {
    if (d.kind == directive_kind::update || !bounds.stages[d.stage].is_live) continue;
    const phrase update = d.ordinal == 0 ? phrase{} : said(".update(", d.ordinal - 1, ")");
    out.add(0, w.stage(d.stage), update, ".", w.call_of(d));
  }
  return out.text();
}

}  // namespace pleat::detail
