// Measured times, as CSV files and as tables.
#include "harness/results.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>

namespace bench {
namespace {

using row = std::map<std::string, double>;  // Seconds, by variant.
using table = std::map<std::string, row>;   // By workload.

void print_time(double seconds) {
  if (seconds < 1e-4)
    std::printf(" %9.3f us", seconds * 1e6);
  else
    std::printf(" %9.3f ms", seconds * 1e3);
}

// The geometric mean of the subject's time over the peer's, in those rows that have both.
void print_ratio(const table& rows, const std::string& subject, const std::string& peer) {
  double log_sum = 0;
  int count = 0;
  for (const auto& [workload, seconds] : rows) {
    if (!seconds.contains(subject) || !seconds.contains(peer)) continue;
    log_sum += std::log(seconds.at(subject) / seconds.at(peer));
    ++count;
  }
  if (count > 0)
    std::printf(" %13.3f", std::exp(log_sum / count));
  else
    std::printf(" %13s", "-");
}

void print_rows(const table& rows, int threads, const std::vector<std::string>& variants, const std::string& subject,
                const std::vector<std::string>& peers) {
  for (const auto& [workload, seconds] : rows) {
    std::printf("%-18s %7d", workload.c_str(), threads);
    for (const std::string& variant : variants) {
      if (seconds.contains(variant))
        print_time(seconds.at(variant));
      else
        std::printf(" %12s", "-");
    }
    for (const std::string& peer : peers) print_ratio({{workload, seconds}}, subject, peer);
    std::printf("\n");
  }
  if (rows.size() < 2) return;
  std::printf("%-18s %7d%*s", "geometric mean", threads, static_cast<int>(13 * variants.size()), "");
  for (const std::string& peer : peers) print_ratio(rows, subject, peer);
  std::printf("\n");
}

}  // namespace

void write_results(const std::filesystem::path& file, const std::vector<result>& results) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream out(file);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << "workload,variant,threads,seconds\n";
  for (const result& r : results) out << r.workload << ',' << r.variant << ',' << r.threads << ',' << r.seconds << '\n';
}

std::vector<result> read_results(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::string header;
  std::getline(in, header);
  std::vector<result> results;
  for (result r; std::getline(in >> std::ws, r.workload, ',');) {
    std::getline(in, r.variant, ',');
    (in >> r.threads).ignore() >> r.seconds;
    results.push_back(r);
  }
  return results;
}

void print_table(const std::string& title, const std::vector<result>& results) {
  std::map<int, table> by_threads;
  std::vector<std::string> variants;
  for (const result& r : results) {
    by_threads[r.threads][r.workload][r.variant] = r.seconds;
    if (std::ranges::find(variants, r.variant) == variants.end()) variants.push_back(r.variant);
  }
  for (const std::string subject : {"pleat", "pleat_auto"}) {
    std::vector<std::string> peers = variants;
    if (std::erase(peers, subject) == 0) continue;
    std::printf("\n%-18s %7s", title.c_str(), "threads");
    for (const std::string& variant : variants) std::printf(" %12s", variant.c_str());
    for (const std::string& peer : peers) std::printf(" %13s", ("/" + peer).c_str());
    std::printf("  (ratios of %s)\n", subject.c_str());
    for (const auto& [threads, rows] : by_threads) print_rows(rows, threads, variants, subject, peers);
  }
  std::fflush(stdout);
}

}  // namespace bench
