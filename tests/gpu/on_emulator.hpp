// For test bodies that serve every back end: `tested` runs compiled GPU kernels on the CPU.
#pragma once

#include <pleat/api/gpu_time_steps.hpp>
#include <pleat/pleat.hpp>

#include "support/array.hpp"
#include "support/emulated_device.hpp"

namespace pleat::detail {

template <> inline constexpr bool says_where<support::emulator> = true;

template <> struct elsewhere<support::emulator> {
  static constexpr bool on_device = false;

  struct recorder final : step_recorder {
    support::emulator::record* seen;

    explicit recorder(const support::emulator& where) : seen(where.seen) {}
    bool record(const std::function<void(const void*)>& /*make_calls*/) override {
      if (seen != nullptr) ++seen->recordings;
      return false;
    }
    void replay() override { fail("nothing was recorded"); }
  };

  template <definition_function Def> static support::emulated_device make(const support::emulator& where) {
    return {where, runner<gpu_plan_of<Def>>(std::make_integer_sequence<int, gpu_plan_of<Def>.kernels.size()>{})};
  }

  template <definition_function Def, class... Given>
  static auto call(const support::emulator& where, Given&&... given) {
    return call_on_gpu<Def, elsewhere>(where, std::forward<Given>(given)...);
  }

 private:
  template <const gpu_plan<table>& Plan, int Number>
  static void run(const kernel_launch& l, support::emulated_block& block) {
    run_emulated(compiled_gpu_kernel<Plan, Number>{}, l, block);
  }

  template <const gpu_plan<table>& Plan, int... Number> static auto runner(std::integer_sequence<int, Number...>) {
    return [](const kernel_launch& l, support::emulated_block& block) {
      constexpr decltype(&run<Plan, 0>) all[] = {run<Plan, Plan.kernels[Number].original>...};
      all[l.kernel](l, block);
    };
  }
};

}  // namespace pleat::detail

struct tested {
  static void skip_if_absent() {}

  template <pleat::detail::definition_function Def>
  static constexpr auto pipeline = [](auto&&... given) { pleat::pipeline<Def>(support::emulator{}, given...); };

  template <pleat::detail::definition_function Def, pleat::detail::label... Names>
  static void gradient(auto&&... given) {
    pleat::gradient<Def, Names...>(support::emulator{}, given...);
  }

  template <pleat::detail::definition_function Def> static void run(support::arrays& given) {
    auto device = pleat::detail::elsewhere<support::emulator>::make<Def>({});
    pleat::detail::run_compiled_gpu_plan<Def>(arguments_of(given).data(), device);
  }
};
