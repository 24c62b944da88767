// Divides a call among ranks. Each works out the same division, with no messages.
//
// A rank computes its block of each output, and for itself whatever that needs. A stage of which that would repeat too
// much is shared instead: each of its definitions is dealt out once, and it is read as an input is.
#pragma once

#include "placement.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct division_limits {
  int64 whole_bytes = int64{16} << 20;    // The most of an array that a rank may need all of.
  double small_points = 1 << 12;          // Ranks had better repeat so little than wait for each other.
  double small_points_alone = 1 << 20;    // The same for a stage that needs no messages otherwise.
  double points_worth_cutting = 1 << 13;  // Into an interior, which needs no messages, and the slabs around it.
  double points_worth_margins = 1 << 17;
  double growth_by_margins = 1.5;
};

// The tasks that run between two rounds of messages.
struct phase {
  part_target target;
  region all;
  unsigned may_cut = 0;
  std::vector<rank_task> tasks = {};
  opcode combine = opcode::assign;  // Unless it is assign, a task keeps totals of its own.
};

struct division {
  std::vector<spread_array> arrays;  // For each stage.
  std::vector<phase> phases;         // In the order that they run.
};

class divider {
 public:
  // `bounds` has been started with `frame`, and is left knowing the shared stages.
  divider(part_bounds& bounds, const array_argument* frame, const plan_traits& traits, int ranks,
          const division_limits& limits)
      : parts_(bounds),
        bounds_(bounds.bounds()),
        frame_(frame),
        outputs_(frame + bounds.tables().arguments.size()),
        traits_(traits),
        ranks_(ranks),
        limits_(limits),
        result_{std::vector<spread_array>(bounds_.stages.size()), {}},
        reads_spread_input_(bounds_.stages.size()) {}

  // Before it runs. The stage has been computed, in this distributed array.
  void supply(int stage, const array_argument& array) {
    parts_.supply(stage);
    spread(stage, array);
  }

  division run() {
    parts_.survey_inputs();
    spread_inputs();
    find_periodic_inputs();
    parts_.ask_for_whole();
    whole_boxes_.assign(parts_.state().boxes, parts_.state().boxes + bounds_.definitions.size());

    std::vector<phase> of_outputs = phases_of_outputs();
    for (phase& each : of_outputs)
      while (!each.target.outputs.empty() && share_some_stage(each)) drop_shared_outputs(each);
    for (int i = bounds_.order.size() - 1; i >= 0; --i)
      if (parts_.is_shared(bounds_.order[i])) add_phases_of(bounds_.order[i]);
    for (phase& each : of_outputs) {
      drop_shared_outputs(each);
      if (!each.target.outputs.empty()) result_.phases.push_back(std::move(each));
    }
    for (phase& each : result_.phases) note_needs(each);
    return std::move(result_);
  }

 private:
  const region& need_of(int stage) const { return parts_.state().needs[stage]; }
  const char* name_of(int stage) const { return &bounds_.names[bounds_.stages[stage].name]; }

  void spread(int stage, const array_argument& array) {
    result_.arrays[stage] = {array.extent, blocks_of(array, ranks_), point_format_of(bounds_.stages[stage]),
                             margins_of(array)};
    reads_spread_input_[stage] = true;
  }

  void spread_inputs() {
    for (int a = 0; a < parts_.tables().arguments.size(); ++a) {
      const int stage = parts_.tables().arguments[a].stage;
      if (stage != none && frame_[a].held != nullptr && !frame_[a].extent.empty) spread(stage, frame_[a]);
    }
    parts_.mark_readers(reads_spread_input_);
  }

