// Finds the part of a task that reads only the rank's own blocks, and so can run while messages are on their way.
#pragma once

#include "division.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class interior_finder {
 public:
  interior_finder(part_bounds& bounds, const std::vector<spread_array>& arrays, const phase& of, const rank_task& task)
      : bounds_(bounds), arrays_(arrays), phase_(of), task_(task) {}

  // It may still need an array that no cut brings within the rank's block.
  region run() {
    region inner = task_.box;
    for (int v = inner.rank - 1; v >= 0 && !inner.empty; --v) {
      if ((phase_.may_cut >> v & 1) == 0) continue;
      const interval all = inner.of[v];
      const int64 before = margin(v, [&](int64 n) { return with_interval(inner, v, all.begin + n, all.end); });
      const int64 after = margin(v, [&](int64 n) { return with_interval(inner, v, all.begin, all.end - n); });
      inner.set(v, all.begin + before, all.end - after);
    }
    return inner;
  }

 private:
  // How far the needs of a box reach out of the rank's blocks, in all.
  int64 excess_of(const region& box) {
    bounds_.ask(phase_.target, box, task_.surveyed);
    int64 excess = 0;
    for (const stage_need& each : task_.needs) {
      const region& need = bounds_.state().needs[each.stage];
      const region own = arrays_[each.stage].rows_at_hand(task_.rank, each.box);
      for (int d = 0; d < need.rank && !need.empty && !own.empty; ++d) {
        excess += greater<int64>(int64{own.of[d].begin} - need.of[d].begin, 0);
        excess += greater<int64>(int64{need.of[d].end} - own.of[d].end, 0);
      }
    }
    return excess;
  }

  // The fewest points to take from one side that do as much good as half of them would.
  template <class Function> int64 margin(int v, const Function& without) {
    constexpr int64 least_row = 16;  // A slab's rows should fill a vector.
    const int64 half = task_.box.of[v].extent() / 2;
    const int64 least = excess_of(without(half));
    if (excess_of(without(0)) <= least) return 0;
    int64 low = 1;
    for (int64 high = half; low < high;) {
      const int64 middle = (low + high) / 2;
      if (excess_of(without(middle)) <= least)
        high = middle;
      else
        low = middle + 1;
    }
    return v == 0 && task_.box.rank > 1 && half >= 2 * least_row ? greater(low, least_row) : low;
  }

  part_bounds& bounds_;
  const std::vector<spread_array>& arrays_;
  const phase& phase_;
  const rank_task& task_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
