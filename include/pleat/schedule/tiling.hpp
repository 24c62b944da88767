// How a definition's points are dealt out to a GPU's blocks and threads, as its loops say.
#pragma once

#include "../analysis/patterns.hpp"
#include "loops.hpp"

namespace pleat::detail {

inline constexpr int warp_size = 32;
inline constexpr int max_block_threads = 1024;
inline constexpr int usual_block_threads = 256;
inline constexpr int widest_access = 16;  // Bytes.
inline constexpr int all_of_it = 0;

// What happens when several threads take steps that depend on each other.
enum class sharing : std::uint8_t { never, tree, scan, atomics };

// Whether threads combine their totals with each other, and not in memory.
constexpr bool combines_totals(sharing shares) { return shares == sharing::tree || shares == sharing::scan; }

// A tree carries one total for each thread.
constexpr sharing way_to_share(const program& p, definition_id d, const dependences& deps) {
  return deps.assignments == 1 && !ranges_move_target(p, d, deps) ? sharing::tree : sharing::atomics;
}

// A thread takes a cell: neighbouring points, computed side by side. A block takes a tile of cells.
struct variable_tiling {
  int64 tile = all_of_it;  // In points.
  int copies = 1;          // Points in a cell, or all_of_it. Along a range that keeps its order, steps to unroll.
  int threads = 1;
  bool is_scattered_in_cells = false;  // A range whose steps are atomic, and so can be cut up as an axis is.
};

// The tiles and cells of one definition.
struct tiling {
  list<variable_tiling> of;
  list<int> order = {};  // Variables that have threads, from the one that neighbouring threads run along.
  int vector_variable = none;
  int64 threads = 1;
  sharing shares = sharing::never;
  opcode prefix_operation = opcode::assign;  // If warps share a scan.
  bool is_open = false;                      // The call gives tiles whatever shape fits its extents.

  // Whether a thread may take several points side by side.
  constexpr bool has_cells() const {
    for (const variable_tiling& each : of)
      if (each.is_scattered_in_cells) return true;
    return shares == sharing::never;
  }
};

constexpr int innermost_position(const nest& n, loop_mode mode) {
  for (int position = 0; position < n.order.size(); ++position)
    if (n.loops[n.order[position]].mode == mode) return position;
  return none;
}

constexpr int outermost_position(const nest& n, loop_mode mode) {
  int position = n.order.size() - 1;
  while (position >= 0 && n.loops[n.order[position]].mode != mode) --position;
  return position;
}

constexpr bool is_on_gpu(const nest& n) {
  return outermost_position(n, loop_mode::blocks) != none || outermost_position(n, loop_mode::threads) != none;
}

// Reads a tiling off a definition's loops.
class tiler {
 public:
  constexpr tiler(program& p, definition_id d, const dependences& deps, const nest& n)
      : p_(p), d_(d), stage_(p.definitions[d].stage), deps_(deps), n_(n), result_{{deps.variables.size(), {}}} {}

  // The loops from `first_outside` outwards say which tile a block has.
  constexpr tiling run(int first_outside) {
    for (const directive& each : p_.directives)
      if (each.kind == directive_kind::gpu_threads && each.stage == stage_ &&
          p_.stages[stage_].definitions[each.ordinal] == d_)
        if (const int position = n_.position_of(each.names[0]); position != none) add_threads(n_.order[position]);
    for (int position = 0; position < n_.order.size(); ++position) {
      const int l = n_.order[position];
      if (n_.loops[l].mode == loop_mode::threads) add_threads(l);
      // An axis that is unrolled shapes the cell even from outside the blocks.
      if (is_jammed(l) && (position < first_outside || deps_.variables[n_.variable_of(l)].independent))
        add_copies(l);
      else if (position >= first_outside)
        cut_tiles(l, 1, n_.loops[l].mode == loop_mode::blocks);
    }
    count_threads();
    return result_;
  }

