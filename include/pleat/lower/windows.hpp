// Runs the sites on made-up calls, to see which extents are constant and which storage can be folded.
#pragma once

#include "../analysis/pieces.hpp"
#include "../analysis/trials.hpp"
#include "plan.hpp"

namespace pleat::detail {

// For each definition, the site at each position of its nest, or none.
using site_positions = list<list<int>>;

// What one trial sees: where each definition runs, and how much of each stage is needed, at a time and in all.
struct sighting {
  list<region> boxes;
  list<region> windows;
  list<region> next_windows;  // One step of the loop later.
  list<region> needs;
};

constexpr void look_inside(const plan<table>& tables, const schedule& chosen, const site_positions& sites,
                           const demand& state, int site, sighting& seen) {
  const table<visit> visits = tables.visits[tables.sites[site].visits];
  for (const visit& v : visits) {
    if (site != 0) state.ask(v.stage, need_at(tables, state, v));
    if (!v.computed) continue;
    seen.windows[v.stage] = state.stored(v.stage);
    for (const int d : state.definitions_of(v.stage)) seen.boxes[d] = state.boxes[d];
  }
  for (const visit& v : visits)
    for (const int d : v.computed ? state.definitions_of(v.stage) : table<int>{})
      for (int position = 0; position < sites[d].size(); ++position) {
        if (sites[d][position] == none) continue;
        state.boxes[d] = piece_at(chosen.nests[d], position, seen.boxes[d], true);
        for (const visit& inner :
             seen.next_windows.empty() ? table<visit>{} : tables.visits[tables.sites[sites[d][position]].visits]) {
          state.ask(inner.stage, need_at(tables, state, inner));
          if (inner.computed) seen.next_windows[inner.stage] = state.stored(inner.stage);
        }
        state.boxes[d] = piece_at(chosen.nests[d], position, seen.boxes[d]);
        look_inside(tables, chosen, sites, state, sites[d][position], seen);
      }
}

class windows {
 public:
  constexpr windows(const program& p, const plan<list>& built, const uniform_list& uniforms, const schedule& chosen,
                    const site_positions& sites) {
    const plan<table> tables = borrowed(built);
    for (const value_step& step : tables.bounds.steps)
      if (step.op == opcode::uniform && p.nodes[uniforms[step.in[0]]].op != opcode::shape) bounds_use_arguments_ = true;
    for (int t = 0; t < 2; ++t) {
      const owned_demand state(tables.bounds);
      run_trial(p, uniforms, &trials[t], trials[t].output, state);
      seen_[t] = {list<region>(p.definitions.size(), {}),
                  list<region>(p.stages.size(), {}),
                  list<region>(t * p.stages.size(), {}),
                  {}};
      for (int s = 0; s < p.stages.size(); ++s) seen_[t].needs.push(state.needs[s]);
      look_inside(tables, chosen, sites, state, 0, seen_[t]);
    }
  }

  // The extent of a definition's variable, if it is the same in any call; else 0. Kernels check it before relying on
  // it.
  constexpr cell constant_extent(int d, int v) const {
    const region &a = seen_[0].boxes[d], &b = seen_[1].boxes[d];
    return a.empty || b.empty ? 1 : a.of[v].extent() == b.of[v].extent() ? a.of[v].extent() : 0;
  }

  constexpr interval constant_interval(int d, int v) const {
    const region &a = seen_[0].boxes[d], &b = seen_[1].boxes[d];
    return !a.empty && !b.empty && a.of[v] == b.of[v] ? a.of[v] : interval{};
  }

  // How much of a dimension must be held at once; or 0, if the call's arguments might make that less.
  constexpr cell certain_window(int stage, int dimension) const {
    const region &a = seen_[0].windows[stage], &b = seen_[1].windows[stage];
    if (a.empty || b.empty || bounds_use_arguments_) return 0;
    return a.of[dimension].extent() == b.of[dimension].extent() ? a.of[dimension].extent() : 0;
  }

  constexpr bool moves(int stage, int dimension) const {
    const region& part = seen_[1].windows[stage];
    return !part.empty && part.of[dimension].extent() < seen_[1].needs[stage].of[dimension].extent();
  }

  constexpr bool steps_along(int stage, int dimension) const {
    return first_window(stage).of[dimension] != next_window(stage).of[dimension];
  }

  constexpr const region& first_window(int stage) const { return seen_[1].windows[stage]; }
  constexpr const region& next_window(int stage) const { return seen_[1].next_windows[stage]; }

 private:
  list<sighting> seen_ = list<sighting>(2, {});
  bool bounds_use_arguments_ = false;  // Other than the ends of inputs, which differ between the trials.
};

}  // namespace pleat::detail
