#include "runners.hpp"

namespace support {
namespace {

std::atomic<int64> work_left;
decltype(back_end::run) run_without_budget;

void run_with_budget(const plan<table>& tables, int kernel, const kernel_arguments& arguments) {
  int64 work = 1, repeats = 1;
  for (const instruction& i : tables.code[tables.kernels[kernel].code])
    if (i.op == opcode::loop && i.count == 0)
      repeats *= arguments.limits[2 * i.extra + 1] - arguments.limits[2 * i.extra];
    else
      work += i.op == opcode::loop ? 8 * i.payload : 1;
  work_left -= 100 + work * repeats;
  if (work_left < 0) throw too_much_work{};
  run_without_budget(tables, kernel, arguments);
}

// Storage is allocated and poisoned before any kernel could spend the budget.
class size_limit final : public watcher {
 public:
  void admitted(const bounds_evaluator& whole) override {
    for (const int stage : whole.tables->order)
      if (whole.needs[stage].points() > 1 << 24) throw too_much_work{};
  }
};

}  // namespace

machine random_cpu(choices& pick) {
  machine target{.vector_bytes = pick.among({16, 32, 64, 0}),
                 .has_fma = pick.one_in(2),
                 .max_nodes = 50000,
                 .max_accesses = pick.among({32, 32, 1}),
                 .min_run = pick.among({1, 1, 256, 2}),
                 .permuted_bytes = pick.below(2)};
  target.long_stencil = target.min_run;
  return target;
}

back_end with_budget(back_end machine) {
  work_left = 1'000'000;
  run_without_budget = std::exchange(machine.run, run_with_budget);
  return machine;
}

runner runner_for(const plan<list>& built, int threads) {
  return [&built, threads](arrays& given) {
    back_end machine = interpreting_back_end();
    size_limit limit;
    machine.watch = &limit;
    machine.poisons = true;
    machine.work_per_thread = machine.terms_per_total = machine.scattered_terms_per_total = 1;
    run_plan(borrowed(built), with_budget(machine), arguments_of(given).data(), pleat::cpu{threads});
  };
}

}  // namespace support
