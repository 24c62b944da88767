// Random pipelines and gradients, with random schedules and blocks, against the oracle.
#include <pleat/mpi/gpu_rank.hpp>

#include "ranks.hpp"
#include "spread.hpp"
#include "support/interpreted_gpu.hpp"
#include "support/random/reversed.hpp"

using namespace support;

namespace {

constexpr int usual_cases = 30;

// A graph, planned as for a call across ranks. Every rank makes the same decisions.
class shared_plan {
 public:
  shared_plan(program& p, choices& pick, bool is_scheduled) : pick_(pick), is_on_gpu_(p.target.is_gpu) {
    if (is_scheduled && !p.refused()) add_random_schedule(p, pick);
    schedule = is_scheduled ? source_of_schedule(p) : "";
    prepare_for_ranks(p, false);
    if (is_on_gpu_)
      built_ = gpu_plan_for(p);
    else
      built_.common = plan_for(p);
    tables_ = borrowed(built_);
  }

  std::string schedule;

  // One process first finds whether the call is too much work, or is refused.
  void operator()(arrays& given) const {
    std::string refusal;
    try {
      run_alone(given);
    } catch (const pleat::error& e) {
      refusal = e.what();
    }
    try {
      run_shared(given);
    } catch (const pleat::error& e) {
      if (refusal != e.what()) throw pleat::error(std::string("only across ranks: ") + (e.what() + 1));
      throw;
    }
    if (!refusal.empty()) throw pleat::error("a call was refused only on one process");
  }

 private:
  // It leaves the arrays as they were.
  void run_alone(const arrays& given) const {
    arrays copies;
    for (const array& each : given) {
      const array& copy = copies.emplace_back(each.blank());
      if (!each.extent().empty)
        copy_of(copy.argument(), each.argument(), each.extent(), 1, size_of(each.type())).on_host();
    }
    if (is_on_gpu_) return run_within_budget(tables_, copies, {});
    runner_for(built_.common, 1)(copies);
  }

  void run_shared(const arrays& given) const {
    const auto blocks_for = [&](int, const region& whole) {
      const int kind = pick_.below(5);
      return kind < 2 ? least_surface_blocks(whole) : kind < 4 ? random_blocks(whole, pick_) : std::vector<region>{};
    };
    const spread_arrays spread(tables_.common, given, blocks_for, pick_);
    gpu_back_end machine{interpreting_back_end(), &tables_};
    machine.poisons = true;
    machine.work_per_thread = machine.terms_per_total = machine.scattered_terms_per_total = 1;
    const division_limits limits = pick_.one_in(5) ? division_limits{} : low_limits;
    call_across_ranks({&tables_.common, &machine}, spread.arguments().data(), limits, 1 + pick_.below(2), is_on_gpu_);
    spread.collect();
  }

  choices& pick_;
  bool is_on_gpu_;
  gpu_plan<list> built_;
  gpu_plan<table> tables_;
};

// Each number of ranks gets other cases.
machine random_target(choices& pick, bool is_on_gpu) {
  for (int rank = 0; rank < ranks::count(); ++rank) pick.below(2);
  machine target = random_cpu(pick);
  if (is_on_gpu) target.vector_bytes = test_gpu.vector_bytes;
  target.is_gpu = is_on_gpu;
  return target;
}

case_runner pipelines(bool is_on_gpu) {
  return [is_on_gpu](choices& pick, std::string* description) {
    const machine target = random_target(pick, is_on_gpu);
    const model::pipeline written = model::random_pipeline(pick);
    program p = model::program_for(written, target);
    const shared_plan shared(p, pick, pick.one_in(2));
    if (description != nullptr) *description = source_of(written) + shared.schedule;
    if (p.refused()) return skipped("refused");
    return check_random_call(written, std::cref(shared), target.has_fma, pick);
  };
}

case_runner gradients(bool is_on_gpu) {
  return [is_on_gpu](choices& pick, std::string* description) {
    const machine target = random_target(pick, is_on_gpu);
    const model::pipeline written = model::random_pipeline(pick, model::purpose::gradient);
    const std::vector<model::wanted> wanted = model::random_wanted(pick);
    program p = model::program_for(written, target);
    reverse(p, wanted);
    const bool is_scheduled = pick.one_in(3);
    const shared_plan shared(p, pick, is_scheduled);
    if (description != nullptr) *description = source_of(written) + shared.schedule;
    if (p.refused()) return is_scheduled ? skipped("refused") : failed(refusal_of(p));
    const runner call = std::cref(shared);
    return check_random_gradient(written, {wanted, in_order_of_plan(call, wanted), target.has_fma}, pick);
  };
}

}  // namespace

TEST_CASE("no ranks change a result", "[random]") { CHECK(fuzz_as_asked(usual_cases, pipelines(false)) == ""); }
TEST_CASE("no ranks change a gradient", "[random]") { CHECK(fuzz_as_asked(usual_cases, gradients(false)) == ""); }

TEST_CASE("no ranks with GPUs change a result or a gradient", "[random]") {
  CHECK(fuzz_as_asked(usual_cases, pipelines(true)) == "");
  CHECK(fuzz_as_asked(usual_cases, gradients(true)) == "");
}
