// Collects contributions that read a history tile by tile, so that only the tiles in flight hold one.
#pragma once

#include "sweep.hpp"

namespace pleat::detail {

// No adjoint reaches what an edge_constant throws away.
constexpr node_id without_idle_edge(const builder& b, node_id index) {
  return b[index].op == opcode::edge_constant && b[b[index].in[0]].op == opcode::variable ? b[index].in[0] : index;
}

// Whether one stage can collect both, as its values.
constexpr bool are_collected_together(const builder& b, const contribution& x, const contribution& y) {
  if (b[x.adjoint].type != b[y.adjoint].type || x.indices.size() != y.indices.size()) return false;
  if (!(ids_of(x.scope) == ids_of(y.scope))) return false;
  for (int d = 0; d < x.indices.size(); ++d)
    if (without_idle_edge(b, x.indices[d]) != without_idle_edge(b, y.indices[d])) return false;
  return true;
}

// Whether all the steps at one point owe to the same element, which is known without any stage in the tile.
constexpr bool stays_at_one_element(builder& b, const contribution& c, const loop_list& along) {
  node_list steps = ids_of(along);
  steps.append(ids_of(c.scope));
  for (const node_id index : c.indices) {
    if ((b[index].depends & on_data) != 0) return false;
    const node_list variables = b.variables_in(index);
    for (const node_id v : variables)
      if (steps.contains(v)) return false;
  }
  return true;
}

// Whether different points owe to different elements.
constexpr bool keeps_points_apart(const builder& b, const contribution& c, const loop_list& across) {
  node_list alone;
  for (const node_id index : c.indices) {
    const affine form = affine_of(b.p.nodes, without_idle_edge(b, index));
    if (form.count == 1 && form.coefficients[0] != 0) alone.push(form.atoms[0]);
  }
  for (const loop_variable& each : across)
    if (!alone.contains(each.id)) return false;
  return true;
}

// A GPU's blocks could share an element only by atomics, whose order varies. So each point must have elements to
// itself, or else a total that is passed on afterwards.
constexpr bool suits_blocks(builder& b, const list<contribution>& all, const loop_list& across,
                            const loop_list& along) {
  for (const contribution& each : all)
    if (!stays_at_one_element(b, each, along) && !keeps_points_apart(b, each, across)) return false;
  return across.size() < max_rank;
}

// `across` are the loops that the history is kept for each point of, and `along` the rest. The stages from
// `first_fused_producer` on are computed in the tiles. Returns a stage with a value for each of `group`.
constexpr stage_id collect_in_tiles(builder& b, const loop_list& across, loop_list along,
                                    const list<contribution>& group, stage_id first_fused_producer) {
  constexpr int tile_width = 64;
  along.append(group[0].scope);
  node_list indices = group[0].indices;
  for (node_id& index : indices) index = without_idle_edge(b, index);
  const node_list zeros(group.size(), b.zero(b[group[0].adjoint].type));
  const stage_id stage = b.new_stage("a sum in the adjoint of ", b.new_axes(node_list(indices.size(), no_node)), zeros);

  list<assignment> sums;
  for (int value = 0; value < group.size(); ++value)
    sums.push({.target = b.read(stage, indices, value), .value = group[value].adjoint, .adds = true});
  const node_list used = b.variables_in(make_assignments(b.p.nodes, sums));
  node_list from;
  node_list to;
  list<variable_id> order;
  list<variable_id> tiles;
  for (int i = 0; i < along.size() + across.size(); ++i) {
    const loop_variable& each = i < along.size() ? along[i] : across[i - along.size()];
    if (!used.contains(each.id)) {
      for (assignment& sum : sums) sum.value = b.summed({each}, sum.value);
      continue;
    }
    from.push(each.id);
    (i < along.size() ? order : tiles).push(b.handle_of(to[to.push(b.new_variable(variable_kind::range, each.over))]));
  }
  // With no other loop inside it, a tile would be widened to a long piece of the row.
  node_list idle_loops;
  if (order.empty()) {
    idle_loops.push(b.new_variable(variable_kind::range, {b.integer(0), b.integer(1)}));
    order.push(b.handle_of(idle_loops[0]));
  }
  add_definition(b.p, b.replaced(make_assignments(b.p.nodes, sums, idle_loops), from, to));
  if (tiles.empty()) return stage;

  list<directive>& all = b.p.directives;
  const variable_id within = b.handle_of(b.new_variable(variable_kind::axis));
  order.push(within);
  order.append(tiles);
  all.push({directive_kind::split, stage, 1, {tiles[0], tiles[0], within}, true, tile_width});
  all.push({directive_kind::reorder, stage, 1, order});
  const bool is_gpu = b.p.target.is_gpu;
  all.push({is_gpu ? directive_kind::gpu_threads : directive_kind::vectorize, stage, 1, {within}});
  for (const variable_id loop : tiles)
    all.push({is_gpu ? directive_kind::gpu_blocks : directive_kind::parallel, stage, 1, {loop}});
  b.p.stages[stage].has_tiles_in_scratch = is_gpu;
  for (stage_id fused_producer = first_fused_producer; fused_producer < stage; ++fused_producer)
    all.push({directive_kind::compute_at, fused_producer, 0, {tiles[0]}, false, 0, 0, stage});
  return stage;
}

}  // namespace pleat::detail
