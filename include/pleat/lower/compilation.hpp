// What one pass hands to the next.
#pragma once

#include "../autoschedule/automatic.hpp"

namespace pleat::detail {

// Each member is empty until the pass that its comment names has run.
struct compilation {
  program p;
  dependence_table deps = {};
  summaries<list> bounds = {};       // infer_bounds. They stay those of the graph before inlining.
  uniform_list uniforms = {};        // infer_bounds
  automatic_choices automatic = {};  // place_stages
  given_loops loops = {};            // follow_directives, for the CPU
  schedule chosen = {};              // follow_directives
};

// A pass may refuse the graph, and is never given one that has been.
struct compiler_pass {
  const char* name;
  compilation (*run)(compilation);
};

// `after_each` is shown each pass and its result.
constexpr compilation run_passes(table<compiler_pass> passes, compilation c, auto after_each) {
  for (const compiler_pass& each : passes) {
    if (c.p.refused()) break;
    c = each.run(std::move(c));
    after_each(each, c);
  }
  return c;
}

constexpr compilation run_passes(table<compiler_pass> passes, compilation c) {
  return run_passes(passes, std::move(c), [](const compiler_pass&, const compilation&) {});
}

}  // namespace pleat::detail
