// Runs the passes at run time, and keeps their results. Constant evaluation would take minutes to write a page.
#pragma once

#include "../core/message.hpp"
#include "../inspect/pass_results.hpp"
#include "gpu_passes.hpp"

namespace pleat::detail {

inline void throw_if_refused(const program& p) {
  if (p.refused()) throw_or_abort(error(std::string(view_of(p.refusal))));
}

// `lower` is given the results so far, and the uniforms. Afterwards `p` is as the passes left it.
pass_results pass_results_of(program& p, table<compiler_pass> passes, auto lower) {
  pass_results w{p};
  compilation c = start_compilation(std::move(p));
  w.written = c.deps;
  if (!c.p.refused()) w.written_order = realization_order(c.p, c.deps);
  c = run_passes(passes, std::move(c));
  p = std::move(c.p);
  throw_if_refused(p);

  w.deps = std::move(c.deps);
  w.chosen = std::move(c.chosen);
  w.cost_breakdowns = std::move(c.automatic.placed.cost_breakdowns);
  w.for_gpu.common.bounds = std::move(c.bounds);
  lower(w, c.uniforms);
  throw_if_refused(p);
  w.names = distinct_names(borrowed(w.tables().bounds));
  return w;
}

inline pass_results cpu_pass_results(program& p) {
  return pass_results_of(p, cpu_passes, [&](pass_results& w, uniform_list& uniforms) {
    lowering lower(p, w.deps, w.chosen, uniforms, w.for_gpu.common);
    lower.run();
    if (p.refused()) return;
    w.seen.emplace(p, w.tables(), uniforms, w.chosen, lower.positions());
    const summaries<table> bounds = borrowed(w.tables().bounds);
    const owned_bounds_evaluator widest(bounds);
    evaluate_sample_call(p, uniforms, &any_call, {-(1 << 30), 1 << 30}, widest);
    for (definition_id d{}; d < p.definitions.size(); ++d) w.widest_boxes.push(widest.boxes[d]);
  });
}

inline pass_results gpu_pass_results(program& p) {
  return pass_results_of(p, gpu_passes, [&](pass_results& w, uniform_list& uniforms) {
    lower_for_gpu(p, w.deps, w.chosen, uniforms, w.for_gpu);
  });
}

}  // namespace pleat::detail
