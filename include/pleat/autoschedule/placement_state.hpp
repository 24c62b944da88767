// What is known while stages are being placed, which the chooser and the cost models share.
#pragma once

#include "../schedule/schedule.hpp"
#include "groups.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Why a stage is where it is.
struct cost_breakdown {
  enum class reason : std::uint8_t { directive, lowest_cost, stray_reads, confinement, shared_loop };

  reason is = reason::directive;
  double inlined = infinity;  // These are infinite for a place that is ruled out.
  double fused = infinity;
  double at_root = infinity;
  int groups = 0;  // That read it.
};

// What the choice of loops needs to know.
struct grouping {
  list<group> groups;
  per_definition<int> led;        // The group that each leads, or none.
  per_stage<double> rows;         // That each stage gains at a step of its group; 0 if it is in none.
  per_definition<double> reads;   // For a point of each definition, before inlining.
  per_definition<double> points;  // Of each definition, in the estimated call.
  per_stage<cost_breakdown> cost_breakdowns;
};

// What the stages placed so far ask of another.
struct stage_reads {
  int count = 0;          // Reads of it in the whole graph, as written.
  double operations = 0;  // For one of its own points, with those of stages that only it reads, once.
  double evaluations = 0;
  double instances = 0;   // Of its expression in its readers' code, were it inlined.
  double gathers = 0;     // Among those.
  unsigned gathered = 0;  // The dimensions that they pick in.
  double exposure = 0;    // The work of the kernels that it would be inlined into.
  list<int> groups = {};
  bool is_plain = true;
  int terms = 0;  // These two add up through inlined stages, and a GPU's tiles can follow only so many.
  int divisions = 0;
  loop_level confined_to = {};  // Where the user has put something that it reads, which is gone outside that loop.
  bool fits_no_loop = false;    // It is confined to two loops, and neither is always the inner one.
  int home = none;              // The group that it joined.
};

// The inputs come first. The rest grows as stages are placed.
struct placement_state {
  program& p;
  const dependence_table& deps;
  const per_definition<roles>& parts;
  const per_stage<placement_request>& requests;
  const given_loops& given;  // What the directives say so far.
  const loop_names& names;
  const size_estimates& estimates;
  unit_costs costs;
  double near_bytes;

  const bounds_evaluator& whole = estimates.state;  // The boxes of the estimated call.
  const summaries<table>& tables = *whole.tables;
  tile_simulation simulation{estimates};
  per_definition<work> works = per_definition<work>(p.definitions.size(), {});
  per_stage<stage_reads> reads = per_stage<stage_reads>(p.stages.size(), {});
  grouping result = {};

  constexpr placement_state(program& graph, const dependence_table& all_deps, const per_definition<roles>& all_parts,
                            const per_stage<placement_request>& all_requests, const given_loops& loops,
                            const loop_names& new_loops, const size_estimates& sizes, const unit_costs& unit, int near)
      : p(graph),
        deps(all_deps),
        parts(all_parts),
        requests(all_requests),
        given(loops),
        names(new_loops),
        estimates(sizes),
        costs(unit),
        near_bytes(near) {
    result.led.grow_to(p.definitions.size(), none);
    result.rows.grow_to(p.stages.size(), 0);
    result.reads.grow_to(p.definitions.size(), 0);
    result.points.grow_to(p.definitions.size(), 0);
    result.cost_breakdowns.grow_to(p.stages.size(), {});
  }

  constexpr bool may_inline(stage_id stage) const {
    return requests[stage].is_placed ? requests[stage].place.inlined : !requests[stage].must_be_stored;
  }

  // Whether all its readers are in one group, which has a loop that it could be computed at.
  constexpr bool is_in_one_group(stage_id stage) const {
    const list<int>& groups = reads[stage].groups;
    return groups.size() == 1 && result.groups[groups[0]].loop != none;
  }

  // That one group.
  constexpr const group& group_reading(stage_id stage) const { return result.groups[reads[stage].groups[0]]; }

  constexpr void add_directive(directive_kind kind, stage_id stage, const list<variable_id>& loops = {},
                               stage_id consumer = no_stage) {
    p.directives.push({kind, stage, 0, loops, false, 0, 0, consumer, true});
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
