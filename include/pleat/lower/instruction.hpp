// A kernel's code: a flat list in which each loop is followed by its body.
#pragma once

#include "../ir/schedule.hpp"

namespace pleat::detail {

// Where a value is kept, packed so that a kernel's type can be made of integers alone. A varying value has one per
// lane; a varying bool is kept as an integer that is all ones or all zeros, as wide as whatever was compared.
using slot = int;

constexpr slot make_slot(element type, bool varying, int number) {
  return (number * 2 + (varying ? 1 : 0)) * 16 + static_cast<int>(type);
}
constexpr element type_in(slot s) { return static_cast<element>(s % 16); }
constexpr bool varies(slot s) { return s / 16 % 2 != 0; }
constexpr int number_of(slot s) { return s / 32; }
inline constexpr int slot_kinds = 32;

inline constexpr int max_phases = 4;  // The most values that one store interleaves.

// Addresses are 64-bit integers. Operands are converted to the type that the instruction computes in.
//   kind          operands                    payload           extra
//   elementwise   its own                                       the type that it computes in
//   cast          the value
//   constant                                  the value
//   uniform                                   which uniform
//   assign        the value                   which uniform
//   origin                                    which port
//   stride, mask                              which port        which dimension
//   loop          begin and end, of a range   its body's length which of the kernel's loops; none for a range
//   counter       a loop, made 32-bit         its alignment
//   load          address                     bytes to add      elements from one lane to the next
//   gather        address, element offsets    bytes to add
//   store         address, values to weave    bytes to add      1 if it writes every lane
//   scatter       address, offsets, value     bytes to add      the opcode that combines, or assign
//   accumulator   its first value
//   accumulate    the next value of `out`
//   across_lanes  the lanes                                     the opcode that combines
struct instruction {
  opcode op;
  slot out;
  int count;
  slot in[1 + max_phases];
  cell payload;
  int extra;
  int step;  // Of a loop.
};

// An array as kernels see it: an element is at origin + size * sum of (coordinate & mask) * stride.
struct port {
  std::uintptr_t origin;
  cell strides[max_rank];
  int masks[max_rank];
};

struct kernel_arguments {
  const port* const* ports;
  const cell* limits;  // The begin and end of each loop. A loop's last step moves back if it would pass the end.
  cell* uniforms;
};

}  // namespace pleat::detail
