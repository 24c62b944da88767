// Gathers what the workloads saved into results.csv, printing a table per group.
#include <cstdio>
#include <set>

#include "harness/results.hpp"

namespace fs = std::filesystem;

static std::set<fs::path> entries_of(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

int main() {
  std::vector<bench::result> all;
  for (const fs::path& group : entries_of(BENCH_RESULTS_DIR)) {
    std::vector<bench::result> results;
    for (const fs::path& file : entries_of(group))
      for (const bench::result& r : bench::read_results(file)) results.push_back(r);
    bench::print_table(group.filename().string(), results);
    all.insert(all.end(), results.begin(), results.end());
  }
  const fs::path summary = BENCH_RESULTS_DIR ".csv";
  bench::write_results(summary, all);
  std::printf("\nWrote %s\n", summary.c_str());
}
