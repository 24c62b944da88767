// Scheduled graph in, plan out.
#pragma once

#include "emit.hpp"
#include "interior.hpp"
#include "kernel.hpp"
#include "likeness.hpp"
#include "prologue.hpp"
#include "regroup.hpp"
#include "sites.hpp"
#include "storage.hpp"

namespace pleat::detail {

// A power of two near what was asked for, but neither longer than any box nor many registers wide.
constexpr int lanes_for(const machine& target, const kernel_shape& shape, int phases, int narrowest, int widest) {
  const int full = target.vector_bytes / narrowest, one = target.vector_bytes / widest;
  const cell asked = cell{shape.lanes != 0 ? shape.lanes : lesser(full, 2 * one)} * shape.vector_copies;
  cell lanes = greater(asked / phases, lesser<cell>(asked, full));
  lanes = greater<cell>(lesser<cell>(lesser(lanes, shape.longest / phases), 8 * one), 2);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes)));
}

class lowering {
 public:
  constexpr lowering(program& p, const survey& facts, const schedule& chosen, uniform_list& uniforms, plan<list>& out)
      : p_(p),
        facts_(facts),
        chosen_(chosen),
        uniforms_(uniforms),
        out_(out),
        summaries_(p, facts, out.bounds, uniforms),
        sites_(p, facts, chosen, summaries_, out),
        positions_(p.definitions.size(), {}) {}

  constexpr void run() {
    sites_.find_guests();
    if (p_.refused()) return;
    sites_.add_root_site();
    for (const int stage : sites_.stored())
      for (const int d : p_.stages[stage].definitions)
        for (int position = 0; position < chosen_.nests[d].order.size(); ++position)
          positions_[d].push(sites_.add_loop_site(d, position));

    const windows seen(p_, out_, uniforms_, chosen_, positions_);
    out_.stages.grow_to(p_.stages.size(), {});
    for (const int stage : sites_.stored()) {
      plan_stage& s = out_.stages[stage] =
          storage_of(p_, facts_, out_.bounds.stages[stage], chosen_.placements[stage], seen, stage);
      if (s.kept) s.verdict = verdict_on(p_, facts_, sites_.readers_of(stage), seen, stage, s.slidable);
    }

    out_.kernels.push({});
    out_.definitions.grow_to(p_.definitions.size(), {});
    for (const int stage : sites_.stored())
      for (const int d : p_.stages[stage].definitions)
        if (!p_.refused()) lower_definition(d, seen);
    if (!p_.refused()) join_destinations();
    add_prologue(p_, uniforms_, summaries_, out_);
  }

 private:
  struct original {
    likeness looks;
    slice kernels = {};
    int cost = 0;
  };

  // A gradient's destinations mostly read the same arrays. Those with a halo to compute again, or with loops of the
  // user's, are left alone.
  constexpr void join_destinations() {
    constexpr int max_guests = 2;
    list<int> group;
    for (const int stage : sites_.stored()) {
      const stage_info& s = p_.stages[stage];
      if (s.kind == stage_kind::input || !out_.stages[stage].is_whole) continue;
      const int d = s.definitions[0];
      bool may_join = s.kind == stage_kind::helper && s.definitions.size() == 1 && s.rank >= 2 &&
                      p_.outputs.contains(stage) && sites_.guests_of(d).size() <= max_guests;
      for (const directive& each : p_.directives) may_join = may_join && each.stage != stage && each.consumer != stage;
      bool joins = may_join && !group.empty() && p_.stages[group[0]].rank == s.rank;
      for (const int source : sites_.captures_of(d)) joins = joins && !group.contains(source);
      out_.stages[stage].joins_last = joins;
      if (!joins) group.clear();
      if (may_join) group.push(stage);
    }
  }

