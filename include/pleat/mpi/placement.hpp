// Deals out the points of a definition to the ranks that hold what they read.
#pragma once

#include <optional>

#include "part_bounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct stage_need {
  int stage;
  region box;
};

// A box of a target, and the rank that computes it.
struct rank_task {
  int rank;
  region box;
  survey_results surveyed = {};
  std::vector<stage_need> needs = {};  // Of the spread arrays, its own stage among them.
};

inline std::vector<rank_task> tasks_for(const std::vector<region>& blocks) {
  std::vector<rank_task> tasks;
  for (std::size_t rank = 0; rank < blocks.size(); ++rank)
    if (!blocks[rank].empty) tasks.push_back({static_cast<int>(rank), blocks[rank]});
  return tasks;
}

// Follows one array, its guide: a point goes to the rank that holds the middle of what it needs of that.
class guided_placer {
 public:
  // `may_cut` has a bit for each variable.
  guided_placer(part_bounds& bounds, const part_target& target, unsigned may_cut, int guide, const spread_array& array)
      : bounds_(bounds), target_(target), may_cut_(may_cut), guide_(guide), array_(array) {}

  // A box for each rank; or nothing, if each point needs most of a dimension that is cut.
  std::optional<std::vector<region>> blocks_of(const region& all) {
    std::vector<region> blocks(array_.blocks.size(), all);
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) blocks[rank].empty = array_.blocks[rank].empty;
    unsigned unused = may_cut_;
    for (int d = 0; d < array_.whole.rank; ++d) {
      if (!array_.is_cut_along(d)) continue;
      if (const int v = variable_that_moves(all, d, unused); v != none) {
        unused &= ~(1U << v);
        cut_along(blocks, all, d, v);
        continue;
      }
      const interval need = need_of(all).of[d];
      if (2 * need.extent() > array_.whole.of[d].extent() + 1) return std::nullopt;
      const int middle = middle_of(need, d);
      for (std::size_t rank = 0; rank < blocks.size(); ++rank)
        blocks[rank].empty = blocks[rank].empty || !covers(array_.blocks[rank].of[d], {middle, middle + 1});
    }
    return blocks;
  }

  // Whether a rank would fetch far more than its points need one by one, as for receivers that lie far apart.
  bool is_scattered(const rank_task& task) {
    constexpr double most_waste = 4;
    const region need = need_of(task.box);
    const double foreign = volume_of(need) - volume_of(intersection(need, array_.blocks[task.rank]));
    if (foreign == 0) return false;
    region corner = task.box;
    double points = 1;
    for (int v = 0; v < corner.rank; ++v) {
      if (!may_cut(task.box, v)) continue;
      points *= static_cast<double>(corner.of[v].extent());
      corner = slice_at(corner, v, corner.of[v].begin);
    }
    return points > 1 && foreign > most_waste * points * greater(volume_of(need_of(corner)), 1.0);
  }

  // Halves the box until no task is scattered.
  void add_compact_tasks(const region& box, std::vector<rank_task>& tasks) {
    const rank_task task{holder_of(need_of(box)), box};
    if (!is_scattered(task)) return tasks.push_back(task);
    std::array<region, 2> best;
    double least = infinity;
    for (int v = 0; v < box.rank; ++v) {
      if (!may_cut(box, v)) continue;
      const int64 middle = box.of[v].begin + box.of[v].extent() / 2;
      const std::array halves{with_interval(box, v, box.of[v].begin, middle),
                              with_interval(box, v, middle, box.of[v].end)};
      const double needed = volume_of(need_of(halves[0])) + volume_of(need_of(halves[1]));
      if (needed >= least) continue;
      least = needed;
      best = halves;
    }
    for (const region& half : best) add_compact_tasks(half, tasks);
  }

 private:
  bool may_cut(const region& box, int v) const { return (may_cut_ >> v & 1) != 0 && box.of[v].extent() > 1; }
  static region slice_at(const region& box, int v, int64 at) { return with_interval(box, v, at, at + 1); }

  region need_of(const region& box) {
    bounds_.ask_closely(target_, box);
    return bounds_.state().needs[guide_];
  }

  int middle_of(interval need, int d) const {
    const int64 middle = floor_divide(int64{need.begin} + need.end - 1, 2);
    return static_cast<int>(
        greater<int64>(lesser<int64>(middle, array_.whole.of[d].end - 1), array_.whole.of[d].begin));
  }

  int middle_at(const region& all, int v, int64 at, int d) { return middle_of(need_of(slice_at(all, v, at)).of[d], d); }

  int holder_of(const region& need) const {
    region middle{array_.whole.rank, false};
    for (int d = 0; d < middle.rank; ++d) middle = slice_at(middle, d, middle_of(need.of[d], d));
    int rank = 0;
    while (!contains(array_.blocks[rank], middle)) ++rank;
    return rank;
  }

  // The one that moves the need furthest along a dimension, or none.
  int variable_that_moves(const region& all, int d, unsigned unused) {
    int best = none;
    int64 furthest = 0;
    for (int v = 0; v < all.rank; ++v) {
      if ((unused >> v & 1) == 0 || !may_cut(all, v)) continue;
      const int64 moved =
          magnitude(int64{middle_at(all, v, all.of[v].end - 1, d)} - middle_at(all, v, all.of[v].begin, d));
      if (moved > furthest) best = v;
      furthest = greater(furthest, moved);
    }
    return best;
  }

  // The search never gives an earlier place for a later coordinate, so the boxes do not overlap whatever the index is.
  void cut_along(std::vector<region>& blocks, const region& all, int d, int v) {
    const interval along = all.of[v];
    const bool is_backwards = middle_at(all, v, along.end - 1, d) < middle_at(all, v, along.begin, d);
    std::map<int, int64> known{{array_.whole.of[d].begin, 0}, {array_.whole.of[d].end, along.extent()}};
    const auto steps_before = [&](int coordinate) {
      if (known.contains(coordinate)) return known[coordinate];
      int64 low = 0;
      for (int64 high = along.extent(); low < high;) {
        const int64 step = (low + high) / 2;
        if (middle_at(all, v, is_backwards ? along.end - 1 - step : along.begin + step, d) < coordinate)
          low = step + 1;
        else
          high = step;
      }
      return known[coordinate] = low;
    };
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
      if (blocks[rank].empty) continue;
      const int64 first = steps_before(array_.blocks[rank].of[d].begin);
      const int64 end = steps_before(array_.blocks[rank].of[d].end);
      if (is_backwards)
        blocks[rank].set(v, along.end - end, along.end - first);
      else
        blocks[rank].set(v, along.begin + first, along.begin + end);
    }
  }

  part_bounds& bounds_;
  const part_target& target_;
  unsigned may_cut_;
  int guide_;
  const spread_array& array_;
};

