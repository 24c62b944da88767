// Chooses tiles on which several time steps are taken while they are in the cache.
//
// A tile moves back at each step by as far as a step reaches. So all that it reads has been computed, and nothing that
// it overwrites is still to be read.
#pragma once

#include "../run/team.hpp"
#include "probe.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct time_tiling {
  int depth = 1;  // The steps that are taken at once.
  region grid = {};
  int64 size[max_rank] = {};  // Of a tile; 0 along a dimension that is not cut.
  int64 reach[max_rank] = {};
  int parts = 1;  // That threads share, along the dimension `parted`.
  int parted = 0;
  const extremes* surveyed = nullptr;
};

class tiling_chooser {
 public:
  tiling_chooser(const typical_step& step, int count, const team& helpers, scratch& notes)
      : step_(step), count_(count), helpers_(helpers), notes_(notes) {}

  time_tiling run() {
    if (!find_grid() || !may_pay()) return {};
    result_.surveyed = survey(step_, result_.grid.points() / sparse_share, notes_);
    return choose();
  }

  // For a part of the grid.
  time_tiling run_within(const region& box, const extremes* surveyed) {
    if (!find_grid()) return {};
    result_.grid.restrict_to(box);
    result_.surveyed = surveyed;
    return may_pay() ? choose() : time_tiling{};
  }

  static constexpr int least_depth = 3;

 private:
  static constexpr int64 too_far = INT_MAX;

  bool may_pay() const { return count_ >= least_depth && bytes_of_grid() > step_.machine.cache_bytes; }

  time_tiling choose() {
    step_probe probe(step_, result_.surveyed, notes_);
    probe.ask_for_tile(result_.grid);
    const double work = probe.work();

    const int workers = helpers_.workers_for(static_cast<int64>(lesser(work, 1e15)) / step_.machine.work_per_thread);
    for (int d = 0; d < result_.grid.rank; ++d) result_.reach[d] = reach_along(d, probe);
    result_.depth = lesser(count_, max_steps_at_once);
    if (!share_among(workers)) return {};

    // A miss waits for memory, so a tile for a core's own cache pays only if it has very few.
    constexpr double few_misses = 0.08;
    constexpr double most_misses = 0.34;
    const double own_cache = 0.75 * step_.machine.cache_bytes;
    const double last_cache = step_.machine.last_cache_bytes;
    if (cut_to(own_cache) <= few_misses && repays_calls(probe, work)) return result_;
    if (bytes_of_grid() <= last_cache / 2) return {};
    if (cut_to(greater(own_cache, last_cache / 4 / workers)) <= most_misses && repays_calls(probe, work))
      return result_;
    return {};
  }

  int64 extent(int d) const { return result_.grid.of[d].extent(); }
  double bytes_of_grid() const { return volume_of(result_.grid) * bytes_per_point_; }

  // The hull of the states, if they have one rank.
  bool find_grid() {
    region& grid = result_.grid;
    bool has_state = false;
    for (const plan_stage& each : step_.tables.stages)
      if (each.external.exists) return false;
    for (int piece = 0; piece < step_.size(); ++piece) {
      const region& own = step_.frame[piece].extent;
      if (!step_.is_on_grid(piece) || own.empty) continue;
      if (!grid.empty && grid.rank != own.rank) return false;
      grid.include(own);
      has_state = has_state || step_.uses[piece] == step_use::state;
    }
    for (int piece = 0; piece < step_.size(); ++piece)
      if (const int stage = stage_at(step_.tables, piece);
          stage != none && step_.frame[piece].extent.points() > grid.points() / sparse_share)
        bytes_per_point_ += step_.tables.bounds.stages[stage].bytes_per_point();
    return has_state && grid.rank > 0;
  }

