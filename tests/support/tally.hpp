// Counts what a call does, for tests that must see an optimisation fire.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include <pleat/run/watcher.hpp>

namespace support {

using namespace pleat::detail;

class tally final : public watcher {
 public:
  explicit tally(const plan<table>& tables)
      : points(tables.stages.size()), scalar_points(tables.stages.size()), tables_(tables) {}

  std::vector<std::atomic<int64>> points;         // Computed by first definitions.
  std::vector<std::atomic<int64>> scalar_points;  // Computed by any definition's last kernel.
  std::atomic<int64> bytes_held = 0, most_bytes_held = 0, parallel_loops = 0;
  std::atomic<int64> copied = 0;            // Points, of any stage.
  std::atomic<int64> continued_points = 0;  // Of sliding sums, that were made from the point before.
  std::atomic<int64> whole_calls = 0;       // Which are checked, as those of a tile in time are not.
  std::atomic<int64> calls = 0;

  // One of those counts, over every stage whose label starts so.
  int64 total(const std::vector<std::atomic<int64>>& counts, std::string_view start) const {
    constexpr std::string_view before_label = "stage '";
    int64 all = 0;
    for (int s = 0; s < tables_.bounds.stages.size(); ++s) {
      const std::string_view name = &tables_.bounds.names[tables_.bounds.stages[s].name];
      if (name.substr(before_label.size()).starts_with(start)) all += counts[s];
    }
    return all;
  }

  void admitted(const bounds_evaluator& /*whole*/) override { ++whole_calls; }
  void completed(int stage, const buffer_descriptor& /*values*/, const region& /*needed*/) override {
    calls += stage == tables_.bounds.outputs[0] ? 1 : 0;
  }
  void copies(int /*stage*/, const region& part) override { copied += part.points(); }

  void holds(int /*stage*/, int64 bytes) override {
    if (const int64 held = bytes_held += bytes; held > most_bytes_held) most_bytes_held = held;
  }

  void run(const back_end& machine, const plan<table>& tables, const kernel_run& k) override {
    const table<definition_id> definitions =
        tables_.bounds.stage_definitions[tables_.bounds.stages[k.stage].definitions];
    if (k.kernel < tables_.definitions[definitions[0]].kernels.end) points[k.stage] += k.box.points();
    for (const int d : definitions)
      if (k.kernel + 1 == tables_.definitions[d].kernels.end) scalar_points[k.stage] += k.box.points();
    if (tables_.kernels[k.kernel].continues_along != none) continued_points += k.box.points();
    watcher::run(machine, tables, k);
  }

  watcher& for_worker(int worker) override {
    parallel_loops += worker == 0 ? 1 : 0;
    return *this;
  }

 private:
  plan<table> tables_;
};

}  // namespace support
