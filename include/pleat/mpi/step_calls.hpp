// The shared calls that a run of time steps has needed lately, kept so that each is divided only once.
#pragma once

#include <memory>

#include "shared_call.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class step_calls {
 public:
  step_calls(const rank_context& context, const step_job& job, const division_limits& limits)
      : context_(context), job_(job), limits_(limits) {}

  // For calls that are given some stages, as shared_call is.
  step_calls with_supplied(supplied_stages supplied) const {
    step_calls other(context_, job_, limits_);
    other.supplied_ = supplied;
    return other;
  }

  void run(const step_call& call, const array_argument* frame) {
    constexpr std::size_t most_kept = 8;
    const plan_with_kernels compiled = call.choose != nullptr ? call.choose(frame) : call.usual;
    auto found = std::ranges::find_if(kept_, [&](const auto& each) { return each->suits(compiled, frame); });
    if (found == kept_.end()) {
      if (kept_.size() == most_kept) kept_.pop_back();
      found = kept_.insert(kept_.end(), make(call, compiled, frame));
    }
    std::rotate(kept_.begin(), found, found + 1);
    kept_.front()->run(frame);
  }

  // It is collective.
  std::unique_ptr<shared_call> make(const step_call& call, const plan_with_kernels& compiled,
                                    const array_argument* frame) const {
    auto made = std::make_unique<shared_call>(context_, compiled, frame, limits_,
                                              constant_stages(call, *compiled.tables), supplied_);
    context_.together.agree();
    return made;
  }

 private:
  // The gradient of a step starts with the step's own arguments.
  std::vector<bool> constant_stages(const step_call& call, const plan<table>& tables) const {
    std::vector<bool> is_constant(tables.bounds.stages.size());
    if (&call == &job_.totals) return is_constant;
    for (int a = 0; a < job_.forward.usual.tables->arguments.size(); ++a)
      if (stage_at(tables, a) != none) is_constant[stage_at(tables, a)] = true;
    for (const carry_summary& each : job_.about->carries) is_constant[stage_at(tables, each.argument)] = false;
    return is_constant;
  }

  const rank_context& context_;
  const step_job& job_;
  const division_limits& limits_;
  supplied_stages supplied_;
  std::vector<std::unique_ptr<shared_call>> kept_;  // The latest first.
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