// Bits for the variables of a definition along which its box may be cut.
struct cuttable_variables {
  unsigned independent = 0;  // Each value has elements to itself.
  unsigned combining = 0;    // The rest, if their steps may be regrouped.
};

inline cuttable_variables cuttable_variables_of(const summaries<table>& bounds, int definition, opcode combine) {
  const definition_summary& about = bounds.definitions[definition];
  const stage_summary& stage = bounds.stages[about.stage];
  if (about.own_footprint == none) return {~stage.promised};

  const table<span> spans = bounds.spans[bounds.footprints[about.own_footprint].spans];
  unsigned independent = 0;
  unsigned promised = 0;
  for (const span& s : spans) {
    int in_dimension = 0;
    for (const span& other : spans) in_dimension += other.dimension == s.dimension ? 1 : 0;
    int moving = 0;
    unsigned variable = 0;
    for (int i = 0; i < s.count; ++i) {
      moving += s.sources[i] < 0 || bounds.interval_ops[s.sources[i]].op != opcode::uniform ? 1 : 0;
      if (s.sources[i] < 0 && s.coefficients[i] != 0) variable = 1U << ~s.sources[i];
    }
    if (in_dimension > 1 || moving != 1 || s.low != s.high || s.divisor != 1 || s.begin != none) continue;
    (stage.is_promised(s.dimension) ? promised : independent) |= variable;
  }
  return {independent & ~promised, combine == opcode::assign ? 0 : ~(independent | promised)};
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
