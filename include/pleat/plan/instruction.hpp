// A kernel's code, for any target: a flat list in which each loop is followed by its body.
#pragma once

#include "../analysis/periods.hpp"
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

inline constexpr int max_operands = 2 + max_phases;

// Addresses are 64-bit integers. Operands are converted to the type that the instruction computes in.
//   kind          operands                    payload           extra
//   elementwise   its own                                       the type that it computes in
//   cast          the value                   see cast_fits
//   bit_cast      the value
//   constant                                  the value
//   uniform                                   which uniform
//   weight                                    which of the kernel's weights
//   assign        the value                   which uniform
//   origin                                    which descriptor
//   stride, mask                              which descriptor        which dimension
//   limit                                     twice a loop's number, plus 1 for its end
//   loop          begin and end, of a range   its body's length which of the kernel's loops; none for a range
//   counter       a loop, made 32-bit         its alignment
//   load          address                     bytes to add      elements from one lane to the next
//   load_inside   address, positions, extent  bytes to add      (0 where a position is not less than the extent)
//   load_woven    address                     bytes to add      how many values; it fills a slot for each
//   gather_pixels address, each tap's offsets which descriptor  see pixel_format; it fills a slot for each tap
//   gather        address, element offsets    bytes to add      see run_of and is_padded
//   lookup        address, indices            bytes to add      how many entries the table has
//   prefetch      address                     bytes to add      bytes per lane
//   store         address, values to interleave    bytes to add      0 for one lane, 1 for all; or as_numbers
//   scatter       address, offsets, values    bytes to add      the opcode that combines, or assign
//                 (each lane's values go to neighbouring elements)
//   products      a, b; or a, b, c, d                           (a * b + c * d, of values that fit 16 bits)
//   high_product  a, b                                          0 for (a * b) >> 16; 1 for (a * b + 2^14) >> 15
//   differences   bytes a, b                                    (any lanes that add up to the total of |a - b|)
//   running_total the terms                                     (each lane adds those before it to its own)
//   accumulator   its first value
//   accumulate    the next value of `out`
//   across_lanes  the lanes                                     the opcode that combines
//
// A GPU's code is for one point, and a slot varies only to say that each point keeps it. Indices are in a table:
//   uniform                                   which word
//   coordinate                                which variable    its copies in a cell; the step is those between two
//                                             or none, for the point's place in its cell
//   loop          as above                    its body's length which variable, or none; the step is how far to unroll
//   load                                      which access
//   store         the value                   which access      (the step counts the stores that are one, from it on)
//   scatter       the value                   which access      the opcode that combines; a step skips neutral values
//   assign        a thread's total
//   across_lanes  as above, for the points of a cell
//   across_threads
struct instruction {
  opcode op;
  slot out;
  int count;
  slot in[max_operands];
  int64 payload;
  int extra;
  int step;  // Of a loop, or step_of_lanes. Of a load, a hint that its value is used again. Of a store, see below.

  friend constexpr bool operator==(const instruction&, const instruction&) = default;
};

// Marks the vector loop. Code does not say how many lanes there are, so kernels of several widths can share it.
inline constexpr int step_of_lanes = 0;

// The steps that a CPU's store can have. The vector loop's last step moves back to end with the row, and a masked store
// then leaves alone the lanes that the step before it wrote.
inline constexpr int store_may_stream = 1;
inline constexpr int store_is_masked = 2;

// The payloads that a cast can have, besides 0: the value is known to fit; it is signed, and is clamped so that it
// does.
inline constexpr int64 cast_fits = 1;
inline constexpr int64 cast_saturates = 2;

// Where a kernel treats each value of a pixel alike, it need not sort them: the first slot takes the first numbers in
// memory, whichever values they are, and so on. This is the step of such a load_woven, and the extra of such a store.
inline constexpr int as_numbers = 2;

// Times the bytes of a kernel's narrowest values, the step of an instruction that may keep lanes within their blocks.
inline constexpr int in_blocks = 4;

// Of gather_pixels.
struct pixel_format {
  int element_bytes;
  int pixel_bytes;
  bool is_resampling;  // The offsets are the same in every row, and so are likely to rise slowly along it.

  constexpr int packed() const { return element_bytes + 8 * pixel_bytes + (is_resampling ? 64 : 0); }
  static constexpr pixel_format unpacked(int bits) { return {bits % 8, bits / 8 % 8, bits >= 64}; }
};

// The body of a range's loop may give its counter this value, to end it.
inline constexpr int64 past_any_end = int64{1} << 40;

// A loop whose counter is a bool runs at most once, and seldom.
constexpr bool is_branch(const instruction& i) { return i.op == opcode::loop && type_in(i.out) == element::boolean; }

// A gather of neighbours loads a run from each offset, and fills that many slots.
constexpr int run_of(int gather_extra) { return gather_extra / 2; }
constexpr bool is_padded(int gather_extra) { return gather_extra % 2 != 0; }
constexpr int slots_filled_by(const instruction& i) {
  if (i.op == opcode::gather) return run_of(i.extra);
  return i.op == opcode::load_woven ? i.extra : i.op == opcode::gather_pixels ? i.count - 1 : 1;
}

struct slots_by_kind {
  int of[slot_kinds];
};

// Raises each count to what `code` needs.
constexpr void count_slots(table<instruction> code, slots_by_kind& counts) {
  for (const instruction& i : code) {
    const int needed = number_of(i.out) + slots_filled_by(i);
    if (needed > counts.of[i.out % slot_kinds]) counts.of[i.out % slot_kinds] = needed;
  }
}

// An array as kernels see it: an element is at origin + size * sum of (coordinate & mask) * stride.
struct buffer_descriptor {
  std::uintptr_t origin;
  int64 strides[max_rank];
  int masks[max_rank];
  int64 reach;  // In bytes, from the origin to the end of what may be read.
};

// What the launcher gives a kernel for one box.
struct kernel_arguments {
  const buffer_descriptor* const* descriptors;
  const int64* limits;  // The begin and end of each loop. A loop's last step moves back if it would pass the end.
  int64* uniforms;
  const int64* weights = nullptr;
  int lead = 0;  // If not 0, the vector loop's first step is only this long, so that the later ones are aligned.
  bool streams = false;  // Whether what it writes is too large to stay in the cache, so had better pass it by.
};

}  // namespace pleat::detail