  // An index that may go round more than once keeps its own period.
  void find_periodic_inputs() {
    std::vector<const plan_uniform*> periods;
    for (const plan_uniform& u : parts_.tables().uniforms) {
      if (!part_bounds::is_period(u) || !result_.arrays[u.stage].is_cut_along(u.end.dimension)) continue;
      const interval all = result_.arrays[u.stage].whole.of[u.end.dimension];
      if (all.begin - all.extent() < INT_MIN / 2 || all.end + all.extent() > INT_MAX / 2) continue;
      result_.arrays[u.stage].periodic |= 1U << u.end.dimension;
      periods.push_back(&u);
    }
    if (periods.empty()) return;
    parts_.widen_periods(result_.arrays);
    parts_.ask_for_whole();
    for (const plan_uniform* u : periods) {
      spread_array& array = result_.arrays[u->stage];
      const int d = u->end.dimension;
      if (need_of(u->stage).of[d].extent() >= 3 * array.whole.of[d].extent()) array.periodic &= ~(1U << d);
    }
    parts_.widen_periods(result_.arrays);
  }

  // Outputs with the same blocks are computed together, so that they share their producers.
  std::vector<phase> phases_of_outputs() const {
    std::vector<phase> all;
    std::vector<std::vector<region>> blocks_of_each;
    for (int i = 0; i < bounds_.outputs.size(); ++i) {
      if (outputs_[i].extent.empty) continue;
      std::vector<region> blocks = blocks_of(outputs_[i], ranks_);
      std::size_t like = 0;
      while (like < all.size() && (all[like].all.rank != outputs_[i].extent.rank || blocks_of_each[like] != blocks))
        ++like;
      if (like == all.size()) {
        all.push_back({{}, outputs_[i].extent, any_dimension, tasks_for(blocks)});
        blocks_of_each.push_back(std::move(blocks));
      }
      all[like].target.outputs.push_back(i);
      all[like].may_cut &= ~bounds_.stages[bounds_.outputs[i]].promised;
    }
    return all;
  }

  void drop_shared_outputs(phase& each) const {
    std::erase_if(each.target.outputs, [&](int i) { return parts_.is_shared(bounds_.outputs[i]); });
  }

  bool can_share(int stage) const {
    const stage_summary& about = bounds_.stages[stage];
    const plan_stage& storage = parts_.tables().stages[stage];
    const bool is_of_iteration = about.iteration != none || about.role != iteration_role::nothing;
    return traits_.stands_alone[stage] && about.kind != stage_kind::input && !is_of_iteration &&
           !storage.external.exists && !storage.is_dense && !parts_.is_shared(stage);
  }

  // These three are of the part that was last asked for.
  double steps_of(int stage) const {
    double steps = 0;
    for (const int d : parts_.state().definitions_of(stage)) steps += volume_of(parts_.state().boxes[d]);
    return steps;
  }

  // For each stage, its steps and the points that they read, with those of the stages that are computed inside it.
  std::vector<double> loads() const {
    std::vector<double> all(result_.arrays.size());
    for (const int stage : bounds_.order) {
      all[stage] = steps_of(stage);
      for (const int d : parts_.state().definitions_of(stage))
        for (const footprint& f : bounds_.footprints[bounds_.definitions[d].footprints]) {
          all[stage] += volume_of(parts_.state().touched(f, parts_.state().boxes[d]));
          all[stage] += traits_.stands_alone[f.stage] ? 0 : all[f.stage];
        }
    }
    return all;
  }

  bool reduces(int stage) const {
    constexpr double many_terms = 4;
    for (const int d : parts_.state().definitions_of(stage))
      if (traits_.combine[d] != opcode::assign &&
          volume_of(parts_.state().boxes[d]) > many_terms * volume_of(need_of(stage)))
        return true;
    return false;
  }

  // What all the tasks of a phase do together.
  struct phase_totals {
    std::vector<double> steps;  // Of each stage.
    double read = 0;            // Points of the spread inputs.
    double fetched = 0;
  };

