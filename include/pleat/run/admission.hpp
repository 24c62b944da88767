// What every call does before it writes anything: works out its uniforms and regions, and checks its arguments.
#pragma once

#include "array_parts.hpp"
#include "overlap.hpp"
#include "uniforms.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Whether an output is the very memory of an input, point for point, and may be.
inline bool is_in_place(const plan<table>& tables, const array_argument* given, int input, int output) {
  if (output >= 64 || (tables.arguments[input].outputs_in_place >> output & 1) == 0) return false;
  const stage_summary& from = tables.bounds.stages[tables.arguments[input].stage];
  const stage_summary& to = tables.bounds.stages[tables.bounds.outputs[output]];
  if (size_of(from.type) != size_of(to.type) || from.value_count != to.value_count) return false;

  const array_argument& read = given[input];
  const array_argument& written = given[tables.arguments.size() + output];
  auto address = reinterpret_cast<std::uintptr_t>(read.data);
  for (int d = 0; d < written.extent.rank; ++d) {
    if (read.strides[d] != written.strides[d]) return false;
    const int64 steps = int64{written.extent.of[d].begin} - read.extent.of[d].begin;
    address += static_cast<std::uintptr_t>(steps) * read.strides[d] * size_of(from.type);
  }
  return address == reinterpret_cast<std::uintptr_t>(written.data);
}

inline bool is_in_place(const plan<table>& tables, const array_argument* given, int output) {
  for (int input = 0; input < tables.arguments.size(); ++input)
    if (is_in_place(tables, given, input, output)) return true;
  return false;
}

// Those in this process's memory, with a dimension for the stage's values.
inline array_argument numbers_in(const array_argument& given, const stage_summary& stage) {
  array_argument array = held_here(given, size_of(stage.type));
  array.extent = elements_of(stage, array.extent);
  return array;
}

class admission {
 public:
  // `given` holds the inputs and params, then the outputs. `state` and `uniforms` are filled in.
  admission(const plan<table>& tables, const array_argument* given, const bounds_evaluator& state, int64* uniforms)
      : tables_(tables), given_(given), outputs_(given + tables.arguments.size()), state_(state), uniforms_(uniforms) {}

  // `machine` runs the prologue.
  void run(const back_end& machine) const {
    check_memory();
    check_shapes(machine);
  }

  void check_shapes(const back_end& machine) const {
    find_uniforms(machine);
    find_regions(machine);
    check_regions(bounds().order);
  }

  // Those that the prologue starts from.
  void find_uniforms(const back_end& machine) const {
    read_arguments(tables_, given_, uniforms_);
    if (bounds().requirements.size() > 0) check_requirements(machine);
    for (int query = 0; query < bounds().queries.size(); ++query) {
      work_out_uniforms(machine);
      check_regions(state_.run_query(query));
      read_query(query);
    }
  }

  void find_regions(const back_end& machine) const {
    work_out_uniforms(machine);
    state_.forget_needs();
    for (int i = 0; i < bounds().outputs.size(); ++i) state_.needs[bounds().outputs[i]] = outputs_[i].extent;
    state_.propagate(bounds().order);
  }

  void check_memory() const {
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (given_[a].data == nullptr && !given_[a].extent.empty)
        fail("%s has a null pointer", &bounds().names[tables_.arguments[a].name]);
    for (int i = 0; i < bounds().outputs.size(); ++i) {
      const int stage = bounds().outputs[i];
      if (outputs_[i].extent.empty) continue;
      if (outputs_[i].data == nullptr) fail("output %d, %s, has a null pointer", i, name_of(stage));
      const array_argument own = numbers_in(outputs_[i], bounds().stages[stage]);
      if (!own.extent.empty && !lattice::is_injective(own))
        fail("output %d, %s, has strides that put two elements at one address", i, name_of(stage));
      for (int a = 0; a < tables_.arguments.size() + i; ++a) {
        const int other =
            a < tables_.arguments.size() ? tables_.arguments[a].stage : bounds().outputs[a - tables_.arguments.size()];
        if (other == none || (a < tables_.arguments.size() && tables_.arguments[a].is_destination)) continue;
        if (a < tables_.arguments.size() && is_in_place(tables_, given_, a, i)) continue;
        if (overlap(own, size_of(bounds().stages[stage].type), numbers_in(given_[a], bounds().stages[other]),
                    size_of(bounds().stages[other].type)))
          fail("output %d, %s, at %p overlaps %s at %p; give it memory of its own", i, name_of(stage), outputs_[i].data,
               name_of(other), given_[a].data);
      }
    }
  }

 private:
  const summaries<table>& bounds() const { return tables_.bounds; }
  const char* name_of(int stage) const { return &bounds().names[bounds().stages[stage].name]; }

  [[gnu::noinline]] void check_requirements(const back_end& machine) const {
    work_out_uniforms(machine);
    for (const requirement_summary& each : bounds().requirements)
      if (state_.values[each.interval_op].lo == 0) fail("%s", &bounds().names[each.message]);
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
