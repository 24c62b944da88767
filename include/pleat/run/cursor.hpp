// Where the driver is in one definition's loops, and the box that this leaves.
#pragma once

#include "../plan/plan.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

class cursor {
 public:
  // Iterations [first, last) of a loop; empty if the driver is not inside it.
  struct iterations {
    int64 first;
    int64 last;
  };

  cursor(const plan<table>& tables, int definition, const region& whole)
      : tracks_(tables.tracks[tables.definitions[definition].tracks]),
        loops_(tables.loops[tables.definitions[definition].loops]),
        whole_(whole) {
    for (int t = 0; t < tracks_.size(); ++t) {
      int64 extent = all_of(t).last - all_of(t).first;
      for (int l = tracks_[t].coarsest; l != none; l = loops_[l].finer) {
        int64 step = loops_[l].step;
        if (loops_[l].min_points != 0)
          step *= ceil_divide(loops_[l].min_points, step * row_points(tables.definitions[definition], t));
        steps_[l] = step;
        counts_[l] = step == 1 ? extent : step >= extent ? 1 : ceil_divide(extent, step);
        entered_[l] = {0, 0};
        extent = lesser(extent, step);
      }
    }
  }

  const plan_loop& loop(int l) const { return loops_[l]; }
  int64 count(int l) const { return counts_[l]; }
  void enter(int l, int64 first, int64 last) { entered_[l] = {first, last}; }
  void leave(int l) { entered_[l] = {0, 0}; }

  // Holds every point that the loops inside will reach. It is exactly those once only the kernel's are left.
  region box() const {
    region result = whole_;
    iterations ignored{};
    narrow(result, none, ignored);
    return result;
  }

  // For a fused loop, not yet entered: where the run that starts at `first` ends, or `first` if there is none.
  int64 end_of_run(int l, int64 first) const {
    region ignored = whole_;
    iterations piece{};
    narrow(ignored, loops_[l].track, piece);
    const int64 row = counts_[tracks_[loops_[l].track].inner];
    return greater(first, lesser(((piece.first + first) / row + 1) * row, piece.last) - piece.first);
  }

 private:
  iterations all_of(int t) const {
    const plan_track& track = tracks_[t];
    if (track.variable != none) return {whole_.of[track.variable].begin, whole_.of[track.variable].end};
    return {0, counts_[track.inner] * counts_[track.outer]};
  }

  // Of one piece, along the other variables. The steps of the tracks before `except` are known by now.
  int64 row_points(const plan_definition& d, int except) const {
    int64 points = 1;
    for (int v = 0; v < whole_.rank; ++v) {
      if (v == except || (d.kernel_variables >> v & 1) == 0) continue;
      const int l = tracks_[v].coarsest;
      const int64 step = !loops_[l].parallel ? max_step : v < except ? steps_[l] : loops_[l].step;
      points = lesser(points * lesser(whole_.of[v].extent(), step), int64{1} << 20);
    }
    return points;
  }

  // Fused tracks come last, and enter the loops that they were made from.
  void narrow(region& box, int watched, iterations& piece_of_watched) const {
    iterations entered[max_loops];
    for (int l = 0; l < loops_.size(); ++l) entered[l] = entered_[l];
    for (int t = tracks_.size() - 1; t >= 0; --t) {
      const plan_track& track = tracks_[t];
      if (entered[track.coarsest].last == 0) continue;
      iterations piece = all_of(t);
      for (int l = track.coarsest; l != none && entered[l].last != 0; l = loops_[l].finer) {
        piece = {piece.first + entered[l].first * steps_[l],
                 lesser(piece.last, piece.first + entered[l].last * steps_[l])};
        if (entered[l].last - entered[l].first > 1) break;
      }
      if (piece.first >= piece.last) {
        box.empty = true;
        return;
      }
      if (t == watched) piece_of_watched = piece;
      if (track.variable != none) {
        box.set(track.variable, piece.first, piece.last);
        continue;
      }
      const int64 row = counts_[track.inner];
      const int64 first_row = piece.first / row;
      const int64 last_row = (piece.last - 1) / row;
      entered[track.outer] = {first_row, last_row + 1};
      if (first_row == last_row) entered[track.inner] = {piece.first - first_row * row, piece.last - first_row * row};
    }
  }

  table<plan_track> tracks_;
  table<plan_loop> loops_;
  region whole_;
  int64 steps_[max_loops];
  int64 counts_[max_loops];
  iterations entered_[max_loops];
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