  phase_totals totals_of_tasks(const phase& each) {
    phase_totals totals{std::vector<double>(result_.arrays.size())};
    for (const rank_task& task : each.tasks) {
      parts_.ask_closely(each.target, task.box);
      for (const int stage : bounds_.order) {
        totals.steps[stage] += steps_of(stage);
        const bool is_given = bounds_.stages[stage].kind == stage_kind::input || parts_.is_supplied(stage);
        if (!is_given || !result_.arrays[stage].exists()) continue;
        const region& own = result_.arrays[stage].blocks[task.rank];
        totals.read += volume_of(need_of(stage));
        totals.fetched += volume_of(need_of(stage)) - volume_of(intersection(need_of(stage), own));
      }
    }
    return totals;
  }

  // Shares the last stage that the tasks repeat too much of. Failing that, if they fetch much, it shares a reduction or
  // their outputs, which are then computed where the inputs are. Returns whether it shared any.
  bool share_some_stage(const phase& each) {
    constexpr double most_repeats = 1.5;
    constexpr double most_fetched_share = 0.25;
    const phase_totals totals = totals_of_tasks(each);
    parts_.ask(each.target, each.all);
    const std::vector<double> load = loads();
    std::vector<int> candidates;
    for (int i = bounds_.order.size() - 1; i >= 0; --i) {
      const int stage = bounds_.order[i];
      const double small = reads_spread_input_[stage] ? limits_.small_points : limits_.small_points_alone;
      if (can_share(stage) && load[stage] > small) candidates.push_back(stage);
    }

    const auto share_first = [&](const auto& is_wanted) {
      const auto found = std::ranges::find_if(candidates, is_wanted);
      if (found != candidates.end()) parts_.share(*found);
      return found != candidates.end();
    };
    if (share_first([&](int stage) { return totals.steps[stage] > most_repeats * steps_of(stage); })) return true;
    if (totals.fetched <= most_fetched_share * totals.read) return false;
    if (share_first([&](int stage) { return reads_spread_input_[stage] && reduces(stage); })) return true;
    return totals.fetched > volume_of(each.all) && share_first([&](int stage) {
             return std::ranges::any_of(each.target.outputs, [&](int i) { return bounds_.outputs[i] == stage; });
           });
  }

  void add_phases_of(int stage) {
    const table<definition_id> definitions = parts_.state().definitions_of(stage);
    std::vector<phase> phases;
    for (const int d : definitions) {
      if (whole_boxes_[d].empty) continue;
      const cuttable_variables cuttable = cuttable_variables_of(bounds_, d, traits_.combine[d]);
      phase each{{d}, whole_boxes_[d], cuttable.independent | cuttable.combining};
      bool is_guided = place(each);
      while (share_some_stage(each)) is_guided = is_guided || place(each);
      for (const rank_task& task : each.tasks)
        for (int v = 0; v < task.box.rank; ++v)
          if ((cuttable.combining >> v & 1) != 0 && task.box.of[v] != each.all.of[v]) each.combine = traits_.combine[d];
      if (d == definitions[0])
        result_.arrays[stage] = {each.all, blocks_for(stage, each), point_format_of(bounds_.stages[stage])};
      phases.push_back(std::move(each));
    }
    result_.phases.insert(result_.phases.begin(), phases.begin(), phases.end());
  }

  // The spread array of which a phase touches most, or none.
  int guide_for(const phase& each) {
    parts_.ask(each.target, each.all);
    int guide = none;
    double most = 0;
    for (const int stage : bounds_.order) {
      const spread_array& array = result_.arrays[stage];
      const double points = array.exists() ? volume_of(intersection(need_of(stage), array.whole)) : 0;
      if (points > 0 && points >= most) guide = stage;
      most = greater(most, points);
    }
    // A few totals should not keep many steps on their own ranks.
    const bool is_own = guide == bounds_.definitions[each.target.definition].stage;
    return is_own && most * ranks_ < volume_of(each.all) ? none : guide;
  }

