// The oracle of the random tests: a program's definitions, evaluated point by point. It shares no code with pleat.
#pragma once

#include <map>

#include "number.hpp"

namespace model {

// An argument. A param has rank 0.
struct values {
  std::vector<interval> box;
  std::vector<scalar> elements;  // First index fastest.

  scalar operator[](const point& at) const;  // Throws std::out_of_range outside the box.
};

// How each argument moves. One that is missing stands still.
using direction = std::map<int, values>;

class evaluator {
 public:
  // Thrown when it cannot go on.
  struct gave_up {
    const char* reason;
  };

  evaluator(const pipeline& program, const std::vector<values>& arguments, bool may_fuse, direction outer = {},
            direction inner = {});

  number value(int stage, const point& at);

 private:
  using elements = std::map<point, number>;

  // A definition that is being run. Its reads of its own stage see what it has written so far.
  struct context {
    int stage;
    int step;
    std::vector<int> variables;
    elements written = {};
    std::map<point, std::vector<number>> totals = {};  // What a schedule may regroup, for each element.
  };

  number argument(int which, const point& at) const;
  number through_edge(const stage& s, const point& at);
  number after(int stage, int steps, const point& at);
  elements run(int stage, int step, const point& axes);
  void loop(const definition& d, std::span<const int> ranges, context& c);
  void assign(const definition& d, context& c);
  interval ends_of(int range, context& c);
  std::optional<point> indices_of(const node& read, context& c);
  number read(int stage, const point& at, context& c);
  number reduce(const node& n, context& c);
  number evaluate(const node& n, context& c);

  const pipeline& program_;
  const std::vector<values>& arguments_;
  bool may_fuse_;
  direction outer_;
  direction inner_;
  std::vector<std::vector<std::map<point, elements>>> results_;  // By stage, definition and the values of its axes.
  int steps_left_ = 1'000'000;
};

}  // namespace model
