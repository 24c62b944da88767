// Takes time steps: works out each one's arguments, and hands them to the device a few at a time.
#pragma once

#include "frames.hpp"
#include "states.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Steps are counted here from 0, whatever g.step() counts from.
class forward_stepper {
 public:
  // `outputs` are the run's; or their cotangents, for their shapes alone, if it does not keep them.
  forward_stepper(const step_job& job, const array_argument* outputs, step_device& device, scratch& notes)
      : job_(job),
        about_(*job.about),
        step_(*job.forward.usual.tables),
        outputs_(outputs),
        device_(device),
        notes_(notes),
        arguments_(with_room_for_the_step(job, notes)),
        copies_(make_items<array_stock>(notes, step_.arguments.size())),
        frames_(job.forward, about_.facts[0].step_argument, notes),
        pool_(about_, step_, arguments_, device, notes),
        observes_(job.keeps_outputs) {}

  state_pool& pool() { return pool_; }
  const array_argument* arguments() const { return arguments_; }
  int argument_count() const { return step_.arguments.size(); }

  // Throws what any step would, before the first has run.
  void check() {
    check_outputs();
    check_passed_inputs();
    const int last = job_.run.count - 1;
    const bool differ = about_.facts[0].step_argument != none;
    for (int step = 0; step < (differ ? last : lesser(last, 1)); ++step) {
      start_frame(0, step);
      show_carried_shapes();
      frames_.check();
    }
    start_last_frame(last);
    frames_.check();
  }

  void reserve(array_store& store, int states) {
    store_ = &store;
    pool_.reserve(store, states);
    for (const carry_summary& each : about_.carries)
      if (is_overwritten(each.argument))
        copies_[each.argument] =
            store.add(device_.stock_like(summary_at(step_, each.argument), arguments_[each.argument]), 1);
  }

  void prepare() {
    auto* const uses = make_items<step_use>(notes_, frame_size(step_));
    for (const carry_summary& each : about_.carries) uses[each.argument] = step_use::state;
    for (int slot = 0; slot < step_.bounds.outputs.size(); ++slot)
      uses[argument_count() + slot] = slot < about_.carries.size() ? step_use::tiled : step_use::observed;
    start_frame(0, 0);
    show_carried_shapes();
    for (int i = 0; i < about_.outputs.size() && observes_; ++i)
      if (about_.outputs[i].is_of_each_step && !outputs_[i].extent.empty)
        frames_.outputs(0)[about_.outputs[i].slot].extent.empty = false;
    depth_ = frames_.prepare(device_, uses, job_.run.count - 1);
  }

  // Copies each input that an output will overwrite, if `state` still has it.
  void protect(const carried_value* state) {
    for (const carry_summary& each : about_.carries) {
      const int a = each.argument;
      if (!pool_.holds_argument(state, a) || !is_overwritten(a)) continue;
      const array_argument own = store_->at(copies_[a], 0);
      device_.copy(job_.forward, stage_at(step_, a), own, arguments_[a]);
      arguments_[a] = own;
    }
  }

  // Takes some of the steps from `step` up to `end`, and returns how many. `kept`, if any, gets the state after each.
  int advance(carried_value* state, int step, int end, carried_value* kept = nullptr) {
    const int count = lesser(end - step, depth_);
    for (int frame = 0; frame < count; ++frame) {
      start_frame(frame, step + frame);
      pool_.give_to_inputs(state, frames_.inputs(frame));
      pool_.advance(state, frames_.outputs(frame));
      if (kept != nullptr) pool_.copy(pool_.state_at(kept, frame), state);
    }
    frames_.run(device_, count);
    return count;
  }

  // It carries nothing. Any later steps are only computed again, and write no output.
  void take_last(const carried_value* state, int step) {
    if (!observes_) return;
    start_last_frame(step);
    pool_.give_to_inputs(state, frames_.inputs(0));
    frames_.run(device_, 1);
    observes_ = false;
  }

 private:
  static array_argument* with_room_for_the_step(const step_job& job, scratch& notes) {
    const int count = job.forward.usual.tables->arguments.size();
    auto* const all = make_items<array_argument>(notes, count);
    const array_argument* given = job.given;
    for (int a = 0; a < count; ++a)
      if (a != job.about->facts[0].step_argument) all[a] = *given++;
    return all;
  }

