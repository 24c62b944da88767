// Compares the outputs of a workload's variants, then takes the best of interleaved runs.
#include "harness/harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>
#include <set>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "harness/results.hpp"

namespace bench {
namespace {

constexpr int rounds = 12;
constexpr double shortest_sample = 1e-4;  // Seconds. Briefer calls are timed in batches, so that the clock is no part.
constexpr double turn_length = 0.04;      // A turn holds several samples, since the first finds the caches cold.
constexpr double variant_budget = 2;      // A variant that has had this long sits out the remaining rounds.

void require_agreement(const workload& work, const variant& checked, const std::vector<double>& expected) {
  const std::vector<double> actual = checked.output();
  const std::string who =
      work.name + ": " + checked.name + " and " + (work.exact ? "the exact answer" : work.variants.front().name);
  if (actual.size() != expected.size()) {
    std::fprintf(stderr, "%s give %zu and %zu values\n", who.c_str(), actual.size(), expected.size());
    std::exit(EXIT_FAILURE);
  }
  std::size_t differing = 0, first = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double slack = work.allowed.absolute + work.allowed.relative * std::abs(expected[i]);
    if (!(std::abs(actual[i] - expected[i]) <= slack) && differing++ == 0) first = i;
  }
  if (static_cast<double>(differing) > work.allowed.outliers * static_cast<double>(actual.size())) {
    std::fprintf(stderr, "%s differ in %zu of %zu values, first at %zu: %.9g against %.9g\n", who.c_str(), differing,
                 actual.size(), first, actual[first], expected[first]);
    std::exit(EXIT_FAILURE);
  }
}

void compare_outputs(const workload& work, int threads) {
  std::optional<std::vector<double>> expected;
  if (work.exact) expected = work.exact();
  for (const variant& checked : work.variants) {
    if (!checked.output) continue;
    checked.run(threads);
    if (expected)
      require_agreement(work, checked, *expected);
    else
      expected = checked.output();
  }
}

// glibc hands large blocks back to the system, and a variant that allocates would fault them in again at every call.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

class stopwatch {
 public:
  void take_turn(const runner& run, int threads) {
    if (spent_ > variant_budget) return;
    for (const double turn_end = spent_ + turn_length; spent_ < turn_end;) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < batch_; ++i) run(threads);
      const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      spent_ += seconds;
      if (seconds < shortest_sample)
        batch_ *= 2;
      else
        best_ = std::min(best_, seconds / batch_);
    }
  }
  double best() const { return best_; }

 private:
  int batch_ = 1;
  double spent_ = 0;
  double best_ = std::numeric_limits<double>::infinity();
};

}  // namespace

int all_threads() { return static_cast<int>(std::max(1U, std::thread::hardware_concurrency())); }

void measure(const workload& all) {
  keep_freed_memory();
  workload work = all;
  if (const char* const chosen = std::getenv("BENCH_VARIANTS"))
    std::erase_if(work.variants, [&](const variant& v) {
      return (" " + std::string(chosen) + " ").find(" " + v.name + " ") == std::string::npos;
    });
  std::vector<result> results;
  for (int threads : std::set(work.thread_counts.begin(), work.thread_counts.end())) {
    compare_outputs(work, threads);
    std::vector<stopwatch> watches(work.variants.size());
    for (int round = 0; round < rounds; ++round)
      for (std::size_t i = 0; i < watches.size(); ++i) watches[i].take_turn(work.variants[i].run, threads);
    for (std::size_t i = 0; i < watches.size(); ++i)
      if (i > 0 && work.variants[i].name == work.variants[i - 1].name)
        results.back().seconds = std::min(results.back().seconds, watches[i].best());
      else
        results.push_back({work.name, work.variants[i].name, threads, watches[i].best()});
  }
  write_results(std::filesystem::path(BENCH_RESULTS_DIR) / work.group / (work.name + ".csv"), results);
  print_table(work.group, results);
}

}  // namespace bench
