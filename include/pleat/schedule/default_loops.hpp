// The loops of a definition that has no loop directives.
#pragma once

#include "../analysis/summaries.hpp"
#include "loops.hpp"

namespace pleat::detail {

inline constexpr int max_few_points = 256;
inline constexpr int points_per_task = 16384;
inline constexpr int points_per_fused_step = 6144;  // Keeps a few stages' rows in the second-level cache.

// Whether stepping `variable` steps through the first dimension of one of `reads`.
constexpr bool runs_along_rows(const program& p, const list<node_id>& reads, int variable) {
  for (const node_id id : reads) {
    if (p.nodes[id].count == 0) continue;
    const affine form = index_form_of(p.nodes, p.nodes[id].in[0]).numerator;
    for (int i = 0; i < form.count; ++i)
      if (const node& atom = p.nodes[form.atoms[i]]; atom.op == opcode::variable && atom.index() == variable)
        return true;
  }
  return false;
}

// Whether the element that an update writes depends on `variable`.
constexpr bool moves_target(const program& p, int d, int variable) {
  for (const node_id id : traversal{}(p.nodes, p.nodes[p.definitions[d].root].in[0]))
    if (p.nodes[id].op == opcode::variable && p.nodes[id].index() == variable) return true;
  return false;
}

struct loop_context {
  const stage_summary& stage;
  const placement& place;
  bool hosts_producers;  // They are computed in its strips of rows.
  bool keeps_planes_together;
  bool has_rolled_reductions;
};

constexpr bool is_short(const stage_summary& stage, int dimension) {
  return dimension != none && (stage.promised >> dimension & 1) != 0 &&
         (stage.promises[dimension].extent() <= 4 || dimension == stage.planes);
}

// Whether all its points are too few to fill lanes and threads, so that its ranges must.
constexpr bool has_few_points(const stage_summary& stage) {
  cell points = 1;
  for (int d = 0; d < stage.rank && points <= max_few_points; ++d)
    points *= (stage.promised >> d & 1) != 0 ? stage.promises[d].extent() : max_few_points + 1;
  return points <= max_few_points;
}

constexpr bool is_long_range(const program& p, int variable) {
  const node &begin = p.nodes[p.variables[variable].begin], &end = p.nodes[p.variables[variable].end];
  return begin.op != opcode::constant || end.op != opcode::constant || end.payload - begin.payload >= 32;
}

// Whether unrolled rows would share many of their loads.
constexpr bool is_tall_stencil(const program& p, const definition_facts& facts, int variable) {
  constexpr int least_shared_reads = 4, max_nodes = 256;
  int shared = 0;
  for (const node_id id : facts.reads)
    for (int d = 1; d < p.nodes[id].count; ++d)
      if (const node& index = p.nodes[p.nodes[id].in[d]]; is_offset(p.nodes, index))
        shared += p.nodes[index.in[0]].op == opcode::variable && p.nodes[index.in[0]].index() == variable ? 1 : 0;
  return shared >= least_shared_reads && facts.nodes.size() <= max_nodes;
}

// The variable to put across the lanes, or none.
constexpr int lane_variable(const program& p, int d, const definition_facts& facts, const loop_context& context) {
  int along_storage = none, along_reads = none, any_range = none;
  for (int v = facts.variables.size() - 1; v >= 0; --v) {
    const free_variable& each = facts.variables[v];
    if (each.independent || facts.combine == opcode::assign || p.variables[each.id].is_unrolled) continue;
    any_range = v;
    const bool is_worse =
        along_reads != none && is_long_range(p, facts.variables[along_reads].id) && !is_long_range(p, each.id);
    if (runs_along_rows(p, facts.reads, each.id) && !is_worse) along_reads = v;
  }
  for (const int dimension : context.place.storage_order) {
    if (is_short(context.stage, dimension)) continue;
    for (int v = 0; v < facts.variables.size(); ++v)
      if (const int id = facts.variables[v].id;
          private_dimension(p, p.target_of(d), facts.self_reads, id) == dimension && !p.variables[id].is_unrolled)
        along_storage = v;
    break;
  }
  if (along_reads != none && has_few_points(context.stage) && is_long_range(p, facts.variables[along_reads].id))
    return along_reads;
  if (along_storage != none &&
      (along_reads == none || runs_along_rows(p, facts.reads, facts.variables[along_storage].id)))
    return along_storage;
  return along_reads != none ? along_reads : any_range;
}

constexpr void make_tasks(nest& n, int l, cell least, int min_points) {
  const int outer = n.split(l, least);
  n.loops[outer].mode = loop_mode::parallel;
  n.loops[outer].min_points = min_points;
}

// A few totals, each over long ranges: all of them take one row before the next, and tasks take runs of rows.
constexpr nest totalling_nest(const program& p, const definition_facts& facts, const loop_context& context, int lanes) {
  constexpr int max_side_by_side = 12;
  nest n = plain_nest(p, facts);
  list<int> inner, axes, outer;
  int copies = 1;
  for (int v = 0; v < facts.variables.size(); ++v) {
    const free_variable& each = facts.variables[v];
    const cell extent = each.dimension == none ? 0 : context.stage.promises[each.dimension].extent();
    if (p.variables[each.id].is_unrolled || (extent != 0 && copies * extent <= max_side_by_side))
      n.loops[inner[inner.push(v)]].mode = loop_mode::unrolled, copies *= static_cast<int>(greater<cell>(extent, 1));
    else if (v != lanes)
      (each.dimension != none || !is_long_range(p, each.id) ? axes : outer).push(v);
  }
  inner.push(lanes), inner.append(axes);
  for (int i = 1; i <= outer.size(); ++i) inner.push(outer[i % outer.size()]);
  n.reorder(inner);
  if (context.place.compute.is_root()) {
    make_tasks(n, outer.empty() ? lanes : outer[0], outer.empty() ? 128 : 1, 4 * points_per_task);
    n.order.erase(n.order.find(n.loops.size() - 1));
    n.order.push(n.loops.size() - 1);
  }
  n.loops[lanes].mode = loop_mode::vector;
  if (context.has_rolled_reductions && copies == 1)
    n.loops[lanes].factor = 8 * p.target.vector_bytes / size_of(context.stage.type);
  return n;
}

constexpr nest default_nest(const program& p, int d, const definition_facts& facts, const loop_context& context) {
  const int lanes = lane_variable(p, d, facts, context);
  if (lanes != none && !facts.variables[lanes].independent && has_few_points(context.stage) &&
      is_long_range(p, facts.variables[lanes].id))
    return totalling_nest(p, facts, context, lanes);
  nest n = plain_nest(p, facts);
  list<int> inner, ranges, outer;
  bool ranges_move = !facts.self_reads.empty();
  for (int v = 0; v < facts.variables.size(); ++v) {
    const free_variable& each = facts.variables[v];
    if (p.variables[each.id].is_unrolled || (each.independent && is_short(context.stage, each.dimension)))
      inner.push(v);
    else if (!each.independent)
      ranges.push(v);
    else if (v != lanes)
      outer.push(v);
    ranges_move = ranges_move || (!each.independent && moves_target(p, d, each.id));
  }
  for (const int v : inner) n.loops[v].mode = loop_mode::unrolled;

  // A running total stays in registers if its ranges are innermost. A scan runs along whole rows instead.
  const bool lanes_are_free = lanes != none && facts.variables[lanes].independent;
  if (lanes_are_free && ranges_move) inner.push(lanes);
  inner.append(ranges);
  if (lanes_are_free && !ranges_move) inner.push(lanes);
  if (context.keeps_planes_together)
    while (outer.size() > 1) inner.push(outer.pop());
  inner.append(outer);
  n.reorder(inner);

  const bool accumulates = lanes_are_free && (context.has_rolled_reductions || (!ranges.empty() && !ranges_move));
  if (context.place.compute.is_root()) {
    const int min_points = context.hosts_producers ? points_per_fused_step : points_per_task;
    for (int i = 1; i < outer.size(); ++i) n.loops[outer[i]].mode = loop_mode::parallel;
    if (!outer.empty()) {
      const bool transposes = lanes != none && runs_along_rows(p, facts.reads, facts.variables[outer[0]].id) &&
                              !runs_along_rows(p, facts.reads, facts.variables[lanes].id) && lanes_are_free;
      make_tasks(n, outer[0],
                 transposes                                                ? 64
                 : lanes == none || accumulates || context.hosts_producers ? 4
                                                                           : 2,
                 min_points);
    } else if (lanes_are_free) {
      make_tasks(n, lanes, 128, min_points);
      n.order.erase(n.order.find(n.loops.size() - 1));
      n.order.push(n.loops.size() - 1);
    } else if (lanes != none) {
      make_tasks(n, ranges.back(), ranges.back() == lanes ? 128 : 1, 4 * points_per_task);
    }
  }
  if (lanes != none) n.loops[lanes].mode = loop_mode::vector;
  // Totals or scans side by side hide each other's latency, and share their loads.
  if (const int width = 4 * p.target.vector_bytes / size_of(context.stage.type); accumulates && width > 0) {
    n.loops[n.split(lanes, width)].mode = loop_mode::serial;
    n.loops[lanes].mode = loop_mode::vector, n.loops[lanes].factor = width;
  }
  if (outer.empty()) return n;
  const int rows = accumulates || (lanes == none && !ranges.empty())                           ? 4
                   : lanes_are_free && is_tall_stencil(p, facts, facts.variables[outer[0]].id) ? 2
                                                                                               : 1;
  if (rows > 1) {
    n.split(outer[0], rows);
    n.loops[outer[0]].mode = loop_mode::unrolled;
    n.loops[outer[0]].factor = rows;
  }
  return n;
}

// For a definition that the user computes others inside: its loops must stay where compute_at expects them.
constexpr nest hosting_nest(const program& p, int d, const definition_facts& facts, const loop_context& context) {
  nest n = plain_nest(p, facts);
  const int lanes = lane_variable(p, d, facts, context);
  if (lanes != none) n.loops[lanes].mode = loop_mode::vector;
  if (n.order.size() > 1 && n.order.back() != lanes && facts.variables[n.order.back()].independent)
    n.loops[n.order.back()].mode = loop_mode::parallel;
  return n;
}

}  // namespace pleat::detail
