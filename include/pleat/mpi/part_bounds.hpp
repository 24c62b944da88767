// Works out what a part of a call reads.
#pragma once

#include "../transform/over_ranks.hpp"
#include "block_layout.hpp"
#include "fetcher.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The values of a plain input with at most so many points may decide what ranks send each other.
inline constexpr int64 most_surveyed_points = 1 << 16;

// What a part computes over its box: one definition of a shared stage, or some outputs.
struct part_target {
  int definition = none;
  std::vector<int> outputs = {};  // Their positions.
};

// For each interval op, what it can read. Empty if that is as for the whole call.
using survey_results = std::vector<extremes>;

class part_bounds {
 public:
  explicit part_bounds(const plan_with_kernels& compiled)
      : compiled_(compiled),
        tables_(*compiled.tables),
        state_(tables_.bounds),
        uniforms_(tables_.uniforms.size() + 1),
        surveyed_(tables_.bounds.interval_ops.size() + 1),
        is_shared_(tables_.bounds.stages.size()),
        is_supplied_(tables_.bounds.stages.size(), false),
        own_stages_(tables_.bounds.order.begin(), tables_.bounds.order.end()) {}

  const plan_with_kernels& compiled() const { return compiled_; }
  const plan<table>& tables() const { return tables_; }
  const summaries<table>& bounds() const { return tables_.bounds; }
  const bounds_evaluator& state() const { return state_; }
  const int64* uniforms() const { return uniforms_.data(); }
  const extremes* surveyed() const { return surveyed_.data(); }

  // For the arguments of the whole call, which must last while its parts are asked for.
  void start(const array_argument* frame) {
    frame_ = frame;
    state_.surveyed = nullptr;
    admission(tables_, frame, state_, uniforms_.data()).find_uniforms(*compiled_.machine);
    work_out_uniforms();
  }

  void survey_inputs() {
    for (int i = 0; i < bounds().interval_ops.size(); ++i) {
      const interval_op& op = bounds().interval_ops[i];
      const bool can = op.op == opcode::read && can_survey(input_of(op.in[0]), most_surveyed_points);
      surveyed_[i] = can ? extremes_in(input_of(op.in[0]), op.type, op.in[1]) : op.known;
      if (can) surveyed_ops_.push_back(i);
    }
  }
  const std::vector<int>& surveyed_ops() const { return surveyed_ops_; }

  // Reads that wrap round an input then go on past its ends, for a period each way, in its periodic dimensions.
  void widen_periods(const std::vector<spread_array>& arrays) {
    for (int i = 0; i < tables_.uniforms.size(); ++i) {
      const plan_uniform& u = tables_.uniforms[i];
      if (!is_period(u)) continue;
      const interval all = frame_[u.argument].extent.of[u.end.dimension];
      const int64 more = (arrays[u.stage].periodic >> u.end.dimension & 1) != 0 ? all.extent() : 0;
      uniforms_[i] = u.end.is_end ? all.end + more : all.begin - more;
    }
    work_out_uniforms();
  }
  static bool is_period(const plan_uniform& u) { return u.op == opcode::shape && u.end.query == period_of_reads; }

  // Parts then read the stage, and do not compute it.
  void share(int stage) {
    is_shared_[stage] = true;
    std::erase(own_stages_, stage);
  }
  bool is_shared(int stage) const { return is_shared_[stage]; }

  // Nor does the whole call compute it.
  void supply(int stage) {
    share(stage);
    is_supplied_[stage] = true;
  }
  bool is_supplied(int stage) const { return is_supplied_[stage]; }

  void ask_for_whole() {
    forget(surveyed_.data());
    const array_argument* const outputs = frame_ + tables_.arguments.size();
    for (int i = 0; i < bounds().outputs.size(); ++i) state_.needs[bounds().outputs[i]] = outputs[i].extent;
    state_.is_supplied = is_supplied_.begin();
    state_.propagate(bounds().order);
    state_.is_supplied = nullptr;
  }