  // Returns whether an array guided it.
  bool place(phase& each) {
    const int guide = guide_for(each);
    if (guide != none) {
      guided_placer placer(parts_, each.target, each.may_cut, guide, result_.arrays[guide]);
      const std::optional<std::vector<region>> blocks = placer.blocks_of(each.all);
      each.tasks = tasks_for(blocks ? *blocks : even_blocks(each));
      if (std::ranges::none_of(each.tasks, [&](const rank_task& task) { return placer.is_scattered(task); }))
        return blocks.has_value();
      each.tasks.clear();
      placer.add_compact_tasks(each.all, each.tasks);
      return true;
    }
    each.tasks = tasks_for(even_blocks(each));
    return false;
  }

  // Little work goes to few ranks.
  std::vector<region> even_blocks(const phase& each) {
    parts_.ask(each.target, each.all);
    const double load = loads()[bounds_.definitions[each.target.definition].stage];
    const int busy = static_cast<int>(lesser<double>(ranks_, 1 + load / (limits_.small_points + 1)));
    return blocks_on_grid(each.all, grid_chooser(each.all, each.may_cut).run(busy), ranks_);
  }

  // A stage stays where its first definition is computed, if that is in one box on each rank.
  std::vector<region> blocks_for(int stage, const phase& first) {
    std::vector<region> blocks(ranks_, region{bounds_.stages[stage].rank});
    for (const rank_task& task : first.tasks) {
      if (!blocks[task.rank].empty) return even_blocks(first);
      blocks[task.rank] = task.box;
    }
    return blocks;
  }

  void note_needs(phase& each) {
    for (rank_task& task : each.tasks) {
      task.surveyed = parts_.ask_closely(each.target, task.box);
      for (const int stage : bounds_.order)
        if (result_.arrays[stage].exists() && !need_of(stage).empty) task.needs.push_back({stage, need_of(stage)});
      for (const stage_need& need : task.needs)
        if (is_all_of_large_array(need.stage, need.box, task.rank))
          refuse_if_each_point_needs_all(each, task, need.stage);
    }
  }

  bool is_all_of_large_array(int stage, const region& need, int rank) const {
    constexpr double nearly_all = 0.9;
    const spread_array& array = result_.arrays[stage];
    const double points = volume_of(array.whole);
    return points * bounds_.stages[stage].bytes_per_point() > static_cast<double>(limits_.whole_bytes) &&
           volume_of(intersection(need, array.whole)) >= nearly_all * points && !contains(array.blocks[rank], need);
  }

  // Thin blocks may need all of an array as their halos, which is no fault of the pipeline's.
  void refuse_if_each_point_needs_all(const phase& each, const rank_task& task, int stage) {
    region corner = task.box;
    for (int v = 0; v < corner.rank; ++v)
      if ((each.may_cut >> v & 1) != 0) corner.of[v].end = corner.of[v].begin + 1;
    parts_.ask_closely(each.target, corner);
    if (!is_all_of_large_array(stage, need_of(stage), task.rank)) return;
    const bool is_output = each.target.definition == none;
    const int reader =
        is_output ? bounds_.outputs[each.target.outputs[0]] : bounds_.definitions[each.target.definition].stage;
    const double bytes = volume_of(result_.arrays[stage].whole) * bounds_.stages[stage].bytes_per_point();
    fail(
        "to compute any part of %s, a rank would need all of %s, which has %.0f bytes, and mpi::whole_bytes is %lld; "
        "clamp its indices to near the point, or give every rank a plain copy, or raise that limit",
        name_of(reader), name_of(stage), bytes, static_cast<long long>(limits_.whole_bytes));
  }

  part_bounds& parts_;
  const summaries<table>& bounds_;
  const array_argument* frame_;
  const array_argument* outputs_;
  const plan_traits& traits_;
  int ranks_;
  const division_limits& limits_;
  division result_;
  std::vector<bool> reads_spread_input_;
  std::vector<region> whole_boxes_;  // Of each definition.
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
