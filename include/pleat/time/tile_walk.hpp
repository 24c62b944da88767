// The order in which several time steps are taken on tiles.
//
// With threads, the grid is first cut into parts. Each takes its steps on a region that shrinks away from its
// neighbours, and then the gaps between them, which grow, are filled in.
#pragma once

#include "tiling.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class tile_walker {
 public:
  tile_walker(const time_tiling& tiling, const team& helpers, scratch& notes)
      : tiling_(tiling), helpers_(helpers), memories_(make_items<scratch*>(notes, tiling.parts)) {}

  // Calls compute(step, box, memory, worker) for each tile of so many steps.
  template <class Function> void run(int count, const Function& compute) {
    count_ = count;
    context_ = &compute;
    compute_ = [](const void* context, int step, const region& box, scratch& memory, int worker) {
      (*static_cast<const Function*>(context))(step, box, memory, worker);
    };
    run_tasks(false);
    run_tasks(true);
  }

 private:
  void run_tasks(bool fills_gaps) {
    fills_gaps_ = fills_gaps;
    tasks_ = fills_gaps ? tiling_.parts - 1 : tiling_.parts;
    next_task_ = 0;
    if (tasks_ > 1) {
      helpers_.memory().find_for_workers(memories_, tasks_);
      parallel_work shared([](void* self, int worker) { static_cast<tile_walker*>(self)->take_tasks(worker); }, this);
      if (helpers_.try_run(tasks_, shared)) return;
    }
    memories_[0] = &helpers_.memory().own();
    take_tasks(0);
  }

  void take_tasks(int worker) {
    for (int task = next_task_++; task < tasks_; task = next_task_++) {
      region tiles{tiling_.grid.rank, false};
      const region first = region_of(task, 0);
      const region last = region_of(task, count_ - 1);
      int64 origins[max_rank] = {};
      for (int d = 0; d < tiles.rank; ++d) {
        const int64 moved = tiling_.reach[d] * (count_ - 1);
        origins[d] = first.of[d].begin;
        tiles.set(d, 0, tiling_.size[d] == 0 ? 1 : ceil_divide(last.of[d].end + moved - origins[d], tiling_.size[d]));
      }
      for_each_point(tiles, [&](const point& tile) {
        for (int step = 0; step < count_; ++step) {
          region box = region_of(task, step);
          for (int d = 0; d < box.rank && !box.empty; ++d) {
            if (tiling_.size[d] == 0) continue;
            const int64 begin = origins[d] + tile[d] * tiling_.size[d] - step * tiling_.reach[d];
            box.set(d, greater<int64>(begin, box.of[d].begin), lesser<int64>(begin + tiling_.size[d], box.of[d].end));
          }
          if (!box.empty) compute_(context_, step, box, *memories_[worker], worker);
        }
      });
    }
  }

  // Of a part, or of the gap after it.
  region region_of(int task, int step) const {
    region box = tiling_.grid;
    const int d = tiling_.parted;
    const interval all = box.of[d];
    const int64 begin = all.begin + all.extent() * task / tiling_.parts;
    const int64 end = all.begin + all.extent() * (task + 1) / tiling_.parts;
    const int64 gap = step * tiling_.reach[d];
    if (fills_gaps_)
      box.set(d, end - gap, end + gap);
    else
      box.set(d, task == 0 ? begin : begin + gap, task + 1 == tiling_.parts ? end : end - gap);
    return box;
  }

  time_tiling tiling_;
  const team& helpers_;
  scratch** memories_;

  // Of the steps in hand.
  void (*compute_)(const void* context, int step, const region& box, scratch& memory, int worker) = nullptr;
  const void* context_ = nullptr;
  int count_ = 0;
  bool fills_gaps_ = false;
  int tasks_ = 0;
  std::atomic<int> next_task_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
