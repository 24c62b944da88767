// The table's operations on floats, as a file that is built with -ffast-math has them.
#pragma once

#include <vector>

#include <pleat/core/opcode.hpp>

namespace built_fast {

using pleat::detail::element, pleat::detail::opcode;

struct on_lanes {
  opcode op;
  element type;
  element result;
  int width;
  void (*run)(const void* a, const void* b, const void* c, void* out);
};

std::vector<on_lanes> operations();

struct range {
  double lo, hi;
  bool nan;
};

// `result` is the type of a cast's.
range bounds(opcode op, element type, element result, const range* operands);

}  // namespace built_fast