  // A definition's own stage is then needed wherever it is touched.
  void ask(const part_target& target, const region& box, const survey_results& surveyed = {}) {
    forget(surveyed.empty() ? surveyed_.data() : surveyed.data());
    for (const int i : target.outputs) state_.needs[bounds().outputs[i]] = box;
    if (target.definition != none) {
      const definition_summary& d = bounds().definitions[target.definition];
      state_.boxes[target.definition] = box;
      state_.needs[d.stage] = d.own_footprint == none ? box : state_.touched(bounds().footprints[d.own_footprint], box);
      for (const footprint& f : bounds().footprints[d.footprints])
        state_.needs[f.stage].include(state_.touched(f, box));
    }
    state_.propagate({own_stages_.data(), static_cast<int>(own_stages_.size())});
    for (const int stage : bounds().order)
      if (is_shared_[stage]) keep_promises(stage);
  }

  // The same, but it looks only at those values of the surveyed inputs that this part reads.
  survey_results ask_closely(const part_target& target, const region& box) {
    ask(target, box);
    if (surveyed_ops_.empty() || reads_shared_formula(target)) return {};
    survey_results found = surveyed_;
    for (const int i : surveyed_ops_) {
      const interval_op& op = bounds().interval_ops[i];
      if (const region& need = state_.needs[op.in[0]]; !need.empty)
        found[i] = extremes_in(part_of(input_of(op.in[0]), need, size_of(op.type)), op.type, op.in[1]);
    }
    ask(target, box, found);
    return found;
  }

  // Marks each stage that reads a marked one, however indirectly.
  void mark_readers(std::vector<bool>& is_marked) const {
    for (int round = 0; round <= bounds().iterations.size(); ++round) {
      for (const int stage : bounds().order)
        for (const int d : state_.definitions_of(stage))
          for (const footprint& f : bounds().footprints[bounds().definitions[d].footprints])
            if (is_marked[f.stage]) is_marked[stage] = true;
      for (const iteration_summary& each : bounds().iterations)
        if (is_marked[each.next]) is_marked[each.state] = true;
    }
  }

  // Of an input.
  int piece_of(int stage) const {
    int piece = 0;
    while (tables_.arguments[piece].stage != stage) ++piece;
    return piece;
  }

 private:
  const array_argument& input_of(int stage) const { return frame_[piece_of(stage)]; }

  void work_out_uniforms() {
    compiled_.machine->run(tables_, 0, {nullptr, nullptr, uniforms_.data()});
    start_call();
  }

  void start_call() const {
    state_.start_call([&](int number, element type) { return exactly(type, uniforms_[number]); });
  }

  void forget(const extremes* surveyed) {
    state_.surveyed = surveyed;
    start_call();
    state_.forget_needs();
    for (int d = 0; d < bounds().definitions.size(); ++d) state_.boxes[d].empty = true;
  }

  // An update may touch more than the promise.
  void keep_promises(int stage) const {
    const stage_summary& about = bounds().stages[stage];
    region promised = state_.needs[stage];
    for (int d = 0; d < about.rank; ++d)
      if (about.is_promised(d)) promised.of[d] = about.promises[d];
    state_.needs[stage].include(promised);
  }

  // Bounds look through a stage with no updates. If it is shared, its reads are not among the part's.
  bool reads_shared_formula(const part_target& target) {
    if (follows_surveys_.empty()) {
      follows_surveys_.resize(is_shared_.size());
      for (const int i : surveyed_ops_) follows_surveys_[bounds().interval_ops[i].in[0]] = true;
      mark_readers(follows_surveys_);
    }
    for (const int stage : bounds().order) {
      if (!is_shared_[stage] || !follows_surveys_[stage] || state_.needs[stage].empty) continue;
      const table<definition_id> definitions = state_.definitions_of(stage);
      if (definitions.size() == 1 && definitions[0] != target.definition) return true;
    }
    return false;
  }

  plan_with_kernels compiled_;
  const plan<table>& tables_;
  owned_bounds_evaluator state_;
  const array_argument* frame_ = nullptr;
  std::vector<int64> uniforms_;
  survey_results surveyed_;
  std::vector<int> surveyed_ops_;
  std::vector<bool> follows_surveys_;
  std::vector<bool> is_shared_;
  list<bool> is_supplied_;
  std::vector<stage_id> own_stages_;  // The rest, in order.
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
