// The cost model of a GPU, where a fused producer is computed for each block, in shared memory. Nothing slides. Its
// figures are reasoned, not measured.
#pragma once

#include "loops.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Writes the loop directives of a definition whose blocks other stages are computed in.
constexpr void give_to_blocks(program& p, definition_id d, const dependences& deps, const roles& r,
                              const loop_names& names) {
  constexpr int points_of_a_thread = 4;
  const loop_writer out(p, d, deps);
  const block_shape shape = block_shape_for(r);
  const bool runs_along_row = shape.variables[1] == none || size_of(p.target_of(d).type) < 4;
  const variable_id threads[] = {names.thread_x, names.thread_y};
  list<variable_id> order;
  list<variable_id> blocks;
  for (const int v : r.cases)
    if (r.extents[v] > 1) out.note(directive_kind::unroll, {out.name_of(v)}, r.extents[v]);
  for (int i = 0; i < 2 && shape.variables[i] != none; ++i) {
    const variable_id name = blocks[blocks.push(out.name_of(shape.variables[i]))];
    const int copies = (i == 0) == runs_along_row ? points_of_a_thread : 1;
    if (copies > 1) out.note(i == 0 ? directive_kind::vectorize : directive_kind::unroll, {name}, copies);
    out.note(directive_kind::split, {name, name, order[order.push(threads[i])]}, shape.points[i] / copies);
  }
  order.append(blocks);
  for (int v = 0; v < deps.variables.size(); ++v) order.include(out.name_of(v));
  out.note(directive_kind::reorder, order);
  for (const variable_id name : blocks) out.note(directive_kind::gpu_blocks, {name});
  for (int i = 0; i < blocks.size(); ++i) out.note(directive_kind::gpu_threads, {threads[i]});
}

// placement.hpp says what each member is for.
struct gpu_model {
  static constexpr unit_costs costs{.load = 2, .gather = 4, .cached = 16, .in_memory = 64, .step = 1024, .launch = 4e7};
  static constexpr int near_bytes(const machine& target) { return target.shared_bytes; }
  static constexpr bool checks_uses_after_unrolling = false;
  static constexpr bool shares_loops_of_outputs = false;
  static constexpr bool keeps_storage = false;

  static constexpr unsigned slidable(const placement_state&, stage_id) { return 0; }
  static constexpr double evaluations_of(const placement_state& s, definition_id d) { return volume(s.whole.boxes[d]); }

  // An index that has been divided is no longer a sum, so nothing more can be added to it.
  static constexpr bool keeps_reads_plain(const stage_reads& r) { return r.is_plain && r.divisions == 0; }

  // Only some reads can be given a tile, and the user asked for none.
  static constexpr bool must_inline(const stage_reads& r) { return !r.confined_to.is_root(); }

  // Every block must need a tile of one size, at a place that is linear in its own, and shared memory must hold it.
  static constexpr bool can_fuse(placement_state& s, stage_id stage) {
    constexpr int max_fused_producers = 16;
    constexpr int max_added_terms = 2;
    constexpr int max_divisions = 3;
    const region& near = s.simulation.need(first_tile, stage);
    const region& far = s.simulation.need(next_tile, stage);
    for (int d = 0; d < near.rank; ++d)
      if (near.of[d].extent() != far.of[d].extent()) return false;

    const stage_reads& r = s.reads[stage];
    const group& g = s.group_reading(stage);
    const bool is_linear = r.is_plain && r.terms <= max_added_terms && r.divisions <= max_divisions;
    const bool fits = g.row_bytes + volume(near) * s.p.stages[stage].bytes_per_point() <= s.near_bytes;
    return is_linear && fits && g.fused_producers < max_fused_producers && !s.requests[stage].must_be_stored;
  }

  static constexpr double cost_of_keeping_a_word(placement_state&, stage_id) { return costs.cached; }
  static constexpr double cost_of_borders(const placement_state&, stage_id) { return 0; }

  static constexpr group open_group(placement_state& s, definition_id d) {
    if (s.requests[s.p.definitions[d].stage].has_fused_producers()) return {d};
    group_opener open(s.p, d, s.deps[d], s.parts[d], s.whole.boxes[d], s.simulation);
    return s.given.is_given[d] ? open.in_given_blocks(s.given.nests[d]) : open.in_blocks();
  }

  static constexpr bool group_encloses(const placement_state&, const group&, loop_level) { return false; }
  static constexpr void choose_storage_order(placement_state&, stage_id) {}
  static constexpr void choose_store(placement_state&, stage_id) {}

  static constexpr void finish_group(placement_state& s, const group& g) {
    if (g.fused_producers == 0 || g.position != none) return;
    give_to_blocks(s.p, g.definition, s.deps[g.definition], s.parts[g.definition], s.names);
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
