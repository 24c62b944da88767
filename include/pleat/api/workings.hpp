// Runs the passes as the program runs, and keeps their workings: constant evaluation would take minutes to write a
// page.
#pragma once

#include "../core/message.hpp"
#include "../inspect/workings.hpp"
#include "gpu_passes.hpp"

namespace pleat::detail {

inline void throw_if_refused(const program& p) {
  if (p.refused()) throw_or_abort(error(std::string(view_of(p.refusal))));
}

// `lower` is given the workings so far, and the uniforms.
workings workings_of(program& p, auto schedule_stages, auto lower) {
  workings w{p, checked_survey(p)};
  throw_if_refused(p);
  w.written_order = realization_order(p, w.facts = w.written);
  scheduled s = schedule_stages(p, w.facts, summarized_for_target(p, w.facts));
  throw_if_refused(p);
  w.chosen = std::move(s.chosen), w.appraisals = std::move(s.appraisals), w.for_gpu.common.bounds = std::move(s.bounds);
  lower(w, s.uniforms);
  throw_if_refused(p);
  w.names = distinct_names(borrowed(w.tables().bounds));
  return w;
}

inline workings cpu_workings(program& p) {
  return workings_of(p, schedule_for_cpu, [&](workings& w, uniform_list& uniforms) {
    lowering pass(p, w.facts, w.chosen, uniforms, w.for_gpu.common);
    pass.run();
    if (p.refused()) return;
    w.seen.emplace(p, w.tables(), uniforms, w.chosen, pass.positions());
    const summaries<table> bounds = borrowed(w.tables().bounds);
    const owned_demand any_call(bounds);
    run_trial(p, uniforms, &any_trial, {-(1 << 30), 1 << 30}, any_call);
    for (int d = 0; d < p.definitions.size(); ++d) w.widest_boxes.push(any_call.boxes[d]);
  });
}

inline workings gpu_workings(program& p) {
  return workings_of(p, schedule_for_gpu, [&](workings& w, uniform_list& uniforms) {
    lower_for_gpu(p, w.facts, w.chosen, uniforms, w.for_gpu);
  });
}

}  // namespace pleat::detail
