// What every call does before it writes anything: works out its uniforms and regions, and checks its arguments.
#pragma once

#include "overlap.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class admission {
 public:
  // `given` holds the inputs and params, then the outputs. `state` and `uniforms` are filled in.
  admission(const plan<table>& tables, const array_argument* given, const bounds_evaluator& state, int64* uniforms)
      : tables_(tables), given_(given), outputs_(given + tables.arguments.size()), state_(state), uniforms_(uniforms) {}

  // `machine` runs the prologue.
  void run(const back_end& machine) const {
    check_memory();
    read_arguments();
    for (int query = 0; query < bounds().queries.size(); ++query) {
      work_out_uniforms(machine);
      check_regions(state_.run_query(query));
      read_query(query);
    }
    work_out_uniforms(machine);
    state_.forget_needs();
    for (int i = 0; i < bounds().outputs.size(); ++i) state_.needs[bounds().outputs[i]] = outputs_[i].extent;
    state_.propagate(bounds().order);
    check_regions(bounds().order);
  }

 private:
  const summaries<table>& bounds() const { return tables_.bounds; }
  const char* name_of(int stage) const { return &bounds().names[bounds().stages[stage].name]; }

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
        if (other == none || (a < tables_.arguments.size() && tables_.arguments[a].is_destination)) continue;
        if (overlap(outputs_[i], size_of(bounds().stages[stage].type), given_[a], size_of(bounds().stages[other].type)))
          fail("output %d, %s, at %p overlaps %s at %p; give it memory of its own", i, name_of(stage), outputs_[i].data,
               name_of(other), given_[a].data);
      }
    }
  }

  void read_arguments() const {
    for (int i = 0; i < tables_.uniforms.size(); ++i) {
      const plan_uniform& u = tables_.uniforms[i];
      if (u.op == opcode::param) uniforms_[i] = *static_cast<const int64*>(given_[u.argument].data);
      if (u.op == opcode::queried) uniforms_[i] = 0;
      if (u.op != opcode::shape) continue;
      const interval extent = given_[u.argument].extent.of[u.end.dimension];
      uniforms_[i] = u.end.is_end ? extent.end : extent.begin;
    }
  }

  void read_query(int query) const {
    for (int i = 0; i < tables_.uniforms.size(); ++i)
      if (const plan_uniform& u = tables_.uniforms[i]; u.op == opcode::queried && u.end.query == query)
        uniforms_[i] = state_.found_at(u.stage, u.end);
  }

  [[gnu::noinline]] void work_out_uniforms(const back_end& machine) const {
    machine.run(tables_, 0, {nullptr, nullptr, uniforms_});
    state_.start_call([&](int number, element type) { return exactly(type, uniforms_[number]); });
  }

  // Consumers first, so that the message names the cause and not what followed from it.
  void check_regions(table<stage_id> order) const {
    for (int i = order.size() - 1; i >= 0; --i) {
      const int stage = order[i];
      const stage_summary& s = bounds().stages[stage];
      const region& need = state_.needs[stage];
      const region& all = s.kind == stage_kind::input ? need : state_.stored(stage);
      for (int d = 0; d < s.rank && !need.empty; ++d) {
        if (all.of[d] == everywhere && !s.may_be_unbounded)
          fail("%s is needed in dimension %d at coordinates that would wrap past 32 bits, or that nothing bounds",
               name_of(stage), d);
        if (s.is_promised(d) && need.of[d] != s.promises[d])
          fail("%s is bound to [%d, %d) in dimension %d, but is asked for [%d, %d)", name_of(stage),
               s.promises[d].begin, s.promises[d].end, d, need.of[d].begin, need.of[d].end);
      }
    }
    for (int a = 0; a < tables_.arguments.size(); ++a) {
      const int stage = tables_.arguments[a].stage;
      if (stage == none || state_.needs[stage].empty) continue;
      for (int d = 0; d < given_[a].extent.rank; ++d)
        if (const interval has = given_[a].extent.of[d], need = state_.needs[stage].of[d]; !covers(has, need))
          fail("%s has [%d, %d) in dimension %d, but [%d, %d) is needed", name_of(stage), has.begin, has.end, d,
               need.begin, need.end);
    }
  }

  const plan<table>& tables_;
  const array_argument* given_;
  const array_argument* outputs_;
  const bounds_evaluator& state_;
  int64* uniforms_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
