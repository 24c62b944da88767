// Walks a plan: the loops outside the kernels, and what is computed in each.
#pragma once

#include "cursor.hpp"
#include "external.hpp"
#include "planned_part.hpp"
#include "task_windows.hpp"
#include "team.hpp"
#include "work_sharing.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class driver {
 public:
  // `helpers` is null inside a parallel loop.
  [[gnu::noinline]] driver(const plan<table>& tables, const back_end& machine, scratch& memory, const team* helpers)
      : here_{tables,  machine, memory,  {&tables.bounds, nullptr, nullptr, nullptr},
              nullptr, nullptr, nullptr, machine.watch},
        helpers_(helpers) {
    const summaries<table>& b = tables.bounds;
    memory.reclaim();
    block_ =
        memory.take(sizeof(store) * b.stages.size() + sizeof(extremes) * b.interval_ops.size() +
                    sizeof(int64) * tables.uniforms.size() + sizeof(buffer_descriptor*) * tables.descriptors.size() +
                    sizeof(region) * (b.definitions.size() + b.stages.size()));
    here_.stores = static_cast<store*>(block_);
    here_.state.values = reinterpret_cast<extremes*>(here_.stores + b.stages.size());
    here_.uniforms = reinterpret_cast<int64*>(here_.state.values + b.interval_ops.size());
    here_.descriptors = reinterpret_cast<const buffer_descriptor**>(here_.uniforms + tables.uniforms.size());
    here_.state.boxes = reinterpret_cast<region*>(here_.descriptors + tables.descriptors.size());
    here_.state.needs = here_.state.boxes + b.definitions.size();
  }
  driver(const driver&) = delete;
  driver& operator=(const driver&) = delete;
  ~driver() { here_.memory.give_back(block_); }

  const workplace& here() const { return here_; }

  void use_survey(const extremes* surveyed) { here_.state.surveyed = surveyed; }
  void take_as_supplied(const bool* is_supplied) { here_.state.is_supplied = is_supplied; }
  void follow(const planned_part& part) { part.copy_to(here_.tables, here_.state, here_.uniforms); }

  static void clear(store& s) {
    s.at = {};
    s.block = nullptr;
    s.window.rank = s.valid.rank = 0;
    s.window.empty = s.valid.empty = true;
    s.is_near = s.streams = s.is_in_place = s.is_settled = false;
  }

  // The call's regions are known, and every store that has a window is the caller's array.
  void compute_at_root(int stage, slice ordinals) {
    const int first = here_.state.definitions_of(stage)[0];
    if (here_.watch != nullptr) here_.watch->turns_to(stage);
    if (plan_of(first).outputs.size() > 0) return compute_together(first);
    make_room(stage);
    if (here_.tables.stages[stage].external.exists)
      run_external(here_, stage);
    else
      run_definitions(stage, ordinals);
    note_completed(stage);
  }

  // Where no round computes the next state, that is as the state is.
  void start_rounds(const iteration_summary& about) const {
    if (here_.watch != nullptr) here_.watch->moves_elements();
    const store& state = here_.stores[about.state];
    if (state.window.empty) return;
    const region& valid = here_.state.stored(about.state);
    region computed = here_.state.stored(about.next);
    computed.restrict_to(valid);
    store& next = here_.stores[about.next];
    if (next.window.empty)
      here_.keeper().allocate(next, about.next, state.window, here_.tables.stages[about.next].storage_order);
    if (!(computed == valid)) here_.keeper().copy(next.at, state.at, valid, about.next);
  }

  // What a sliding stage holds is of the round that is over.
  void swap(const iteration_summary& about) const {
    const store state = here_.stores[about.state];
    here_.stores[about.state] = here_.stores[about.next];
    here_.stores[about.next] = state;
    for (const int stage : here_.tables.bounds.order) here_.stores[stage].valid.empty = true;
  }

  void note_completed(int stage) const {
    if (here_.watch != nullptr) here_.watch->completed(stage, here_.stores[stage].at, here_.state.needs[stage]);
  }

  void release(slice stages) const {
    for (const int stage : numbers(stages)) here_.keeper().release(here_.stores[stage]);
  }

 private:
  static constexpr int64 max_tasks = 1 << 20;
  static constexpr int64 max_partial_totals = 64;

  // A loop whose iterations are cut into tasks.
  struct job {
    const driver& parent;
    const cursor& at;
    int definition;
    int level;
    int64 tasks;
    store* totals = nullptr;    // One for each task, if the loop reduces.
    region* surveys = nullptr;  // If the tasks are only to find what each would write.
    int workers = 1;
    share* shares = nullptr;
    scratch** memories = nullptr;
  };

  table<int> numbers(slice part) const { return here_.tables.numbers[part]; }
  const plan_definition& plan_of(int definition) const { return here_.tables.definitions[definition]; }
  int stage_of(int definition) const { return here_.tables.bounds.definitions[definition].stage; }
  int loop_of(const job& work) const { return numbers(plan_of(work.definition).driven)[work.level]; }

  // The loops run over the hull of several outputs, unless most of that would be a gap between them.
  [[gnu::noinline]] void compute_together(int definition) {
    const table<int> outputs = numbers(plan_of(definition).outputs);
    region hull;
    int64 points = 0;
    for (const int stage : outputs) {
      make_room(stage);
      hull.include(here_.state.needs[stage]);
      points += here_.state.needs[stage].points();
    }
    if (here_.watch != nullptr) here_.watch->computes(stage_of(definition), here_.state.needs[stage_of(definition)]);
    const bool is_one_loop = hull.points() / 2 < lesser<int64>(points, 1 << 29);
    if (is_one_loop) run_definition(definition, hull);
    for (const int stage : outputs) {
      if (!is_one_loop) {
        for (const int other : outputs)
          here_.state.needs[other].empty = other != stage || here_.stores[other].window.empty;
        run_definition(definition, here_.stores[stage].window);
      }
      note_completed(stage);
    }
  }

  void make_room(int stage) const {
    store& s = here_.stores[stage];
    if (s.window.empty) allocate(stage);
    const int64 bytes = s.window.points() * here_.tables.bounds.stages[stage].bytes_per_point();
    s.streams = bytes >= here_.machine.streamed_bytes;
  }

  void allocate(int stage) const {
    if (const region window = here_.state.window_of(stage); !window.empty)
      here_.keeper().allocate(here_.stores[stage], stage, window, here_.tables.stages[stage].storage_order);
  }

  void enter_level(const plan_level& level) {
    const table<visit> visits = here_.tables.visits[level.visits];
    for (const visit& v : visits) {
      const region need = need_at(here_.tables, here_.state, v);
      const plan_stage& layout = here_.tables.stages[v.stage];
      const bool slides = v.computed && layout.kept;
      const region fresh = slides ? missing_part(here_.stores[v.stage].valid, need, layout.slidable) : need;
      here_.state.ask(v.stage, fresh);
      if (slides && !fresh.empty)
        here_.keeper().slide(here_.stores[v.stage], v.stage, need, here_.state.stored(v.stage), fresh == need);
    }
    for (int i = visits.size() - 1; i >= 0; --i) {
      if (!visits[i].computed) continue;
      if (const plan_stage& layout = here_.tables.stages[visits[i].stage]; !layout.kept && !layout.is_whole)
        allocate(visits[i].stage);
      run_definitions(visits[i].stage, {0, here_.state.definitions_of(visits[i].stage).size()});
      release(visits[i].releases);
    }
  }

  [[gnu::noinline]] void run_definitions(int stage, slice ordinals) {
    const table<definition_id> definitions = here_.state.definitions_of(stage);
    const overwrite skipped = here_.tables.stages[stage].skipped;
    region first = here_.state.stored(stage);
    if (here_.watch != nullptr) here_.watch->computes(stage, first);
    first.empty = first.empty || ordinals.begin > 0;
    if (const int start = here_.tables.stages[stage].starts_as;
        start != none && here_.stores[start].at.origin == here_.stores[stage].at.origin)
      first.empty = true;
    if (skipped.definition != none && !here_.state.boxes[skipped.definition].empty) {
      const interval all = first.of[skipped.dimension];
      const interval dead = here_.state.boxes[skipped.definition].of[skipped.variable];
      region before = first;
      before.set(skipped.dimension, all.begin, dead.begin);
      run_definition(definitions[0], before);
      first.set(skipped.dimension, dead.end, all.end);
    }
    run_definition(definitions[0], first);
    for (int ordinal = 1; ordinal < ordinals.end; ++ordinal)
      run_definition(definitions[ordinal], region(here_.state.boxes[definitions[ordinal]]));
  }

  [[gnu::noinline]] void run_definition(int definition, const region& box) {
    if (box.empty) return;
    if (plan_of(definition).driven.size() == 0) return launch(definition, box);
    cursor at(here_.tables, definition, box);
    const region whole = here_.state.boxes[definition];  // Each loop level sets it to its own part.
    run_loop(definition, at, 0, box);
    here_.state.boxes[definition] = whole;
  }

  void launch(int definition, const region& box) const {
    if (here_.watch != nullptr) here_.watch->turns_to(stage_of(definition));
    const launcher kernels(here_, plan_of(definition).kernels, stage_of(definition));
    if (plan_of(definition).outputs.size() == 0) return kernels.launch(plan_of(definition).first_kernel(), box);
    region own = box;
    own.restrict_to(here_.state.needs[stage_of(definition)]);
    if (!own.empty) kernels.launch(plan_of(definition).first_kernel(), own);
  }

  [[gnu::noinline]] void run_loop(int definition, cursor& at, int level, const region& box) {
    const int l = numbers(plan_of(definition).driven)[level];
    if (at.loop(l).parallel && at.count(l) > 1 && run_as_tasks(definition, at, level, box)) return;
    for (int64 first = 0; first < at.count(l);) {
      const int64 last = at.loop(l).by_runs ? at.end_of_run(l, first) : first + 1;
      if (last == first) break;
      run_body(definition, at, level, first, last);
      first = last;
    }
  }

  [[gnu::noinline]] void run_body(int definition, cursor& at, int level, int64 first, int64 last) {
    const table<int> driven = numbers(plan_of(definition).driven);
    at.enter(driven[level], first, last);
    const region box = at.box();
    if (const int number = at.loop(driven[level]).level; !box.empty) {
      if (number != none) {
        here_.state.boxes[definition] = box;
        enter_level(here_.tables.levels[number]);
      }
      if (level + 1 < driven.size())
        run_loop(definition, at, level + 1, box);
      else
        launch(definition, box);
      if (number != none) release(here_.tables.levels[number].releases);
    }
    at.leave(driven[level]);
  }

  // Returns false if the loop is better run plainly.
  [[gnu::noinline]] bool run_as_tasks(int definition, const cursor& at, int level, const region& box) {
    const plan_definition& d = plan_of(definition);
    const int l = numbers(d.driven)[level];
    const int workers =
        helpers_ == nullptr ? 1 : helpers_->workers_for(box.points() * d.cost / here_.machine.work_per_thread);
    job work{*this, at, definition, level, lesser(at.count(l), max_tasks)};
    if (!at.loop(l).reduces) return workers > 1 && try_in_parallel(work, workers);

    work.tasks = lesser(work.tasks, max_partial_totals);
    region* const windows = here_.memory.take_array<region>(static_cast<int>(work.tasks));
    choose_windows(work, workers, box, windows);
    if (work.tasks > 1) reduce_in_windows(work, workers, windows);
    here_.memory.give_back(windows);
    return work.tasks > 1;
  }

  // Also cuts down the job's tasks to as many as can afford theirs.
  void choose_windows(job& work, int workers, const region& box, region* windows) {
    const summaries<table>& b = here_.tables.bounds;
    const plan_definition& d = plan_of(work.definition);
    const region written = here_.state.touched(b.footprints[b.definitions[work.definition].own_footprint], box);
    const int64 room = room_for_totals(here_.machine, d, box, written);
    if (const int64 affordable = room / written.points(); affordable >= work.tasks || d.survey.places == 0) {
      work.tasks = lesser(work.tasks, affordable);
      for (int64 task = 0; task < work.tasks; ++task) new (windows + task) region(written);
      return;
    }

    if (here_.watch != nullptr) here_.watch->moves_elements();
    job survey = work;
    survey.surveys = windows;
    if (workers <= 1 || !try_in_parallel(survey, workers)) {
      cursor copy = work.at;
      for (int64 task = 0; task < work.tasks; ++task) run_task(survey, copy, task);
    }
    for (int64 task = 0; task < work.tasks; ++task) windows[task].restrict_to(written);
    work.tasks = merge_until_they_fit(windows, work.tasks, work.at.count(loop_of(work)), room);
  }

  // One thread needs only one task's totals at a time.
  void reduce_in_windows(job& work, int workers, const region* windows) {
    const int stage = stage_of(work.definition);
    const auto make_totals = [&](int64 task) {
      clear(work.totals[task]);
      if (!windows[task].empty)
        here_.keeper().allocate(work.totals[task], stage, windows[task], here_.tables.stages[stage].storage_order);
    };
    if (here_.watch != nullptr) here_.watch->moves_elements();
    work.totals = here_.memory.take_array<store>(static_cast<int>(work.tasks));
    for (int64 task = 0; task < work.tasks && workers > 1; ++task) make_totals(task);
    const bool have_run = workers > 1 && try_in_parallel(work, workers);

    const store own = here_.stores[stage];
    const team* const helpers = std::exchange(helpers_, nullptr);
    cursor copy = work.at;
    for (int64 task = 0; task < work.tasks; ++task) {
      if (workers <= 1) make_totals(task);
      if (!have_run) run_task(work, copy, task);
      here_.keeper().apply(here_.machine.totals(here_.tables, work.definition).combine, own.at, work.totals[task].at,
                           windows[task], stage);
      here_.keeper().release(work.totals[task]);
    }
    here_.stores[stage] = own;
    helpers_ = helpers;
    here_.memory.give_back(work.totals);
  }

  bool try_in_parallel(job& work, int64 workers) const {
    work.workers = static_cast<int>(lesser(workers, work.tasks));
    work.shares = here_.memory.take_array<share>(work.workers);
    work.memories = here_.memory.take_array<scratch*>(work.workers);
    for (int worker = 0; worker < work.workers; ++worker)
      new (work.shares + worker) share(static_cast<std::uint32_t>(work.tasks * worker / work.workers),
                                       static_cast<std::uint32_t>(work.tasks * (worker + 1) / work.workers));
    helpers_->memory().find_for_workers(work.memories, work.workers);
    if (here_.watch != nullptr) here_.watch->forks(work.workers);
    parallel_work shared(take_worker, &work);
    const bool ran = helpers_->try_run(work.workers, shared);
    if (here_.watch != nullptr) here_.watch->joins();
    if (helpers_->keeps_scratch()) scratch::level(work.memories, work.workers);
    here_.memory.give_back(static_cast<void*>(work.memories));
    here_.memory.give_back(work.shares);
    return ran;
  }

  // A worker slot has its own storage for every stage computed inside the definition, wherever the schedule stores it.
  static void take_worker(void* context, int worker) {
    const job& work = *static_cast<job*>(context);
    const workplace& outside = work.parent.here_;
    const plan_definition& d = work.parent.plan_of(work.definition);
    driver own(outside.tables, outside.machine, *work.memories[worker], nullptr);
    if (outside.watch != nullptr) own.here_.watch = &outside.watch->for_worker(worker);
    own.here_.uniforms = outside.uniforms;
    own.here_.state.needs = outside.state.needs;
    own.use_survey(outside.state.surveyed);
    std::memcpy(static_cast<void*>(own.here_.state.values), outside.state.values,
                sizeof(extremes) * outside.tables.bounds.interval_ops.size());
    for (const int stage : own.numbers(d.captures)) own.here_.stores[stage] = outside.stores[stage];
    for (const int stage : own.numbers(d.fused_producers)) own.adopt(stage, outside.stores[stage], work);

    cursor at = work.at;
    for (int64 task = 0; (task = share::next(work.shares, work.workers, worker)) >= 0;) own.run_task(work, at, task);
    own.release(d.fused_producers);
    if (outside.watch != nullptr) own.here_.watch->turns_to(none);
  }

  // A fused producer of a loop outside this one is already computed, and is shared.
  void adopt(int fused_producer, const store& outside, const job& work) const {
    const table<int> driven = numbers(plan_of(work.definition).driven);
    bool is_shared = here_.tables.stages[fused_producer].is_whole;
    for (int level = 0; level < work.level; ++level)
      if (const int number = work.at.loop(driven[level]).level; number != none)
        for (const visit& v : here_.tables.visits[here_.tables.levels[number].visits])
          is_shared = is_shared || (v.stage == fused_producer && v.computed);
    if (is_shared)
      here_.stores[fused_producer] = outside;
    else
      clear(here_.stores[fused_producer]);
    here_.stores[fused_producer].block = nullptr;
  }

  [[gnu::noinline]] void run_task(const job& work, cursor& at, int64 task) {
    if (work.totals != nullptr) {
      const int stage = stage_of(work.definition);
      const store& own = here_.stores[stage] = work.totals[task];
      here_.keeper().apply(here_.machine.totals(here_.tables, work.definition).start, own.at, own.at, own.window,
                           stage);
    }
    const int l = loop_of(work);
    const int64 first = start_of_task(at.count(l), work.tasks, task);
    const int64 end = start_of_task(at.count(l), work.tasks, task + 1);
    if (work.surveys == nullptr) {
      for (int64 i = first; i < end; ++i) run_body(work.definition, at, work.level, i, i + 1);
      return;
    }
    region window;
    for (int64 i = first; i < end; ++i) {
      at.enter(l, i, i + 1);
      if (const region box = at.box(); !box.empty) window.include(surveyed_window(here_, work.definition, box));
      at.leave(l);
    }
    new (work.surveys + task) region(window);
  }

  workplace here_;
  void* block_;
  const team* helpers_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