  constexpr void lower_definition(int d, const windows& seen) {
    const nest& given = chosen_.nests[d];
    list<bool> slides_further_out(given.order.size(), false);
    for (const int guest : sites_.guests_of(d))
      if (const placement& place = chosen_.placements[guest];
          place.store != place.compute && place.compute.stage == p_.stages[p_.definitions[d].stage].owner)
        slides_further_out[given.position_of(place.compute.name)] = true;

    divider divide(p_, d, facts_[d], seen);
    const division parts = divide.divide(given, positions_[d], slides_further_out);
    const kernel_shape shape = divide.shape();
    if (p_.refused()) return;

    const int first_kernel = out_.kernels.size(), cost = add_or_share_kernels(d, shape);
    unsigned kernel_variables = 0;
    for (const int l : parts.inside) kernel_variables |= 1U << parts.loops.loops[l].track;
    plan_definition result{add_tracks(parts.loops),
                           add_loops(d, parts, cost),
                           add_all(out_.numbers, parts.driven),
                           {first_kernel, out_.kernels.size()},
                           add_all(out_.numbers, sites_.captures_of(d)),
                           add_all(out_.numbers, sites_.guests_of(d)),
                           kernel_variables,
                           cost,
                           facts_[d].combine};
    own_costs_.grow_to(p_.definitions.size(), 0);
    own_costs_[d] = result.cost;
    for (const int guest : sites_.guests_of(d))
      for (const int inner : p_.stages[guest].definitions)
        result.cost = lesser(result.cost + own_costs_[inner], 1 << 20);
    out_.definitions[d] = result;
  }

  constexpr slice add_tracks(const nest& n) {
    list<plan_track> tracks;
    for (const track& t : n.tracks) tracks.push({t.variable, t.inner, t.outer, none});
    for (int l = 0; l < n.loops.size(); ++l)
      if (n.loops[l].coarser == none) tracks[n.loops[l].track].coarsest = l;
    return add_all(out_.tracks, tracks);
  }

  constexpr slice add_loops(int d, const division& parts, int cost) {
    const nest& n = parts.loops;
    list<plan_loop> loops;
    for (int l = 0; l < n.loops.size(); ++l) {
      const loop& each = n.loops[l];
      bool reduces = false;
      for (const int part : n.unfused(l))
        reduces = reduces || !facts_[d].variables[n.tracks[n.loops[part].track].variable].independent;
      const int min_points =
          each.min_points == 0 ? 0 : 1 + each.min_points * 64 / greater(cost, 64);  // Fewer, if dear.
      loops.push({each.track, each.coarser, n.finer_than(l), each.step, min_points, each.mode == loop_mode::parallel,
                  reduces, l == parts.by_runs, parts.sites[l]});
    }
    return add_all(out_.loops, loops);
  }

  constexpr int add_or_share_kernels(int d, const kernel_shape& shape) {
    const likeness own = likeness_of(p_, d, facts_[d], shape, out_, places_);
    for (const original& other : originals_) {
      if (other.looks.key.size() != own.key.size() || !(other.looks.key == own.key)) continue;
      for (int k = other.kernels.begin; k < other.kernels.end; ++k) {
        plan_kernel shared = out_.kernels[k];
        list<kernel_port> ports;
        for (int i = shared.ports.begin; i < shared.ports.end; ++i) {
          kernel_port& each = ports[ports.push(out_.ports[i])];
          each.stage = own.stages[other.looks.stages.find(each.stage)];
          if (each.footprint != none) each.footprint = moved_footprint(each.footprint, d, each.stage);
        }
        shared.ports = add_all(out_.ports, ports);
        out_.kernels.push(shared);
      }
      return other.cost;
    }
    const int first = out_.kernels.size(), cost = add_kernels(d, shape);
    originals_.push({own, {first, out_.kernels.size()}, cost});
    return cost;
  }

  // Spans and steps number variables by position, so they serve a like definition as they are.
  constexpr int moved_footprint(int number, int d, int stage) {
    footprint f = out_.bounds.footprints[number];
    f.definition = d, f.stage = stage;
    return out_.bounds.footprints.push(f);
  }

