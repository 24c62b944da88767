// The cost model of a CPU, where a fused producer is computed for each strip of rows and slides from one to the next.
#pragma once

#include "loops.hpp"
#include "placement_costs.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// placement.hpp says what each member is for.
struct cpu_model {
  static constexpr unit_costs costs{
      .load = 1.5, .gather = 24, .cached = 5, .in_memory = 64, .step = 8000, .launch = 1e5};
  static constexpr int near_bytes(const machine& target) { return target.cache_bytes; }
  static constexpr bool checks_uses_after_unrolling = true;
  static constexpr bool shares_loops_of_outputs = true;
  static constexpr bool keeps_storage = true;

  static constexpr unsigned slidable(const placement_state& s, stage_id stage) {
    return slidable_dimensions(s.p, s.deps, stage);
  }

  // What is inlined into a loop with no lanes costs many times as much.
  static constexpr double evaluations_of(const placement_state& s, definition_id d) {
    const int slowdown = s.parts[d].is_scalar ? greater(s.p.target.vector_bytes / 2, 1) : 1;
    return volume(s.whole.boxes[d]) * slowdown;
  }

  static constexpr bool keeps_reads_plain(const stage_reads& r) { return r.is_plain; }
  static constexpr bool must_inline(const stage_reads& r) { return r.fits_no_loop; }
  static constexpr bool can_fuse(placement_state&, stage_id) { return true; }

  static constexpr double cost_of_keeping_a_word(placement_state& s, stage_id stage) {
    // A strip can later be cut to a quarter of the simulated height, and a volume's in its other dimensions too.
    constexpr int cuts_of_a_strip = 4;
    constexpr int cuts_of_a_volume = 128;
    constexpr double share_that_misses = 0.75;
    const group& g = s.group_reading(stage);
    const int cuts = g.position != none ? 1 : s.parts[g.definition].across > 0 ? cuts_of_a_volume : cuts_of_a_strip;
    const double bytes = s.simulation.held(stage) * s.p.stages[stage].bytes_per_point();
    return bytes / cuts <= s.near_bytes ? costs.cached : costs.in_memory * share_that_misses;
  }

  // The columns where an inlined edge acts are computed one by one, unless its loads are masked.
  static constexpr double cost_of_borders(const placement_state& s, stage_id stage) {
    const definition_id d = s.p.stages[stage].definitions[0];
    const int lanes = s.parts[d].lanes;
    const double share = lanes == none ? 1 : share_inside_edges(s, d, lanes);
    const bool is_edge = s.p.stages[stage].kind == stage_kind::edge;
    if (share >= 1) return 0;
    // The masks then take the place of the edge's own operations.
    if (is_edge && lanes == 0 && can_be_masked(s, stage))
      return cost_of_loads(s, stage) - s.reads[stage].evaluations * s.reads[stage].operations;

    double cost = (1 - share) * s.reads[stage].exposure * s.p.target.vector_bytes / 4;
    for (const int g : s.reads[stage].groups) cost += is_edge ? cost_of_not_streaming(s, s.result.groups[g]) : 0;
    return cost;
  }

  static constexpr group open_group(placement_state& s, definition_id d) {
    group_opener open(s.p, d, s.deps[d], s.parts[d], s.whole.boxes[d], s.simulation);
    return s.given.is_given[d] ? open.in_given_loops(s.given.nests[d]) : open.in_strips(s.names.strip);
  }

  static constexpr bool group_encloses(const placement_state& s, const group& g, loop_level at) {
    if (at.stage != s.p.definitions[g.definition].stage) return true;
    return s.given.nests[g.definition].position_of(at.name) <= g.position;
  }

  // The lanes' dimension comes first, unless gathers could then fetch several short planes at once.
  static constexpr void choose_storage_order(placement_state& s, stage_id stage) {
    const definition_id d = s.p.stages[stage].definitions[0];
    const roles& parts = s.parts[d];
    if (parts.lanes == none) return;
    const unsigned gathered = s.reads[stage].gathered;
    const bool may_interleave = gathered != 0 && s.p.stages[stage].definitions.size() == 1;
    int first = parts.lanes;
    for (const int v : parts.cases) {
      const bool is_short = parts.extents[v] > 1 && parts.extents[v] <= max_short_extent;
      if (may_interleave && is_short && (gathered >> v & 1) == 0) first = v;
    }
    if (first == 0) return;
    list<variable_id> order{loop_name(s.p, s.deps[d], first)};
    for (int v = 0; v < first; ++v) order.push(loop_name(s.p, s.deps[d], v));
    s.add_directive(directive_kind::reorder_storage, stage, order);
  }

  static constexpr void choose_store(placement_state& s, stage_id stage) {
    s.add_directive(directive_kind::store_root, stage);
  }

  // Its loops are chosen later, once its producers have been inlined.
  static constexpr void finish_group(placement_state&, const group&) {}

 private:
  // Of a definition's columns, those that are inside every edge that it reads through. A gradient's stages have their
  // edges written out.
  static constexpr double share_inside_edges(const placement_state& s, definition_id d, int lanes) {
    const region& all = s.whole.boxes[d];
    double share = 1;
    for (const footprint& f : s.tables.footprints[s.tables.definitions[d].footprints])
      for (const span& index : s.tables.spans[f.spans]) {
        if (index.begin == none || index.count != 1 || index.sources[0] != ~lanes) continue;
        const region inside = s.whole.touched(f, all);
        if (inside.empty) continue;
        const auto columns = static_cast<double>(inside.of[index.dimension].extent());
        share = lesser(share, columns / static_cast<double>(all.of[lanes].extent()));
      }
    return share;
  }

  // A star's reads along its row are few enough, and so are those of a small square.
  static constexpr bool can_be_masked(const placement_state& s, stage_id edge) {
    constexpr double reads_of_a_star = 3 * max_masked_reads + 2;
    const node& value = s.p.nodes[s.p.value_of(s.p.stages[edge].definitions[0])];
    if (value.op != opcode::select || !can_mask_loads_of(s.p.target, s.p.stages[s.p.nodes[value.in[1]].stage()]))
      return false;
    return s.reads[edge].instances <= (s.p.stages[edge].rank > 2 ? reads_of_a_star : max_masked_reads + 2);
  }

  // Rows with a border are not whole cache lines, so a result too large for any cache is fetched before it is written.
  static constexpr double cost_of_not_streaming(const placement_state& s, const group& g) {
    constexpr double fetches_per_trip = 3;
    const double words =
        volume(s.whole.boxes[g.definition]) * width_of(s.p.stages[s.p.definitions[g.definition].stage]);
    const bool would_stream = g.fused_producers == 0 && 4 * words >= s.p.target.last_cache_bytes;
    return would_stream ? words * costs.in_memory / fetches_per_trip : 0;
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
