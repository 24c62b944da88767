// Times variants of one workload against each other, once they have been seen to agree.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

// Does the work once, on at most this many threads.
using runner = std::function<void(int threads)>;

struct variant {
  std::string name;
  runner run;
  std::function<std::vector<double>()> output = {};  // What the last run computed. Without it, nothing is compared.
};

// A value agrees if it is within `absolute + relative * |expected|`. The fraction `outliers` of them need not.
struct tolerance {
  double absolute = 0;
  double relative = 0;
  double outliers = 0;
};

int all_threads();

struct workload {
  std::string group;  // Workloads of one group share a table, and its geometric means.
  std::string name;
  std::vector<variant> variants;  // The first is the one whose output the others must match.
  tolerance allowed = {};
  std::vector<int> thread_counts = {1, all_threads()};
  std::function<std::vector<double>()> exact = {};  // The answer, if it is known. Then the first must match it too.
};

// Prints the times and saves them for the report. If outputs differ, says where and ends the program.
void measure(const workload& work);

}  // namespace bench
