// Calls a random graph's plan on random sizes, origins and strides, and compares the result with the oracle's.
#pragma once

#include <cstdio>
#include <cstring>

#include <pleat/run/call.hpp>

#include "interpreted.hpp"
#include "random_pipeline.hpp"

namespace support {

inline layout random_layout(choices& pick) {
  return pick.one_in(2) ? pick.among({layout::padded, layout::interleaved, layout::transposed, layout::reversed})
                        : layout::dense;
}

inline region random_box(choices& pick, int rank, bool may_be_empty) {
  region box{rank, false};
  for (int d = 0; d < rank; ++d) {
    const int begin = pick.signed_up_to(5);
    const int extent = d == 0 ? pick.among({1, 3, 7, 8, 9, 15, 16, 17, 23, 31, 33, 37, 65})
                              : pick.among({1, 2, 3, 5, 4, d == 1 ? 9 : 2, d == 1 ? 13 : 3});
    box.set(d, begin, may_be_empty && pick.one_in(40) ? begin : begin + extent);
  }
  return box;
}

struct outcome {
  bool ran = false;     // Else the case was refused, or too large to check quickly.
  std::string failure;  // Empty if there was none.
};

// Random graphs can need a great deal of work, and such cases are given up.
class budget {
 public:
  struct spent {};

  static back_end limit(back_end machine) {
    left_ = 1'000'000;
    run_ = std::exchange(machine.run, run);
    return machine;
  }

 private:
  static void run(const plan<table>& tables, int kernel, const kernel_arguments& arguments) {
    cell work = 1, repeats = 1;
    for (const instruction& i : tables.code[tables.kernels[kernel].code])
      if (i.op == opcode::loop && i.count == 0)
        repeats *= arguments.limits[2 * i.extra + 1] - arguments.limits[2 * i.extra];
      else
        work += i.op == opcode::loop ? 3 * i.payload : 1;
    left_ -= 100 + work * repeats;
    if (left_ < 0) throw spent{};
    run_(tables, kernel, arguments);
  }

  static inline std::atomic<cell> left_;
  static inline decltype(back_end::run) run_;
};

// `as_written` is a random_graph that no pass has touched. Leaves the arguments and the results in `given`.
inline outcome make_random_call(const program& as_written, const std::function<void(arrays&)>& call, choices& pick,
                                arrays& given) {
  const stage_info &edged = as_written.stages[0], &raw = as_written.stages[1];
  const bool may_be_empty = as_written.nodes[as_written.value_of(0)].op == opcode::select;
  const region edged_box = random_box(pick, edged.rank, may_be_empty);
  given.emplace_back(edged.type, edged_box, random_layout(pick)).randomize(1);
  const layout raw_layout = random_layout(pick);
  region raw_box{raw.rank};
  given.emplace_back(raw.type, raw_box);
  for (int a = 2; a < as_written.arguments.size(); ++a) {
    const cell value = pick.signed_up_to(2);
    given.push_back(array::param(is_float(as_written.arguments[a].type) ? to_cell(static_cast<double>(value)) : value));
  }
  for (const int output : as_written.outputs) {
    const region box = random_box(pick, as_written.stages[output].rank, true);
    given.emplace_back(as_written.stages[output].type, box, random_layout(pick));
  }

  // The raw input is made exactly as large as the call says that it must be.
  for (const arrays before = given;;) try {
      call(given);
      return {true, {}};
    } catch (budget::spent) {
      return {};
    } catch (const pleat::error& e) {
      int d = 0, begin = 0, end = 0;
      const char* numbers = std::strstr(e.what(), "in dimension");
      if (std::strstr(e.what(), "input 'raw' has") == nullptr) return {true, e.what()};
      if (given.back().bytes() != before.back().bytes()) return {true, "a call that threw had written"};
      std::sscanf(numbers, "in dimension %d, but [%d, %d)", &d, &begin, &end);
      raw_box.of[d] = {begin, end};
      raw_box.empty = d + 1 < raw_box.rank;
      if (raw_box.points() > 20000) return {};
      given[1] = array(raw.type, raw_box, raw_layout).randomize(2);
    }
}

inline outcome check_random_call(const program& as_written, const std::function<void(arrays&)>& call, choices& pick) {
  arrays given;
  if (outcome made = make_random_call(as_written, call, pick, given); !made.ran || !made.failure.empty()) return made;
  arrays blank = given;
  for (std::size_t a = 3; a < blank.size(); ++a) blank[a].erase();
  return {true, difference(given, expected_from(as_written, blank))};
}

inline outcome check_random_call(const program& as_written, const plan<table>& tables, back_end machine,
                                 choices& pick) {
  machine.poisons = true;
  machine.work_per_thread = machine.terms_per_total = 1;
  const pleat::cpu where{1 + pick.below(4)};
  return check_random_call(
      as_written, [&](arrays& given) { run_plan(tables, budget::limit(machine), arguments_of(given).data(), where); },
      pick);
}

}  // namespace support