 private:
  // all_of_it unless a split bounds it.
  constexpr int64 extent_of(int l) const {
    int64 piece = all_of_it;
    for (int outer = n_.loops[l].coarser; outer != none; outer = n_.loops[outer].coarser)
      piece = piece == all_of_it ? n_.loops[outer].step : lesser(piece, n_.loops[outer].step);
    return ceil_divide(piece, n_.loops[l].step);
  }

  constexpr bool is_jammed(int l) const {
    const loop_mode mode = n_.loops[l].mode;
    if (n_.variable_of(l) == none || (mode != loop_mode::vector && mode != loop_mode::unrolled)) return false;
    return n_.finer_than(l) == none || is_jammed(n_.finer_than(l));
  }

  constexpr void add_copies(int l) {
    int& copies = result_.of[n_.variable_of(l)].copies;
    copies = static_cast<int>(lesser<int64>(copies * extent_of(l), INT_MAX));
    if (n_.loops[l].mode == loop_mode::vector && deps_.variables[n_.variable_of(l)].independent)
      result_.vector_variable = n_.variable_of(l);
  }

  constexpr void add_threads(int l) {
    if (thread_loops_.contains(l)) return;
    thread_loops_.push(l);
    for (const int part : n_.unfused(l)) result_.order.include(n_.variable_of(part));
    int& threads = result_.of[n_.variable_of(n_.unfused(l)[0])].threads;
    int loops = 0;
    for (const int other : n_.order) loops += n_.loops[other].mode == loop_mode::threads ? 1 : 0;
    const int64 unbounded = loops == 1 ? usual_block_threads : thread_loops_.size() == 1 ? warp_size : 4;
    threads =
        static_cast<int>(lesser<int64>(threads * (extent_of(l) != all_of_it ? extent_of(l) : unbounded), INT_MAX));
    has_unbounded_threads_ = has_unbounded_threads_ || extent_of(l) == all_of_it;
  }

  // A piece of a fused loop is taken along its inner part, unless the call finds a better shape.
  constexpr void cut_tiles(int l, int64 scale, bool is_block_loop) {
    const int64 step = scale > max_step / n_.loops[l].step ? max_step : n_.loops[l].step * scale;
    const track& t = n_.tracks[n_.loops[l].track];
    if (t.variable == none) {
      result_.is_open = result_.is_open || (step > 1 && n_.finer_than(l) != none);
      cut_tiles(t.inner, step, is_block_loop);
      return cut_tiles(t.outer, 1, is_block_loop);
    }
    int64& tile = result_.of[t.variable].tile;
    tile = tile == all_of_it ? step : lesser(tile, step);
    is_shared_ = is_shared_ || (is_block_loop && !deps_.variables[t.variable].independent);
  }

  // Threads that share an element are neighbours, and a power of two.
  constexpr void count_threads() {
    if (thread_loops_.size() > 3) refuse_stage(p_, stage_, "has more than three gpu_threads loops; fuse some");
    int64 asked = 1;
    for (const int v : result_.order) {
      int& threads = result_.of[v].threads;
      asked = lesser(asked * threads, int64{INT_MAX});
      if (!deps_.variables[v].independent) {
        is_shared_ = true;
        const bool are_neighbours = !deps_.variables[result_.order[0]].independent;
        threads = are_neighbours ? static_cast<int>(std::bit_floor(static_cast<unsigned>(threads))) : 1;
      }
      result_.threads = lesser(result_.threads * threads, int64{max_block_threads});
    }
    if (asked > max_block_threads && !has_unbounded_threads_)
      refuse_stage(p_, stage_, "asks for ", asked, " threads in a block, which holds at most ", max_block_threads,
                   "; make the tile smaller, or unroll to give each thread more points");
    if (is_shared_) result_.shares = way_to_share(p_, d_, deps_);
  }

  program& p_;
  definition_id d_;
  stage_id stage_;
  const dependences& deps_;
  const nest& n_;
  tiling result_;
  list<int> thread_loops_;
  bool is_shared_ = false;
  bool has_unbounded_threads_ = false;
};

}  // namespace pleat::detail
