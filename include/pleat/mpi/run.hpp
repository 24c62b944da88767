// The way into a call, or a run of time steps, across ranks.
#pragma once

#include "description.hpp"
#include "step_device.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// What every rank must give alike, besides the arguments.
struct shared_settings {
  std::uint64_t code;  // Its checksum.
  int halo_steps;
  division_limits limits;
};

inline std::string settings_in_words(const plan<table>& tables, const shared_settings& settings) {
  if (settings.halo_steps < 0 || settings.halo_steps > max_steps_at_once)
    fail("mpi::halo_steps is %d; give 1 to %d, or 0 for pleat's choice", settings.halo_steps, max_steps_at_once);
  return "a pipeline whose compiled code has the checksum " + in_hex(checksum_of_plan(tables, settings.code)) +
         "\nmpi::halo_steps = " + std::to_string(settings.halo_steps) +
         "\nmpi::whole_bytes = " + std::to_string(settings.limits.whole_bytes) + "\n";
}

[[gnu::noinline]] inline void run_across_ranks(const rank_context& context, const shared_settings& settings,
                                               const step_call& call, const array_argument* given) {
  const bool is_on_host = context.machine.threads() != nullptr;
  context.together.agree(settings_in_words(*call.usual.tables, settings) +
                         arguments_in_words(*call.usual.tables, given, is_on_host));
  const plan_with_kernels compiled = call.choose != nullptr ? call.choose(given) : call.usual;
  {
    const borrowed_bounds regions(*compiled.tables, context.on_host);
    admission(*compiled.tables, given, regions.state, regions.uniforms).run(*compiled.machine);
  }
  shared_call own(context, compiled, given, settings.limits, std::vector<bool>(compiled.tables->bounds.stages.size()));
  context.together.agree();
  own.run(given);
  context.together.agree();
}

// Returns how many steps it took. Any rank's progress may stop the run.
[[gnu::noinline]] inline int run_steps_across_ranks(const rank_context& context, const shared_settings& settings,
                                                    step_job job) {
  collective& together = context.together;
  const steps asked = job.run;
  const bool is_on_host = context.machine.threads() != nullptr;
  together.agree(settings_in_words(*job.forward.usual.tables, settings) + std::to_string(asked.count) +
                 " steps from step " + std::to_string(asked.first) + "\nsteps::memory = " +
                 std::to_string(asked.memory) + "\n" + arguments_in_words(*job.outline, job.given, is_on_host));

  auto report = [&](int done, int total) {
    bool goes_on = false;
    together.attempt([&] { goes_on = asked.progress.report(done, total); });
    if (together.ranks().least(goes_on ? 1 : 0) == 1) return true;
    together.agree();
    return false;
  };
  job.run.progress = together.ranks().greatest(asked.progress ? 1 : 0) == 1 ? progress_ref(&report) : progress_ref();
  rank_step_device device(context, job, settings.limits, settings.halo_steps);
  const int taken = run_step_job(job, device, context.on_host);
  together.agree();
  return taken;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