  const char* name_of(int piece) const { return &step_.bounds.names[summary_at(step_, piece).name]; }

  void check_outputs() const {
    const interval taken{job_.run.first, job_.run.first + job_.run.count};
    for (int i = 0; i < about_.outputs.size(); ++i) {
      if (!about_.outputs[i].is_of_each_step || outputs_[i].extent.empty) continue;
      if (const interval has = outputs_[i].extent.of[outputs_[i].extent.rank - 1]; !covers(taken, has))
        fail("%s has [%d, %d) in its last dimension, but the steps are [%d, %d)",
             name_of(argument_count() + about_.outputs[i].slot), has.begin, has.end, taken.begin, taken.end);
    }
  }

  void check_passed_inputs() const {
    for (const carry_summary& each : about_.carries) {
      const region& need = arguments_[each.argument].extent;
      if (each.source == none || need.empty || job_.run.count == 1) continue;
      for (int d = 0; d < need.rank; ++d)
        if (const interval has = arguments_[each.source].extent.of[d]; !covers(has, need.of[d]))
          fail("%s has [%d, %d) in dimension %d, but is carried to %s, which has [%d, %d)", name_of(each.source),
               has.begin, has.end, d, name_of(each.argument), need.of[d].begin, need.of[d].end);
    }
  }

  bool is_overwritten(int argument) const {
    const stage_summary& input = summary_at(step_, argument);
    for (int i = 0; i < about_.outputs.size() && job_.keeps_outputs; ++i) {
      if (about_.outputs[i].is_of_each_step) continue;
      const stage_summary& output = summary_at(step_, argument_count() + about_.outputs[i].slot);
      if (overlap(numbers_in(arguments_[argument], input), size_of(input.type), numbers_in(outputs_[i], output),
                  size_of(output.type)))
        return true;
    }
    return false;
  }

  // With no output but those of each step.
  void start_frame(int frame, int step) {
    frames_.start(frame, arguments_, argument_count(), job_.run.first + step);
    array_argument* const slots = frames_.outputs(frame);
    for (int i = 0; i < about_.outputs.size(); ++i) {
      const step_output each = about_.outputs[i];
      const int size = size_of(summary_at(step_, argument_count() + each.slot).type);
      slots[each.slot] = each.is_of_each_step ? at_step(outputs_[i], job_.run.first + step, size) : outputs_[i];
      if (!each.is_of_each_step || !observes_) slots[each.slot] = left_out(slots[each.slot]);
    }
    for (int c = 0; c < about_.carries.size(); ++c) slots[c] = left_out(arguments_[about_.carries[c].argument]);
  }

  // For a first frame that is not to be run.
  void show_carried_shapes() const {
    for (int c = 0; c < about_.carries.size(); ++c)
      if (about_.carries[c].source == none) frames_.outputs(0)[c] = arguments_[about_.carries[c].argument];
  }

  void start_last_frame(int step) {
    start_frame(0, step);
    for (int i = 0; i < about_.outputs.size(); ++i)
      if (!about_.outputs[i].is_of_each_step) frames_.outputs(0)[about_.outputs[i].slot] = outputs_[i];
  }

  const step_job& job_;
  const step_tables<table>& about_;
  const plan<table>& step_;
  const array_argument* outputs_;
  step_device& device_;
  scratch& notes_;
  array_argument* arguments_;
  array_stock* copies_;  // For each argument.
  frame_list frames_;
  state_pool pool_;
  const array_store* store_ = nullptr;
  bool observes_;
  int depth_ = 1;
};

// Returns how many steps it took.
inline int run_forward(const step_job& job, step_device& device, scratch& notes) {
  forward_stepper stepper(job, job.given + job.outline->arguments.size(), device, notes);
  stepper.check();
  array_store store;
  stepper.reserve(store, job.run.count > 1 ? 1 : 0);
  store.place_at(device.allocate(store.bytes()));
  stepper.prepare();

  carried_value* const state = stepper.pool().make_states(1);
  stepper.pool().start(state);
  int done = 0;
  for (bool goes_on = true; goes_on && done < job.run.count - 1;) {
    done += stepper.advance(state, done, job.run.count - 1);
    goes_on = job.run.progress.report(done, job.run.count);
  }
  stepper.protect(state);
  stepper.take_last(state, done);
  job.run.progress.report(done + 1, job.run.count);
  return done + 1;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
