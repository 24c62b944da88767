// Runs a definition that is built at run time, through the real passes and driver, so that a case costs no compiling.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <pleat/lang/graph.hpp>
#include <pleat/lower/compilation.hpp>
#include <pleat/run/run_plan.hpp>
#include <pleat/run/storage.hpp>

#include "array.hpp"
#include "tally.hpp"

namespace support {

// Checks the graph and runs the passes. Throws if the verifier finds a fault after any of them.
compilation verified_passes(table<compiler_pass> passes, program p);

plan<list> plan_for(program& p);         // Afterwards `p` is as the passes left it.
std::string directives_for(program& p);  // As cpu_schedule or gpu_schedule would print them.
back_end interpreting_back_end();

// `given`, with its outputs filled in by the oracle and no other byte changed.
arrays expected_from(const program& p, arrays given);

// The first difference, or nothing.
std::string difference(const arrays& got, const arrays& expected);

using definition_code = std::function<void(pleat::graph&)>;

// The same on every processor. Without fused multiply-adds, floats match the oracle's to the bit.
inline constexpr machine test_machine{.vector_bytes = 32};

class interpreted {
 public:
  explicit interpreted(const definition_code& define, machine target = test_machine);

  std::string refusal();  // Empty if the definition was accepted.
  void run(arrays& given, int threads = 1);
  std::string mismatch(arrays given, int threads = 1);  // Runs it, and compares with the oracle.

  const plan<table>& tables() const { return tables_; }
  int stage_labelled(std::string_view label);
  const plan_kernel& fastest_kernel(std::string_view label, int ordinal = 0);
  int instructions(opcode op, std::string_view label, int ordinal = 0);  // In that kernel.

  // Of the last run.
  const tally& counts() const { return *counts_; }
  int64 points(std::string_view label) { return counts_->points[stage_labelled(label)]; }
  int64 scalar_points(std::string_view label) { return counts_->scalar_points[stage_labelled(label)]; }

 private:
  pleat::graph as_written_;
  pleat::graph scheduled_;
  plan<list> built_;
  plan<table> tables_;
  std::unique_ptr<tally> counts_;
};

// One-dimensional arrays, as the values that they hold.
template <class T> array array_of(std::initializer_list<T> values, int begin = 0) {
  array a(element_of<T>, box_of({{begin, begin + static_cast<int>(values.size())}}));
  for (const T value : values) a.set({begin++}, to_raw(value));
  return a;
}

template <class T> std::vector<T> values_of(const array& a) {
  std::vector<T> values;
  for_each_point(a.extent(), [&](const point& at) { values.push_back(from_raw<T>(a.get(at))); });
  return values;
}

}  // namespace support
