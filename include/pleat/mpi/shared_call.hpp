// One rank's side of a call. It can be made again with other arrays, if their blocks and what is read of them are
// alike.
#pragma once

#include <deque>
#include <span>

#include "phase_runner.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The interval ops that decide where some stages are needed and computed.
inline std::vector<int> ops_that_bound(const part_bounds& parts, const std::vector<bool>& matters) {
  const summaries<table>& bounds = parts.bounds();
  std::vector<int> ops;
  const auto note = [&](int op) {
    if (op >= 0 && bounds.interval_ops[op].per_call) ops.push_back(op);
  };
  const auto note_footprint = [&](const footprint& f) {
    note(f.steps);
    for (const interval_op& each : bounds.interval_ops[f.interval_ops])
      for (int i = 0; i < each.count; ++i) note(each.in[i]);
    for (const span& s : bounds.spans[f.spans]) {
      for (int i = 0; i < s.count; ++i) note(s.sources[i]);
      note(s.begin);
      note(s.end);
    }
  };
  for (const int stage : bounds.order) {
    if (!matters[stage]) continue;
    for (const int d : parts.state().definitions_of(stage)) {
      const definition_summary& about = bounds.definitions[d];
      for (const variable_summary& v : bounds.variables[about.variables]) {
        note(v.begin);
        note(v.end);
      }
      if (about.own_footprint != none) note_footprint(bounds.footprints[about.own_footprint]);
      for (const footprint& f : bounds.footprints[about.footprints])
        if (matters[f.stage]) note_footprint(f);
    }
  }
  for (const iteration_summary& each : bounds.iterations) note(each.count);
  return ops;
}

// For each stage, any distributed array that holds it already. Their memory may change between calls, but not their
// blocks.
using supplied_stages = std::span<const array_argument>;

class shared_call {
 public:
  // The call has been admitted. `is_constant` has an entry for each stage. No message is sent yet.
  shared_call(const rank_context& context, const plan_with_kernels& compiled, const array_argument* frame,
              const division_limits& limits, std::vector<bool> is_constant, supplied_stages supplied = {})
      : context_(context),
        tables_(*compiled.tables),
        supplied_(supplied),
        bounds_(compiled),
        memory_(context.machine),
        division_(divide(frame, limits)),
        on_rank_{context,
                 bounds_,
                 division_.arrays,
                 limits,
                 memory_,
                 std::move(is_constant),
                 std::vector<array_argument>(division_.arrays.size())} {
    for (const int stage : tables_.bounds.order)
      if (bounds_.is_shared(stage) && !bounds_.is_supplied(stage))
        on_rank_.blocks[stage] = on_rank_.take_array(stage, division_.arrays[stage].blocks[context.together.rank()]);
    for (const phase& each : division_.phases) phases_.emplace_back(on_rank_, each);
    for (int i = 0; i < tables_.bounds.outputs.size(); ++i) add_delivery(i, frame[tables_.arguments.size() + i]);
    find_inputs_at_risk(frame);
    find_bounding_ops();
    signature_ = signature_of(frame);
  }

  part_bounds& bounds() { return bounds_; }
  const division& divided() const { return division_; }

  // Whether each rank only computes its own blocks of the outputs, which can then be cut up in any way.
  bool is_one_phase() const {
    return phases_.size() == 1 && deliveries_.empty() && division_.phases[0].target.definition == none;
  }
  bool may_copy_inputs() const { return !at_risk_.empty(); }
  region interior() const { return phases_[0].interior(); }

  // The answer is the same on every rank.
  bool suits(const plan_with_kernels& compiled, const array_argument* frame) {
    return compiled.tables == &tables_ && signature_of(frame) == signature_;
  }

  // If it is one phase, a part of its interior may be `done` already.
  void run(const array_argument* frame, const region& done = {}) {
    start(frame);
    frame_.assign(frame, frame + frame_size(tables_));
    context_.together.attempt([&] { copy_inputs_at_risk(); });
    on_rank_.frame = frame_.data();
    for (int a = 0; a < tables_.arguments.size(); ++a)
      if (const int stage = tables_.arguments[a].stage; stage != none && division_.arrays[stage].exists())
        on_rank_.blocks[stage] = own_part_of(a);
    for (const int stage : tables_.bounds.outputs)
      if (bounds_.is_supplied(stage)) on_rank_.blocks[stage] = own_part_of(supplied_[stage], stage);

    for (phase_runner& each : phases_) each.run(done);
    for (auto& [piece, each] : deliveries_) {
      const array_argument& block = on_rank_.blocks[stage_at(tables_, piece)];
      each.run(own_part_of(piece), [&](int) { return block; });
    }
  }

  // For asking bounds() about parts of this frame.
  void start(const array_argument* frame) {
    bounds_.start(frame);
    if (has_periods_) bounds_.widen_periods(division_.arrays);
  }
  bool has_periods() const { return has_periods_; }

 private:
  division divide(const array_argument* frame, const division_limits& limits) {
    bounds_.start(frame);
    const plan_traits traits = context_.machine.traits_of(bounds_.compiled());
    divider dividing(bounds_, frame, traits, context_.together.size(), limits);
    for (const int stage : tables_.bounds.outputs)
      if (!supplied_.empty() && !supplied_[stage].extent.empty) dividing.supply(stage, supplied_[stage]);
    division made = dividing.run();
    has_periods_ = std::ranges::any_of(made.arrays, [](const spread_array& each) { return each.periodic != 0; });
    return made;
  }

