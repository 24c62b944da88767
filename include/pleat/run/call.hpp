// One call of a pipeline: checks everything, and only then writes.
#pragma once

#include "admission.hpp"
#include "driver.hpp"

#include "call_saver.hpp"
#include "denormals.hpp"
#include "kept_workspace.hpp"
#include "narrowing.hpp"
#include "rounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Whether the kernels of an output can write, and those of its readers read, an array with these strides.
inline bool can_compute_in(const plan<table>& tables, int stage, const array_argument& array) {
  const stage_summary& about = tables.bounds.stages[stage];
  const bool suits_updates =
      array.extent.rank == 0 || array.strides[0] == greater(tables.stages[stage].layout.stride(0), 1);
  return (about.definitions.size() == 1 || suits_updates) && !about.is_stored_wide();
}

class call {
 public:
  // `given` holds the inputs and params, then the outputs.
  call(const plan<table>& tables, const back_end& machine, const array_argument* given, const team& helpers)
      : call(tables, machine, given, helpers.memory().own(), &helpers) {}

  // With no `helpers`, it runs on this thread.
  call(const plan<table>& tables, const back_end& machine, const array_argument* given, scratch& memory,
       const team* helpers)
      : tables_(tables),
        given_(given),
        outputs_(given + tables.arguments.size()),
        driver_(tables, machine, memory, helpers),
        here_(driver_.here()) {}

  const workplace& here() const { return here_; }

  void run() {
    admission(tables_, given_, here_.state, here_.uniforms).run(here_.machine);
    if (here_.watch != nullptr) here_.watch->admitted(here_.state);
    compute_outputs();
  }

  // Its arrays are parts of those of `whole`, which has passed the checks, and whose shapes the definition sees.
  // `stored` has the array of each stage that is supplied.
  void run_part_of(const array_argument* whole, const extremes* surveyed, const bool* is_supplied = nullptr,
                   const array_argument* stored = nullptr) {
    admission(tables_, whole, here_.state, here_.uniforms).find_uniforms(here_.machine);
    driver_.use_survey(surveyed);
    driver_.take_as_supplied(is_supplied);
    stored_ = stored;
    admission(tables_, given_, here_.state, here_.uniforms).find_regions(here_.machine);
    compute_outputs();
  }

  void run_planned(const planned_part& part) {
    driver_.follow(part);
    stored_ = part.stored;
    is_planned_ = true;
    compute_outputs();
  }

 private:
  friend round_walker<call>;

  // These are for the walker.
  table<visit> visits() const { return tables_.visits[tables_.levels[0].visits]; }
  int count() const { return visits().size(); }
  int stage_at(int place) const { return visits()[count() - 1 - place].stage; }
  void compute(int stage, slice ordinals) { driver_.compute_at_root(stage, ordinals); }
  void start_rounds(const iteration_summary& about) const { driver_.start_rounds(about); }
  void swap(const iteration_summary& about) const { driver_.swap(about); }
  void finish(int place) const {
    if (bounds().stages[stage_at(place)].rank == 0 && !is_planned_) take_measurement(stage_at(place));
    driver_.release(visits()[count() - 1 - place].releases);
  }

  [[gnu::noinline]] void compute_outputs() {
    bind_arrays();
    round_walker(here_.state, *this).run();

    for (int i = 0; i < bounds().outputs.size(); ++i) {
      // An output that others read more of, or whose updates go beyond it, was made in scratch.
      store& made = here_.stores[bounds().outputs[i]];
      if (made.block == nullptr) continue;
      const bool is_wide = bounds().stages[bounds().outputs[i]].is_stored_wide();
      if (here_.watch != nullptr) here_.watch->turns_to(bounds().outputs[i]);
      if (here_.watch != nullptr && is_wide) here_.watch->copies(bounds().outputs[i], outputs_[i].extent);
      store wanted{};
      bind(wanted, outputs_[i], bounds().outputs[i]);
      if (is_wide)
        copy_narrowed(wanted.at, made.at, elements_of(bounds().stages[bounds().outputs[i]], outputs_[i].extent));
      else
        here_.keeper().copy(wanted.at, made.at, outputs_[i].extent, bounds().outputs[i]);
      here_.keeper().release(made);
    }
  }

  const summaries<table>& bounds() const { return tables_.bounds; }

