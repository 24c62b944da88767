// Passes adjoints back through time steps whose states are known, and sums those of the constant inputs.
#pragma once

#include "../analysis/long_sums.hpp"
#include "forward.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// gradient/time_steps.hpp describes the arguments of the step's gradient, and of the plan for the totals.
class backward_stepper {
 public:
  backward_stepper(const step_job& job, const array_argument* cotangents, forward_stepper& forward, step_device& device,
                   scratch& notes)
      : job_(job),
        about_(*job.about),
        cotangents_(cotangents),
        forward_(forward),
        device_(device),
        notes_(notes),
        frames_(job.backward, about_.facts[0].step_argument, notes),
        totals_frames_(job.totals, none, notes),
        adjoints_(make_items<array_stock>(notes, about_.adjoints.size())),
        totals_(make_items<array_stock>(notes, about_.destinations.size())),
        first_cotangent_(forward.argument_count() + 1),
        first_sum_(first_cotangent_ + job.forward.usual.tables->bounds.outputs.size()) {}

  void reserve(array_store& store) {
    store_ = &store;
    zeros_ = store.add({.pitch = zero_bytes}, 1);
    for (int i = 0; i < about_.adjoints.size(); ++i) {
      const stage_summary& adjoint = summary_at(frames_.tables(), frames_.tables().arguments.size() + i);
      adjoints_[i] = store.add(device_.stock_like(adjoint, shape_of(i)), is_summed(i) ? 1 : 2);
    }
    for (int i = 0; i < about_.destinations.size(); ++i) {
      const int adjoint = about_.destinations[i].adjoint;
      const array_stock total = device_.stock_like(summary_at(totals_frames_.tables(), 3 * i + 1), shape_of(adjoint));
      totals_[i] = store.add(total, is_summed(adjoint) && job_.run.count > steps_in_a_sum ? 1 : 0);
    }
  }

  // Throws what any step would, before the first has run. The arrays have been reserved.
  void check() {
    const bool differ = about_.facts[0].step_argument != none;
    for (int taken = 0; taken < (differ ? job_.run.count : lesser(job_.run.count, 2)); ++taken) {
      fill_frame(0, taken);
      frames_.check();
    }
  }

  void prepare() {
    device_.clear(const_cast<void*>(store_->at(zeros_, 0).data), zero_bytes);
    if (job_.run.count == 1) return;
    const int inputs = frames_.tables().arguments.size();
    auto* const uses = make_items<step_use>(notes_, frame_size(frames_.tables()));
    for (int a = forward_.argument_count(); a < inputs; ++a) uses[a] = step_use::own;
    for (const carry_summary& each : about_.carries) uses[each.argument] = step_use::own;
    const int rank = region_of(0).rank;
    for (int i = 0; i < about_.adjoints.size(); ++i) {
      if (!is_summed(i)) uses[first_cotangent_ + about_.adjoints[i].carry] = step_use::state;
      uses[inputs + i] = !is_summed(i) || region_of(i).rank == rank ? step_use::tiled : step_use::observed;
    }
    fill_frame(0, 1);
    depth_ = frames_.prepare(device_, uses, job_.run.count - 1);
  }

  // Takes some of the `left` steps before those that are done, and returns how many. `states` has the state of each.
  int go_back(carried_value* states, int left) {
    if (taken_ > 0 && taken_ % steps_in_a_sum == 0) add_to_totals(false);
    const int most = taken_ == 0 ? 1 : lesser(depth_, steps_in_a_sum - taken_ % steps_in_a_sum);
    const int count = lesser(left, most);
    for (int frame = 0; frame < count; ++frame) {
      fill_frame(frame, taken_ + frame);
      forward_.pool().give_to_inputs(forward_.pool().state_at(states, left - 1 - frame), frames_.inputs(frame));
    }
    frames_.run(device_, count);
    taken_ += count;
    return count;
  }

  void write_destinations() { add_to_totals(true); }

 private:
  static constexpr int steps_in_a_sum = max_float_terms;
  static constexpr int64 zero_bytes = 256;
  static constexpr int64 yes = 1;  // As params are given.
  static constexpr int64 no = 0;

  bool is_summed(int adjoint) const { return about_.adjoints[adjoint].carry == none; }

