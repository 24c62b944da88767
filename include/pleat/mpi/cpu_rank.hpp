// A rank that computes on its processor.
#pragma once

#include "../run/call.hpp"
#include "../run/run_plan.hpp"
#include "communicator.hpp"
#include "rank_machine.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class cpu_rank final : public rank_machine {
 public:
  cpu_rank(const cpu& where, workspace& memory) : helpers_(where, memory), memory_(memory.between_steps()) {}
  ~cpu_rank() override { memory_.reclaim(); }

  void* allocate(int64 bytes) override { return memory_.take(static_cast<std::size_t>(bytes)); }
  void release(void* memory) override { memory_.give_back(memory); }
  void clear(void* memory, int64 bytes) override { std::memset(memory, 0, static_cast<std::size_t>(bytes)); }
  void copy(const array_copy& c, copy_route) override { c.on_host(); }
  const team* threads() const override { return &helpers_; }

  plan_traits traits_of(const plan_with_kernels& plan) const override {
    const auto& tables = *plan.tables;
    plan_traits traits{std::vector<bool>(tables.bounds.stages.size()), {}};
    for (const visit& v : tables.visits[tables.levels[0].visits]) traits.stands_alone[v.stage] = true;
    for (const plan_definition& each : tables.definitions) {
      traits.combine.push_back(each.combine);
      for (const int stage : tables.numbers[each.outputs]) traits.stands_alone[stage] = false;
    }
    return traits;
  }

  array_shape shape_in_scratch(const plan_with_kernels& plan, int stage, const region& window) const override {
    array_argument array{nullptr, window};
    const int64 count = lay_out(*plan.tables, stage, window, plan.tables->stages[stage].storage_order, array.strides);
    return {array, count * plan.tables->bounds.element_size(stage)};
  }

  void compute(const plan_with_kernels& plan, const planned_part& part) override {
    call(*plan.tables, *plan.machine, part.given, helpers_).run_planned(part);
  }

 private:
  team helpers_;
  scratch& memory_;
};

// Unless they are told otherwise, the ranks on a node share its processors evenly.
inline cpu with_share_of_node(cpu where, const communicator& ranks) {
  if (where.threads != 0 || where.executor) return where;
  const auto on_node = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  where.threads = greater(lesser(usable_processors(), on_node / ranks.ranks_on_node()), 1);
  return where;
}

// Calls f(machine, scratch on the host).
template <class Function> void with_cpu_rank(const cpu& asked, const communicator& ranks, const Function& f) {
  check_floats();
  const cpu where = with_share_of_node(asked, ranks);
  const denormal_flusher flushing(where.flush_denormals);
  with_workspace(where, is_position_independent, [&](workspace& memory, saved_calls*) {
    cpu_rank machine(where, memory);
    f(machine, memory.between_steps());
  });
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