  // If a uniform is what this stage holds, the regions still to be computed shrink to suit it.
  void take_measurement(int stage) const {
    for (int i = 0; i < tables_.uniforms.size(); ++i) {
      const plan_uniform& u = tables_.uniforms[i];
      if (u.op != opcode::measured || u.stage != stage || here_.stores[stage].window.empty) continue;
      if (here_.watch != nullptr) here_.watch->moves_elements();
      here_.uniforms[i] = *at_address<const int>(here_.stores[stage].at.origin);
      admission(tables_, given_, here_.state, here_.uniforms).find_regions(here_.machine);
    }
  }

  // edge_constant loads from an empty input and throws the value away, so that gets one element at every coordinate.
  void bind(store& s, const array_argument& array, int stage) const {
    bind(s, array, stage, size_of(bounds().stages[stage].type));
  }

  void bind(store& s, const array_argument& array, int stage, int size) const {
    static constexpr int64 stand_in[max_numbers] = {};
    s.window = array.extent;
    for (int d = 0; d < bounds().stages[stage].stored_rank(); ++d) {
      s.at.strides[d] = array.extent.empty ? 0 : array.strides[d];
      s.at.masks[d] = -1;
    }
    anchor(s, array.extent.empty ? stand_in : array.data, size);
  }

  void bind_arrays() const {
    for (const int stage : bounds().order) driver::clear(here_.stores[stage]);
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (const int stage = tables_.arguments[a].stage; stage != none) {
        bind(here_.stores[stage], given_[a], stage);
        driver_.note_completed(stage);
      }
    for (int i = 0; i < bounds().outputs.size(); ++i) {
      const int stage = bounds().outputs[i];
      // Written in place, it would spoil what its own updates, or other outputs, have yet to read.
      here_.stores[stage].is_in_place = is_in_place(tables_, given_, i);
      const bool is_last = bounds().outputs.size() == 1 && bounds().stages[stage].definitions.size() == 1;
      if (here_.stores[stage].is_in_place && !is_last) continue;
      if (here_.state.stored(stage) == outputs_[i].extent && can_compute_in(tables_, stage, outputs_[i]))
        bind(here_.stores[stage], outputs_[i], stage);
    }
    if (stored_ == nullptr) return;
    for (const int stage : bounds().order)
      if (!stored_[stage].extent.empty) bind(here_.stores[stage], stored_[stage], stage, bounds().element_size(stage));
  }

  const plan<table>& tables_;
  const array_argument* given_;
  const array_argument* outputs_;
  const array_argument* stored_ = nullptr;  // For each stage, any memory that it has already.
  bool is_planned_ = false;
  driver driver_;
  const workplace& here_;
};

// Returns whether an earlier call's kernels served.
inline bool replay_or_save(const plan<table>& tables, const back_end& machine, const array_argument* given,
                           const team& helpers, saved_calls& known) {
  if (known.replay(tables, machine, given, helpers.thread_limit(), helpers.memory().own())) return true;
  call_saver watching(known.next_to_replace(), given);
  back_end watched = machine;
  watched.watch = &watching;
  call whole(tables, watched, given, helpers);
  watching.follow(whole.here());
  whole.run();
  watching.finish(helpers.thread_limit());
  return false;
}

// `known` is null unless the workspace is kept.
inline void run_in(const plan<table>& tables, const back_end& machine, const array_argument* given, const team& helpers,
                   saved_calls* known) {
  const bool may_replay = known != nullptr && machine.may_replay && machine.watch == nullptr;
  if (may_replay && !helpers.has_executor() && is_small_call(tables, given))
    replay_or_save(tables, machine, given, helpers, *known);
  else
    call(tables, machine, given, helpers).run();
}

// Calls f with a workspace, and with its saved calls or null.
template <class Function> void with_workspace(const cpu& where, bool may_be_unloaded, Function f) {
  if (!where.allocator) {
    const kept_workspace kept(may_be_unloaded);
    if (kept_state* const state = kept.get()) return f(state->memory, &state->small_calls);
  }
  workspace borrowed(where.allocator);
  f(borrowed, nullptr);
}

[[gnu::noinline]] inline void run_call(const plan<table>& tables, const back_end& machine, const array_argument* given,
                                       const cpu& where, bool may_be_unloaded) {
  const denormal_flusher flushing(where.flush_denormals);
  with_workspace(where, may_be_unloaded, [&](workspace& memory, saved_calls* known) {
    run_in(tables, machine, given, team(where, memory), known);
  });
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
