// The tiling of a definition that has neither gpu_blocks nor gpu_threads.
#pragma once

#include "../analysis/scans.hpp"
#include "../analysis/summaries.hpp"
#include "tiling.hpp"

namespace pleat::detail {

// The product of the extents of the ranges whose steps depend on each other, counting one that is not constant as long.
constexpr int64 dependent_steps(const program& p, const dependences& deps, int only = none) {
  constexpr int64 long_enough = 1 << 20;
  int64 steps = 1;
  for (int v = 0; v < deps.variables.size(); ++v) {
    if (deps.variables[v].independent || (only != none && v != only)) continue;
    const int64 extent = constant_extent_of(p, deps.variables[v].id);
    if (extent == none) return long_enough;
    steps = lesser(steps * extent, long_enough);
  }
  return steps;
}

// How many points a thread can take side by side before their code is too long. It is a power of two.
// `size` is that of each value.
constexpr int room_in_cell(const program& p, const dependences& deps, int size) {
  const int words = (deps.assignments * lesser(size, 4) + 3) / 4;
  const int room = lesser(4096 / deps.nodes.size() / deps.assignments, 16 / words);
  return room < 2 || has_uneven_loops(p.nodes, deps) ? 1
                                                     : static_cast<int>(std::bit_floor(static_cast<unsigned>(room)));
}

// The independent variables, in the order that their dimensions are stored.
constexpr list<int> in_storage_order(const dependences& deps, const placement& place) {
  list<int> order;
  for (const int dimension : place.storage_order)
    for (int v = 0; v < deps.variables.size(); ++v)
      if (deps.variables[v].own_dimension == dimension) order.push(v);
  return order;
}

// Threads run along a range if that is the way that memory runs, or if there is nothing else for them to run along.
constexpr void share_ranges(const program& p, definition_id d, const dependences& deps, tiling& t) {
  t.shares = way_to_share(p, d, deps);
  const bool rows_are_free = !t.order.empty() && runs_along_rows(p, deps.reads, deps.variables[t.order[0]].id);
  int chosen = none;
  for (int v = deps.variables.size() - 1; v >= 0 && !rows_are_free; --v) {
    if (deps.variables[v].independent) continue;
    const auto merit = [&](int r) {
      return (dependent_steps(p, deps, r) >= warp_size ? 2 : 0) +
             (runs_along_rows(p, deps.reads, deps.variables[r].id) ? 1 : 0);
    };
    if (chosen == none || merit(v) >= merit(chosen)) chosen = v;
  }
  if (chosen != none) t.of[chosen].threads = t.order.empty() ? usual_block_threads : warp_size;
}

// Warps share a long prefix scan along rows. Across rows, a thread for each column already moves memory in order.
// Returns the scan's operation, or else assign.
constexpr opcode scan_for_warps(const program& p, definition_id d, const dependences& deps, const placement& place) {
  if (dependent_steps(p, deps) < int64{2} * warp_size || has_uneven_loops(p.nodes, deps)) return opcode::assign;
  const scan s = scan_of(p, d, deps);
  return s.exists() && s.dimension == place.storage_order[0] ? prefix_operation_of(p, d, deps, s) : opcode::assign;
}

constexpr void share_scan(tiling& t, opcode op) {
  t.prefix_operation = op;
  t.shares = sharing::scan;
  t.of.back().threads = warp_size;
  if (t.order.empty()) t.threads = warp_size;
}

// The sizes of the numbers that a definition reads in rows along a variable.
constexpr list<int> sizes_read_along(const program& p, const dependences& deps, int v) {
  list<int> sizes;
  for (const node_id id : deps.reads)
    if (runs_along_rows(p, {id}, deps.variables[v].id)) sizes.include(size_of(p.stored_type_of(p.nodes[id])));
  return sizes;
}

// As many as the widest load or store moves, of the largest of these.
constexpr int copies_for(const list<int>& sizes) {
  int largest = 1;
  for (const int size : sizes) largest = greater(largest, size);
  return sizes.empty() ? 1 : widest_access / largest;
}

// A scatter's long ranges are cut into cells, so that it loads wide pieces. The short ones stay loops.
constexpr void scatter_in_cells(const program& p, const dependences& deps, tiling& t) {
  int along_rows = none;
  for (int v = 0; v < deps.variables.size(); ++v)
    if (t.of[v].threads > 1 && dependent_steps(p, deps, v) >= warp_size) along_rows = v;
  if (along_rows == none || has_uneven_loops(p.nodes, deps)) return;

  t.order.insert(0, t.vector_variable = along_rows);
  for (int v = 0; v < deps.variables.size(); ++v) {
    t.of[v].is_scattered_in_cells = dependent_steps(p, deps, v) >= warp_size;
    if (t.of[v].is_scattered_in_cells) t.order.include(v);
  }
  t.of[along_rows].copies =
      lesser(copies_for(sizes_read_along(p, deps, along_rows)), room_in_cell(p, deps, sizeof(int)));
}

constexpr bool has_gathers(const program& p, const dependences& deps) {
  for (const node_id id : deps.reads)
    if (p.nodes[id].count > 0 && (p.nodes[p.nodes[id].in[0]].depends & on_data) != 0) return true;
  return false;
}

constexpr bool reads_several_rows(const program& p, const dependences& deps) {
  per_stage<node_id> rows(p.stages.size(), no_node);
  for (const node_id id : deps.reads) {
    const node& read = p.nodes[id];
    if (read.count < 2) continue;
    if (rows[read.stage()] != none && rows[read.stage()] != read.in[1]) return true;
    rows[read.stage()] = read.in[1];
  }
  return false;
}

// A thread needs several loads in flight to keep memory busy, and a stencil's rows share theirs.
constexpr void choose_cell(const program& p, const dependences& deps, const stage_summary& stage, tiling& t) {
  int room = room_in_cell(p, deps, size_of(stage.type));
  list<int> long_axes;
  for (const int v : t.order) {
    const int dimension = deps.variables[v].dimension;
    if (stage.is_promised(dimension) && stage.promises[dimension].extent() <= max_short_extent)
      room /= t.of[v].copies = static_cast<int>(stage.promises[dimension].extent());
    else
      long_axes.push(v);
  }
  if (long_axes.empty() || room < 2) return;
  room = static_cast<int>(std::bit_floor(static_cast<unsigned>(room)));
  list<int> sizes = sizes_read_along(p, deps, long_axes[0]);
  // A gather loads one number at a time, so neighbouring threads had better take neighbouring points.
  const bool gathers = sizes.empty() || has_gathers(p, deps);
  sizes.push(size_of(stage.type));
  int along_row = copies_for(sizes);
  if (long_axes.size() > 1 && (gathers || reads_several_rows(p, deps))) along_row = lesser(along_row, 4);
  if (long_axes.size() > 1 && gathers && size_of(stage.type) >= 4) along_row = 1;
  if (along_row > 1) room /= t.of[t.vector_variable = long_axes[0]].copies = lesser(room, along_row);
  if (long_axes.size() > 1) t.of[long_axes[1]].copies = lesser(room, 4);
}

constexpr tiling default_tiling(const program& p, definition_id d, const dependences& deps, const stage_summary& stage,
                                const placement& place) {
  constexpr int64 steps_worth_sharing = 256;
  tiling t{{deps.variables.size(), {}}, in_storage_order(deps, place), none, usual_block_threads};
  t.is_open = true;
  const int64 steps = dependent_steps(p, deps);
  if (deps.combine != opcode::assign && steps > (t.order.empty() ? warp_size : steps_worth_sharing))
    share_ranges(p, d, deps, t);
  else if (const opcode op = scan_for_warps(p, d, deps, place); op != opcode::assign)
    share_scan(t, op);
  else if (t.order.empty())
    t.threads = 1;
  else if (t.order.size() == deps.variables.size() || !ranges_move_target(p, d, deps))
    choose_cell(p, deps, stage, t);
  else
    t.threads = int64{2} * warp_size;  // A scan has few threads, which should spread over every multiprocessor.
  if (t.shares == sharing::atomics) scatter_in_cells(p, deps, t);
  return t;
}

}  // namespace pleat::detail
