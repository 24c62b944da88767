// One call of a pipeline: checks everything, and only then writes.
#pragma once

#include "driver.hpp"
#include "overlap.hpp"

namespace pleat {

// Runs a pipeline on the CPU.
struct cpu {
  int threads = 0;  // At most this many; 0 for one on each core.
};

namespace detail {
inline namespace PLEAT_ISA {

class call {
 public:
  // `given` holds the inputs and params, then the outputs.
  call(const plan<table>& tables, const back_end& machine, const array_argument* given, cpu where)
      : tables_(tables),
        given_(given),
        outputs_(given + tables.arguments.size()),
        driver_(tables, machine, scratch_of_this_thread(0), threads_for(where)),
        here_(driver_.here()) {}

  void run() {
    check_memory();
    work_out_uniforms();
    work_out_regions();
    check_regions();
    bind_arrays();
    const table<visit> visits = tables_.visits[tables_.sites[0].visits];
    for (int i = visits.size() - 1; i >= 0; --i) {
      driver_.compute_at_root(visits[i]);
      driver_.release(visits[i].releases);
    }
    for (int i = 0; i < bounds().outputs.size(); ++i) {
      // An output that others read more of, or whose updates go beyond it, was made in scratch.
      store& made = here_.stores[bounds().outputs[i]];
      if (made.block == nullptr) continue;
      store wanted{};
      bind(wanted, outputs_[i], bounds().outputs[i]);
      here_.keeper().copy(wanted.at, made.at, outputs_[i].extent, bounds().outputs[i]);
      here_.keeper().release(made);
    }
  }

 private:
  static int threads_for(cpu where) {
    if (where.threads < 0) fail("cpu{.threads = %d} is negative; give 1 or more, or 0 for every core", where.threads);
    return lesser(where.threads == 0 ? thread_pool::cores() : where.threads, thread_pool::max_seats);
  }

  const summaries<table>& bounds() const { return tables_.bounds; }
  const char* name_of(int stage) const { return &bounds().names[bounds().stages[stage].name]; }
  int size_of_stage(int stage) const { return size_of(bounds().stages[stage].type); }

  void check_memory() const {
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (given_[a].data == nullptr && !given_[a].extent.empty)
        fail("%s has a null pointer", &bounds().names[tables_.arguments[a].name]);
    for (int i = 0; i < bounds().outputs.size(); ++i) {
      const int stage = bounds().outputs[i];
      if (outputs_[i].extent.empty) continue;
      if (outputs_[i].data == nullptr) fail("output %d, %s, has a null pointer", i, name_of(stage));
      if (!lattice::is_injective(outputs_[i]))
        fail("output %d, %s, has strides that put two elements at one address", i, name_of(stage));
      for (int a = 0; a < tables_.arguments.size() + i; ++a) {
        const int other =
            a < tables_.arguments.size() ? tables_.arguments[a].stage : bounds().outputs[a - tables_.arguments.size()];
        if (other != none && overlap(outputs_[i], size_of_stage(stage), given_[a], size_of_stage(other)))
          fail("output %d, %s, at %p overlaps %s at %p; give it memory of its own", i, name_of(stage), outputs_[i].data,
               name_of(other), given_[a].data);
      }
    }
  }

  void work_out_uniforms() const {
    for (int i = 0; i < tables_.uniforms.size(); ++i) {
      const plan_uniform& u = tables_.uniforms[i];
      if (u.op == opcode::param) here_.uniforms[i] = *static_cast<const cell*>(given_[u.argument].data);
      if (u.op != opcode::shape) continue;
      const interval extent = given_[u.argument].extent.of[u.extra / 2];
      here_.uniforms[i] = u.extra % 2 == 0 ? extent.begin : extent.end;
    }
    here_.machine.run(tables_, 0, {nullptr, nullptr, here_.uniforms});
  }

  void work_out_regions() const {
    here_.state.start_call([&](int number, element type) { return exactly(type, here_.uniforms[number]); });
    for (const int stage : bounds().order) here_.state.needs[stage].empty = true, here_.state.needs[stage].rank = 0;
    for (int i = 0; i < bounds().outputs.size(); ++i) here_.state.needs[bounds().outputs[i]] = outputs_[i].extent;
    here_.state.propagate();
  }

  // Consumers first, so that the message names the cause and not what followed from it.
  void check_regions() const {
    for (int i = bounds().order.size() - 1; i >= 0; --i) {
      const int stage = bounds().order[i];
      const stage_summary& s = bounds().stages[stage];
      const region& need = here_.state.needs[stage];
      const region& all = s.kind == stage_kind::input ? need : here_.state.stored(stage);
      for (int d = 0; d < s.rank && !need.empty; ++d) {
        if (all.of[d] == everywhere && !s.may_be_unbounded)
          fail("%s is needed in dimension %d at coordinates that would wrap past 32 bits, or that nothing bounds",
               name_of(stage), d);
        if ((s.promised >> d & 1) != 0 && need.of[d] != s.promises[d])
          fail("%s is bound to [%d, %d) in dimension %d, but is asked for [%d, %d)", name_of(stage),
               s.promises[d].begin, s.promises[d].end, d, need.of[d].begin, need.of[d].end);
      }
    }
    for (int a = 0; a < tables_.arguments.size(); ++a) {
      const int stage = tables_.arguments[a].stage;
      if (stage == none || !bounds().stages[stage].is_live || here_.state.needs[stage].empty) continue;
      for (int d = 0; d < given_[a].extent.rank; ++d)
        if (const interval has = given_[a].extent.of[d], need = here_.state.needs[stage].of[d]; !covers(has, need))
          fail("%s has [%d, %d) in dimension %d, but [%d, %d) is needed", name_of(stage), has.begin, has.end, d,
               need.begin, need.end);
    }
  }

  // edge_constant loads from an empty input and throws the value away, so that gets one element at every coordinate.
  void bind(store& s, const array_argument& array, int stage) const {
    static constexpr cell stand_in = 0;
    s.window = array.extent;
    for (int d = 0; d < array.extent.rank; ++d)
      s.at.strides[d] = array.extent.empty ? 0 : array.strides[d], s.at.masks[d] = -1;
    anchor(s, array.extent.empty ? &stand_in : array.data, size_of_stage(stage));
  }

  void bind_arrays() const {
    for (const int stage : bounds().order) driver::clear(here_.stores[stage]);
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (const int stage = tables_.arguments[a].stage; stage != none) bind(here_.stores[stage], given_[a], stage);
    for (int i = 0; i < bounds().outputs.size(); ++i) {
      const int stage = bounds().outputs[i];
      const bool updates_can_run_there =
          bounds().stages[stage].definitions.size() == 1 || outputs_[i].extent.rank == 0 || outputs_[i].strides[0] == 1;
      if (here_.state.stored(stage) == outputs_[i].extent && updates_can_run_there)
        bind(here_.stores[stage], outputs_[i], stage);
    }
  }

  const plan<table>& tables_;
  const array_argument* given_;
  const array_argument* outputs_;
  driver driver_;
  const workplace& here_;
};

[[gnu::noinline]] inline void run_plan(const plan<table>& tables, const back_end& machine, const array_argument* given,
                                       cpu where) {
  call(tables, machine, given, where).run();
}

}  // namespace PLEAT_ISA
}  // namespace detail
}  // namespace pleat