  // A param's is a single point.
  array_argument shape_of(int adjoint) const {
    const int argument = about_.adjoints[adjoint].argument;
    if (stage_at(frames_.tables(), argument) == none) return {nullptr, {0, false}};
    return forward_.arguments()[argument];
  }

  region region_of(int adjoint) const { return shape_of(adjoint).extent; }

  array_argument zeros_over(const region& extent) const { return {store_->at(zeros_, 0).data, extent}; }

  // Once so many steps have been taken back. Those of the carried inputs take turns in two arrays.
  array_argument adjoint_after(int adjoint, int taken) const {
    return store_->at(adjoints_[adjoint], is_summed(adjoint) ? 0 : taken % 2);
  }

  void fill_frame(int frame, int taken) {
    const int step = job_.run.first + (job_.run.count - 1 - taken);
    frames_.start(frame, forward_.arguments(), forward_.argument_count(), step);
    frames_.inputs(frame)[forward_.argument_count()] = {taken == 0 ? &yes : &no};
    array_argument* const cotangents = frames_.inputs(frame) + first_cotangent_;
    for (int c = 0; c < about_.carries.size(); ++c)
      cotangents[c] = zeros_over(forward_.arguments()[about_.carries[c].argument].extent);
    for (int i = 0; i < about_.outputs.size(); ++i) {
      const int slot = about_.outputs[i].slot;
      if (about_.outputs[i].is_of_each_step)
        cotangents[slot] = cotangent_at(i, step);
      else if (taken == 0)
        cotangents[slot] = cotangents_[i];
      else if (slot >= about_.carries.size())
        cotangents[slot] = zeros_over(cotangents_[i].extent);
    }

    array_argument* sum = frames_.inputs(frame) + first_sum_;
    for (int i = 0; i < about_.adjoints.size(); ++i) {
      frames_.outputs(frame)[i] = adjoint_after(i, taken + 1);
      if (is_summed(i))
        *sum++ = taken % steps_in_a_sum == 0 ? zeros_over(region_of(i)) : adjoint_after(i, taken);
      else if (taken > 0)
        cotangents[about_.adjoints[i].carry] = adjoint_after(i, taken);
    }
  }

  array_argument cotangent_at(int output, int step) const {
    const int piece = first_cotangent_ + about_.outputs[output].slot;
    array_argument own = at_step(cotangents_[output], step, size_of(summary_at(frames_.tables(), piece).type));
    if (!own.extent.empty) return own;
    own.extent.empty = false;
    for (int d = 0; d < own.extent.rank; ++d) own.extent.empty = own.extent.empty || own.extent.of[d].empty();
    return zeros_over(own.extent);
  }

  void add_to_totals(bool is_last) {
    const int count = about_.destinations.size();
    const array_argument* const destinations = job_.given + frame_size(*job_.outline) - count;
    array_argument* inputs = totals_frames_.inputs(0);
    array_argument* outputs = totals_frames_.outputs(0);
    for (int i = 0; i < count; ++i) {
      const int adjoint = about_.destinations[i].adjoint;
      const array_argument zeros = zeros_over(region_of(adjoint));
      const array_argument total = store_->at(totals_[i], 0);
      *inputs++ = adjoint_after(adjoint, taken_);
      *inputs++ = is_summed(adjoint) && taken_ > steps_in_a_sum ? total : zeros;
      *inputs++ = (job_.accumulated >> about_.destinations[i].name & 1) != 0 ? start_of(i) : zeros;
      *outputs++ = is_last || !is_summed(adjoint) ? left_out(total) : total;
      *outputs++ = is_last ? destinations[i] : left_out(destinations[i]);
    }
    totals_frames_.run(device_, 1);
  }

  // What a destination that accumulates is added to. Those follow the cotangents.
  array_argument start_of(int destination) const {
    const array_argument* next = cotangents_ + about_.outputs.size();
    for (int i = 0; i < destination; ++i) next += job_.accumulated >> about_.destinations[i].name & 1;
    return *next;
  }

  const step_job& job_;
  const step_tables<table>& about_;
  const array_argument* cotangents_;
  forward_stepper& forward_;
  step_device& device_;
  scratch& notes_;
  frame_list frames_;
  frame_list totals_frames_;
  array_stock* adjoints_;
  array_stock* totals_;
  array_stock zeros_;
  const array_store* store_ = nullptr;
  int first_cotangent_;
  int first_sum_;
  int depth_ = 1;
  int taken_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
