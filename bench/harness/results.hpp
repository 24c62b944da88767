// Measured times, as CSV files and as tables.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bench {

struct result {
  std::string workload;
  std::string variant;
  int threads = 0;
  double seconds = 0;
};

void write_results(const std::filesystem::path& file, const std::vector<result>& results);
std::vector<result> read_results(const std::filesystem::path& file);

// A row per workload and thread count: each variant's time, then pleat's over each other's, with geometric
// means. Then the same for pleat_auto.
void print_table(const std::string& title, const std::vector<result>& results);

}  // namespace bench
