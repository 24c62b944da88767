// A rank that computes on a GPU. What it sends and receives goes through the host.
#pragma once

#include <map>
#include <memory>

#include "../gpu/call.hpp"
#include "rank_machine.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// Every plan that such a rank is given has one of these.
struct gpu_back_end : back_end {
  const gpu_plan<table>* whole_plan;
  const void* const* (*kernels)() = nullptr;
};

}  // namespace PLEAT_BUILD

inline namespace PLEAT_ISA {

class gpu_rank : public rank_machine {
 public:
  // A device holds one block of scratch for as long as it lasts.
  void* allocate(int64 bytes) override {
    std::unique_ptr<gpu_device> holder = open(nullptr);
    void* const memory = holder->take_scratch(greater<int64>(bytes, 1), "a rank's part of an array");
    holders_[memory] = std::move(holder);
    return memory;
  }

  void release(void* memory) override { holders_.erase(memory); }
  void clear(void* memory, int64 bytes) override { open(nullptr)->clear(memory, bytes); }

  void copy(const array_copy& c, copy_route route) override {
    if (c.count() == 0) return;
    if (route == copy_route::within) return open(nullptr)->copy(c);
    copy_through_host(c, route == copy_route::from_host);
  }

  plan_traits traits_of(const plan_with_kernels& compiled) const override {
    const gpu_plan<table>& plan = *back_end_in(compiled).whole_plan;
    const summaries<table>& bounds = plan.common.bounds;
    plan_traits traits{std::vector<bool>(bounds.stages.size()),
                       std::vector<opcode>(bounds.definitions.size(), opcode::assign)};
    for (const gpu_kernel& k : plan.kernels) {
      const int d = own_definition(plan, k);
      traits.stands_alone[bounds.definitions[d].stage] = true;
      if (own_pass(plan, k).shares != sharing::scan) traits.combine[d] = own_pass(plan, k).combine;
    }
    return traits;
  }

  array_shape shape_in_scratch(const plan_with_kernels& compiled, int stage, const region& window) const override {
    if (window.empty) return {{nullptr, window}, 0};
    const plan<table>& tables = *compiled.tables;
    const region elements = elements_of(tables.bounds.stages[stage], window);
    const int size = tables.bounds.element_size(stage);
    const bool is_output = std::ranges::find(tables.bounds.outputs, stage) != tables.bounds.outputs.end();
    const global_array laid = scratch_layout().array_for(elements, order_in_scratch(tables, stage, is_output).begin(),
                                                         size, &tables.bounds.names[tables.bounds.stages[stage].name]);
    array_argument array{at_address<void>(laid.address_of(elements, size)), window};
    std::copy_n(laid.strides, max_rank, array.strides);
    return {array, laid.bytes};
  }

  void compute(const plan_with_kernels& compiled, const planned_part& part) override {
    const std::unique_ptr<gpu_device> device = open(&back_end_in(compiled));
    gpu_call(*back_end_in(compiled).whole_plan, part.given, *device).run_planned(part);
  }

 private:
  static const gpu_back_end& back_end_in(const plan_with_kernels& compiled) {
    return *static_cast<const gpu_back_end*>(compiled.machine);
  }

  // A device with that plan's kernels, or with none.
  virtual std::unique_ptr<gpu_device> open(const gpu_back_end* compiled) = 0;
  virtual void copy_through_host(const array_copy& c, bool to_device) = 0;

  std::map<void*, std::unique_ptr<gpu_device>> holders_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
