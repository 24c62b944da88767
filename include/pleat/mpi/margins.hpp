// Gives the states of a run of steps a margin round each block, in which their halos can arrive.
//
// It is for blocks that are cut along short rows. The slabs at the ends of those would miss the cache in each row of
// each array, and so take longer than all the interior.
#pragma once

#include <map>

#include "../time/step_job.hpp"
#include "division.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The first step's arguments, with the shapes of its carried outputs. `step` must last as long as they do.
inline std::vector<array_argument> first_frame_of(const step_job& job, const int64& step) {
  const plan<table>& tables = *job.forward.usual.tables;
  const int inputs = tables.arguments.size();
  std::vector<array_argument> frame(frame_size(tables));
  const array_argument* given = job.given;
  for (int a = 0; a < inputs; ++a) frame[a] = a == job.about->facts[0].step_argument ? array_argument{&step} : *given++;
  for (int c = 0; c < job.about->carries.size(); ++c) frame[inputs + c] = frame[job.about->carries[c].argument];
  return frame;
}

// How far a step reads the states from their middle point. A halo that proves to be deeper is copied as others are.
inline point reach_in_the_middle(const step_job& job, const std::vector<array_argument>& frame) {
  const plan<table>& tables = *job.forward.usual.tables;
  const int inputs = tables.arguments.size();
  const table<carry_summary> carries = job.about->carries;
  part_bounds bounds(job.forward.usual);
  bounds.start(frame.data());
  point reach{};
  for (int c = 0; c < carries.size(); ++c) {
    if (carries[c].source != none || frame[inputs + c].extent.empty) continue;
    const region middle = middle_of(frame[inputs + c].extent);
    bounds.ask({none, {c}}, middle);
    for (const carry_summary& each : carries) {
      const region& need = bounds.state().needs[stage_at(tables, each.argument)];
      for (int d = 0; d < middle.rank && !need.empty && need.rank == middle.rank; ++d) {
        const int64 before = int64{middle.of[d].begin} - need.of[d].begin;
        const int64 after = int64{need.of[d].end} - middle.of[d].end;
        reach[d] = static_cast<int>(std::clamp<int64>(greater(before, after), reach[d], INT_MAX));
      }
    }
  }
  return reach;
}

class state_margins {
 public:
  state_margins(const step_job& job, const division_limits& limits, int halo_steps) {
    if (halo_steps > 1) return;
    const int64 first_step = job.run.first;
    const std::vector<array_argument> frame = first_frame_of(job, first_step);
    const point reach = reach_in_the_middle(job, frame);
    for (const carry_summary& each : job.about->carries) {
      const array_argument& state = frame[each.argument];
      if (state.held == nullptr || state.extent.empty) continue;
      block_layout layout = layout_of(state);
      for (int d = 0; d < layout.whole.rank; ++d)
        layout.margins[d] = is_cut_along(layout.whole, layout.blocks, d) ? reach[d] : 0;
      const int64 point_bytes = summary_at(*job.forward.usual.tables, each.argument).bytes_per_point();
      if (are_worthwhile(layout, point_bytes, limits)) layouts_.try_emplace(state.held, std::move(layout));
    }
  }

  bool exist() const { return !layouts_.empty(); }

  // For an array of the run's own, whose blocks are those of `like`.
  const block_layout& layout_like(const array_argument& like) const {
    const auto found = layouts_.find(like.held);
    return found != layouts_.end() ? found->second : layout_of(like);
  }

 private:
  // Long rows gain more from tiles in time, and small blocks from deep halos.
  static bool are_worthwhile(const block_layout& layout, int64 point_bytes, const division_limits& limits) {
    constexpr int64 long_row_bytes = 4096;
    const region largest = std::ranges::max(layout.blocks, {}, [](const region& each) { return volume_of(each); });
    double points = 1;
    for (int d = 0; d < largest.rank; ++d) {
      const interval all = layout.whole.of[d];
      if (int64{all.begin} - layout.margins[d] < INT_MIN || int64{all.end} + layout.margins[d] > INT_MAX) return false;
      points *= static_cast<double>(largest.of[d].extent() + int64{2} * layout.margins[d]);
    }
    return largest.rank > 1 && layout.margins[0] > 0 && largest.of[0].extent() * point_bytes < long_row_bytes &&
           volume_of(largest) >= limits.points_worth_margins && points <= limits.growth_by_margins * volume_of(largest);
  }

  std::map<const held_part*, block_layout> layouts_;
};

// For a block and its margins. The block's own rows start on a line of the cache.
inline array_stock stock_with_margins(const stage_summary& stage, const region& block, const point& margins) {
  array_stock stock = stock_for(stage, with_margins(block, margins));
  const int64 before = int64{margins[0]} * stage.value_count * size_of(stage.type);
  if (before == 0) return stock;
  stock.first = moved_by(stock.first, -before & (cache_line - 1));
  stock.pitch += cache_line;
  return stock;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
