#include "interpreted_gpu.hpp"

#include <pleat/api/inspection.hpp>
#include <pleat/inspect/compilation.hpp>

#include "gpu_interpreter.hpp"

namespace support {

std::string directives_for(program& p) { return std::string(view_of(automatic_directives_of(p))); }

gpu_plan<list> gpu_plan_for(program& p) {
  compilation c = verified_passes(gpu_passes, std::move(p));
  gpu_plan<list> result = make_gpu_plan(c);
  p = std::move(c.p);
  return result;
}

compilation after_pass(std::string_view name, program p) {
  const table<compiler_pass> all = passes_for(p.target);
  const compiler_pass* const last = std::ranges::find(all, name, &compiler_pass::name);
  if (last == all.end()) throw std::logic_error("no pass is named " + std::string(name));
  return verified_passes({all.begin(), static_cast<int>(last - all.begin()) + 1}, std::move(p));
}

std::string printed(const compilation& c) { return text_of(c); }

emulated_device::kernel_runner interpreter_for(const gpu_plan<table>& plan) {
  return [&plan](const kernel_launch& l, emulated_block& block) {
    const gpu_kernel& k = plan.kernels[l.kernel];
    run_emulated(interpreted_gpu_kernel{source_of(plan, k), k}, l, block);
  };
}

void run_interpreted(const gpu_plan<table>& plan, arrays& given, const emulator& where,
                     const std::function<void(const kernel_launch&)>& before_block, gpu_watcher* watch) {
  const emulated_device::kernel_runner interpret = interpreter_for(plan);
  emulated_device device(where, [&](const kernel_launch& l, emulated_block& block) {
    if (before_block) before_block(l);
    interpret(l, block);
  });
  run_gpu_plan(plan, interpreting_back_end(), arguments_of(given).data(), device, watch);
}

interpreted_gpu::interpreted_gpu(const definition_code& define) {
  define(as_written_);
  define(scheduled_);
  plan = gpu_plan_for(pleat::detail::access::program_of(scheduled_));
}

std::string interpreted_gpu::refusal() {
  return std::string(view_of(pleat::detail::access::program_of(scheduled_).refusal));
}

std::string interpreted_gpu::mismatch(arrays given, device_limits limits) {
  if (!refusal().empty()) return refusal();
  const arrays before = given;
  run_interpreted(borrowed(plan), given, {limits, &(seen = {})});
  return difference(given, expected_from(pleat::detail::access::program_of(as_written_), before));
}

}  // namespace support