  // As scheduled; without the unrolling and the extra lanes that a box might be too small for; and plain. Returns the
  // cost of a point.
  constexpr int add_kernels(int d, kernel_shape shape) {
    if (p_.target.vector_bytes == 0 || shape.lanes == 1 || shape.longest == 1) shape.vector_variable = none;
    const bool has_lanes = shape.vector_variable != none;
    interior inside = interior_of(p_, d, facts_[d], has_lanes ? 1U << shape.vector_variable : 0, summaries_);
    if (has_lanes) inside.nodes = with_stencils_regrouped(p_.nodes, inside.nodes);
    const stage_summary stage = out_.bounds.stages[p_.definitions[d].stage];

    for (const bool keeps_promised : {true, false}) {
      kernel_shape fewer = shape;
      bool differs = false;
      for (shape_loop& each : fewer.loops) {
        const int dimension = facts_[d].variables[each.variable].dimension;
        const bool is_promised = !each.fixed.empty() && (dimension == none || (stage.promised >> dimension & 1) != 0);
        if (is_promised && p_.variables[facts_[d].variables[each.variable].id].is_unrolled) continue;
        if (each.copies > 1 && !(keeps_promised && is_promised)) each = {each.variable}, differs = true;
      }
      if (has_lanes && shape.lanes * shape.vector_copies * size_of(stage.type) > 2 * p_.target.vector_bytes)
        fewer.lanes = 0, fewer.vector_copies = 1, differs = true;
      if (differs || (has_lanes && !keeps_promised)) add_kernel(d, shape, inside);
      shape = fewer;
    }
    // With no step to overlap, the columns that an edge leaves over would nearly fill a vector.
    if (const int quarter = p_.target.vector_bytes / size_of(stage.type) / 4;
        has_lanes && quarter > 1 && !inside.guards.empty() && reads_its_destination(d))
      shape.lanes = quarter, add_kernel(d, shape, inside);
    shape.vector_variable = none;
    return add_kernel(d, shape, {facts_[d].nodes, {}});
  }

  constexpr bool reads_its_destination(int d) const {
    for (const node_id read : facts_[d].reads)
      if (p_.stages[p_.nodes[read].index()].is_destination) return true;
    return false;
  }

  constexpr int add_kernel(int d, const kernel_shape& shape, const interior& inside) {
    const bool may_overlap = p_.stages[p_.definitions[d].stage].definitions[0] == d && !reads_its_destination(d);
    kernel_builder builder(p_, out_.stages, uniforms_, summaries_);
    builder.build(d, facts_[d], inside.nodes, shape);
    emitter layout(builder.graph, out_.code);

    int lanes = 1;
    for (kernel_loop& each : builder.loops) {
      if (each.variable != shape.vector_variable) continue;
      const int size = size_of(p_.target_of(d).type);
      lanes = lanes_for(p_.target, shape, each.alignment, lesser(layout.narrowest, size), greater(layout.widest, size));
      each.block *= lanes;
      builder.graph.scopes[builder.graph.vector_scope].step = lanes;
    }
    for (int i = 0; i < builder.memory.ports.size(); ++i)
      if (kernel_port& each = builder.memory.ports[i]; each.dense != none)
        each.footprint = summaries_.add_footprint(d, each.stage, builder.port_reads[i], true);

    const slice code = layout.run();
    const int stage = p_.definitions[d].stage;
    const bool may_stream = lanes > 1 && out_.stages[stage].is_whole && p_.stages[stage].definitions.size() == 1;
    for (int i = code.begin; i < code.end && may_stream; ++i)
      if (out_.code[i].op == opcode::store) out_.code[i].step = 1;
    out_.kernels.push({code, add_all(out_.kernel_loops, builder.loops), add_all(out_.ports, builder.memory.ports),
                       add_all(out_.guards, inside.guards), lanes, shape.vector_variable, builder.coordinate_limit,
                       may_overlap});
    return layout.cost + 1;
  }

  program& p_;
  const survey& facts_;
  const schedule& chosen_;
  uniform_list& uniforms_;
  plan<list>& out_;
  summarizer summaries_;
  site_builder sites_;
  site_positions positions_;
  list<int> own_costs_;
  list<original> originals_;
  node_map places_;
};

}  // namespace pleat::detail