  // Every slice of the grid is tried, since an edge may reach further than the middle does. A long dimension gets
  // thick slices, within which anything may be reached.
  int64 reach_along(int d, step_probe& probe) const {
    constexpr int64 short_row = 4096;  // It is better left whole.
    constexpr double points_per_probe = 65536;
    if (d == 0 && result_.grid.rank > 1 && extent(d) <= short_row) return too_far;
    const double affordable = volume_of(result_.grid) * count_ / points_per_probe;
    const int64 thickness = ceil_divide(extent(d), static_cast<int64>(lesser(greater(affordable, 256.0), 8192.0)));
    int64 reach = 0;
    for (int64 begin = result_.grid.of[d].begin; begin < result_.grid.of[d].end; begin += thickness) {
      region slice = result_.grid;
      slice.set(d, begin, lesser<int64>(begin + thickness, slice.of[d].end));
      probe.ask_for_tile(slice);
      for (int piece = 0; piece < step_.size(); ++piece) {
        if (step_.uses[piece] != step_use::state || probe.need_of(piece).empty) continue;
        const interval need = probe.need_of(piece).of[d];
        reach = greater(reach, greater(begin - need.begin, int64{need.end} - slice.of[d].end));
      }
      if (reach * sparse_share > extent(d)) return too_far;
    }
    return reach + thickness - 1;
  }

  // Each part first takes the steps that need no other, on a region that shrinks. Those must leave most of it.
  bool share_among(int workers) {
    if (workers == 1) return true;
    int64 most_steps = 0;
    for (int d = 0; d < result_.grid.rank; ++d) {
      const int64 steps = extent(d) / workers / (2 * greater<int64>(result_.reach[d], 1));
      if (steps < most_steps) continue;
      most_steps = steps;
      result_.parted = d;
    }
    constexpr int64 ample_depth = 12;
    result_.parts = workers;
    result_.depth =
        static_cast<int>(lesser<int64>(result_.depth, greater(lesser(most_steps, ample_depth), most_steps / 4)));
    return result_.depth >= least_depth;
  }

  // Makes tiles of so many bytes. Returns the share of what they read that the step before has not left in the cache.
  double cut_to(double bytes) {
    constexpr double row_weight = 256;  // A row is cut only to keep it this many times as long as the tile is high.
    const int rank = result_.grid.rank;
    int64 size[max_rank] = {};
    for (int d = 0; d < rank; ++d) size[d] = extent(d);
    const auto bytes_with_halos = [&] {
      double all = bytes_per_point_;
      for (int d = 0; d < rank; ++d) all *= static_cast<double>(lesser(size[d] + 2 * result_.reach[d], extent(d)));
      return all;
    };
    while (bytes_with_halos() > bytes) {
      int longest = none;
      double most = 1;
      for (int d = 0; d < rank; ++d) {
        const double weight =
            static_cast<double>(greater<int64>(result_.reach[d], 1)) * (d == 0 && rank > 1 ? row_weight : 1);
        if (static_cast<double>(size[d]) / weight <= most) continue;
        most = static_cast<double>(size[d]) / weight;
        longest = d;
      }
      if (longest == none) return 1;
      size[longest] -= ceil_divide(size[longest], 8);
      if (size[longest] > 2) size[longest] -= size[longest] % 2;  // Kernels often take two rows or planes at once.
    }

    double misses = 0;
    for (int d = 0; d < rank; ++d) {
      result_.size[d] = size[d] < extent(d) ? size[d] : 0;
      if (size[d] < extent(d)) misses += static_cast<double>(result_.reach[d]) / static_cast<double>(size[d]);
    }
    return misses;
  }

  // Each tile computes the halos of its stages again, and all of any that it cannot compute a part of.
  bool repays_calls(step_probe& probe, double whole_work) const {
    constexpr double most_work = 1.3;
    region tile = result_.grid;
    for (int d = 0; d < tile.rank; ++d) {
      int64 size = result_.size[d] != 0 ? result_.size[d] : extent(d);
      if (d == result_.parted) size = lesser(size, extent(d) / result_.parts);
      const int64 begin = tile.of[d].begin + (extent(d) - size) / 2;
      tile.set(d, begin, begin + size);
    }
    const double share = volume_of(tile) / volume_of(result_.grid);
    const double of_a_call = static_cast<double>(step_.machine.work_per_thread) / 8;
    probe.ask_for_tile(tile);
    return probe.work() + of_a_call <= most_work * whole_work * share;
  }

  const typical_step& step_;
  int count_;
  const team& helpers_;
  scratch& notes_;
  time_tiling result_;
  int bytes_per_point_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