  array_argument own_part_of(int piece) const { return own_part_of(frame_[piece], stage_at(tables_, piece)); }

  array_argument own_part_of(const array_argument& array, int stage) const {
    const int size = size_of(tables_.bounds.stages[stage].type);
    array_argument part = part_of(held_here(array, size), block_on(array, context_.together.rank()), size);
    part.held = nullptr;
    return part;
  }

  void add_delivery(int position, const array_argument& output) {
    const int stage = tables_.bounds.outputs[position];
    if (!bounds_.is_shared(stage) || output.extent.empty) return;
    const stage_summary& about = tables_.bounds.stages[stage];
    const int piece = tables_.arguments.size() + position;
    delivery& made =
        deliveries_.try_emplace(piece, context_, about, opcode::assign, about.is_stored_wide()).first->second;
    const std::vector<region> blocks = blocks_of(output, context_.together.size());
    for (int rank = 0; rank < context_.together.size(); ++rank)
      made.add_result(rank, 0, division_.arrays[stage].blocks[rank], blocks);
    made.allocate();
  }

  // An output may be the memory of an input. That is safe unless another output reads the input too.
  void find_inputs_at_risk(const array_argument* frame) {
    for (int a = 0; a < tables_.arguments.size(); ++a) {
      const plan_argument& input = tables_.arguments[a];
      if (!input.is_destination && input.outputs_in_place == 0) continue;
      std::vector<bool> reads_it(division_.arrays.size());
      reads_it[input.stage] = true;
      bounds_.mark_readers(reads_it);
      int readers = 0;
      for (int piece = tables_.arguments.size(); piece < frame_size(tables_); ++piece)
        readers += reads_it[stage_at(tables_, piece)] && !frame[piece].extent.empty ? 1 : 0;
      if (readers > 1) at_risk_[a] = {};
    }
  }

  bool is_overwritten(int a) const {
    const stage_summary& input = summary_at(tables_, a);
    for (int piece = tables_.arguments.size(); piece < frame_size(tables_); ++piece) {
      const stage_summary& output = summary_at(tables_, piece);
      if (overlap(numbers_in(frame_[a], input), size_of(input.type), numbers_in(frame_[piece], output),
                  size_of(output.type)))
        return true;
    }
    return false;
  }

  void copy_inputs_at_risk() {
    for (auto& [a, copy] : at_risk_) {
      if (!is_overwritten(a)) continue;
      const stage_summary& input = summary_at(tables_, a);
      const array_argument own = own_part_of(a);
      if (copy.extent.empty) copy = memory_.take_like_argument(input, with_margins(own.extent, margins_of(frame_[a])));
      context_.machine.copy(copy_of(copy, own, own.extent, input.value_count, size_of(input.type)), copy_route::within);
      frame_[a] = seen_as_whole(copy, frame_[a].extent, frame_[a].held, size_of(input.type));
    }
  }

  void find_bounding_ops() {
    std::vector<bool> matters(division_.arrays.size());
    for (const int stage : tables_.bounds.order) matters[stage] = division_.arrays[stage].exists();
    for (const int op : bounds_.surveyed_ops()) matters[tables_.bounds.interval_ops[op].in[0]] = true;
    bounds_.mark_readers(matters);
    bounding_ops_ = ops_that_bound(bounds_, matters);
  }

  // All that the division depends on.
  std::vector<int64> signature_of(const array_argument* frame) {
    std::vector<int64> words;
    for (int piece = 0; piece < frame_size(tables_); ++piece)
      if (stage_at(tables_, piece) != none) add_shape(frame[piece], words);
    bounds_.start(frame);
    for (const int op : bounding_ops_) {
      const extremes value = bounds_.state().values[op];
      words.insert(words.end(), {to_raw(value.lo), to_raw(value.hi)});
    }
    return words;
  }

  static void add_shape(const array_argument& array, std::vector<int64>& words) {
    words.push_back(array.extent.empty ? 0 : 1);
    if (array.extent.empty) return;
    for (int d = 0; d < array.extent.rank; ++d)
      words.insert(words.end(), {array.extent.of[d].begin, array.extent.of[d].end});
    if (array.held == nullptr) return words.push_back(0);
    const block_layout& layout = layout_of(array);
    std::uint64_t holders = layout.checksum;
    for (const int margin : margins_of(array)) holders = mixed(holders, static_cast<unsigned>(margin));
    for (std::size_t rank = 0; layout.whole.rank > array.extent.rank && rank < layout.blocks.size(); ++rank)
      holders = mixed(holders, block_on(array, static_cast<int>(rank)).empty ? 0 : 1);
    words.push_back(static_cast<int64>(holders));
  }

  const rank_context& context_;
  const plan<table>& tables_;
  supplied_stages supplied_;
  part_bounds bounds_;
  machine_memory memory_;
  bool has_periods_ = false;
  division division_;
  call_on_rank on_rank_;
  std::deque<phase_runner> phases_;
  std::map<int, delivery> deliveries_;  // Of the outputs that are shared stages, by their pieces.
  std::map<int, array_argument>
      at_risk_;  // Inputs by their pieces, each with the room for a copy if it has needed any.
  std::vector<int> bounding_ops_;
  std::vector<int64> signature_;
  std::vector<array_argument> frame_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
