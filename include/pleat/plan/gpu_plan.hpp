// The plan for a GPU. A kernel is a list of passes, each of which runs one definition over a block's tile of it.
#pragma once

#include "../schedule/tiling.hpp"
#include "plan.hpp"

namespace pleat::detail {

// A kernel's parameters are the addresses of its arrays, then 64-bit words that the host fills in at each call.
// An amount is a constant, or the complement of the word that holds it. If a kernel divides by it, the next word holds
// its reciprocal.
using amount = int;

// A word that holds this raw value.
constexpr int64 bits_of(element type, int64 value) {
  return type == element::f32 ? std::bit_cast<std::uint32_t>(from_raw<float>(value)) : value;
}

// One variable of a pass. In the kernel's own passes its tile starts at
//   phase + copies * (start + cells * the block's position), or along a range start + cells * that position;
// and in a producer's at
//   phase + grain * floor((start + the sum of rates * the block's positions) / divisor).
struct axis_shape {
  int variable = 0;
  bool is_range = false;  // Its steps depend on each other, so a thread loops along it.
  int copies = 1;         // Points in a cell; along a range, the threads that take turns.
  amount cells = 1;       // In a tile; along a range, points.
  int words = 0;          // The first of three: `start`, the interval computed, and the part that whole cells can take.
  int phase = 0;
  bool is_pinned = false;   // Only the cell at `phase` is fast, so that its coordinates are constants.
  bool is_slowest = false;  // The last that cells are counted along.

  int tiles = none;            // The word that counts the kernel's tiles along it; none if it is not cut.
  bool is_sequential = false;  // Each block takes all those tiles, in order.

  int follows[2] = {none, none};
  int rates[2] = {0, 0};
  int divisor = 0;  // 0 if the tile always starts at `phase`.
  int grain = 1;
  amount stride = 0;  // In shared memory, if the pass is the first of its stage.

  friend constexpr bool operator==(const axis_shape&, const axis_shape&) = default;
};

inline constexpr int max_passes = 64;

// The widest version of a pass works out offsets in 32 bits, so needs every element to be this near its array's origin.
inline constexpr int max_short_step = 1 << 20;
inline constexpr int max_short_offset = INT_MAX - max_short_step;

// A pass's word of flags.
enum pass_flag : std::uint8_t { is_live = 1, can_be_wide = 2, is_finishing = 4, has_border = 8 };

// What the code of one pass is generated from.
struct pass_shape {
  slice axes = {};    // Those that are not ranges come first, from the one that neighbouring threads run along.
  slice fast = {};    // Code for a whole cell of the interior, with unit strides.
  slice plain = {};   // For any one point. A scan's gives the term of one step.
  slice finish = {};  // Puts the total of a tree or a scan into its element.
  int flags = 0;      // A word. Their next three hold the chunks, the blocks in each, and where a tree's warps meet.
  int threads = 1;
  int sharers = 1;  // Neighbouring threads that have the same cell, and take turns along its ranges.
  int copies = 1;
  int free_axes = 0;
  int tile = none;      // The word that says where its stage is in shared memory, if it is that stage's first.
  int partials = none;  // The array in which the blocks of a tree or a scan leave their totals.
  bool waits = false;   // For every thread to finish the passes before.
  bool may_idle = false;
  bool has_interior = false;
  bool has_thread_per_cell = false;
  bool has_wide_loads = false;  // Of global memory, so that it needs a version without.
  sharing shares = sharing::never;
  opcode combine = opcode::assign;
  element type = element::i32;

  friend constexpr bool operator==(const pass_shape&, const pass_shape&) = default;
};

// base + rate * (copy / every % count) + offset. The base is the first copy's, unless each has its own.
struct access_index {
  slot base;           // Or none.
  slot past_cell;      // If there is one, it is the whole index for the copies that would reach out of their cell.
  slot loaded_before;  // If there is one, the copy before along this index has loaded the value there.
  bool is_own;
  int every;
  int count;
  int rate;
  int64 offset;
  amount stride;
  int dense_stride;  // What fast code takes the stride to be, unless this is 0.

  friend constexpr bool operator==(const access_index&, const access_index&) = default;
};

// What a load, store or scatter touches; their payload is its number.
struct memory_access {
  int array;      // Or, in shared memory, the complement of the pass that places the tile.
  slice indices;  // Innermost first.
  int width;      // If more than 1, it moves aligned pieces of this many numbers,
  int first;      // which lie between these offsets from the innermost base.
  int last;

  friend constexpr bool operator==(const memory_access&, const memory_access&) = default;
};

// Other instructions run for one point of a cell after another.
constexpr bool takes_whole_cell(const instruction& i) {
  return i.op == opcode::loop || i.op == opcode::store || i.op == opcode::across_lanes;
}

// What a pass does for its kernel.
enum class pass_role : std::uint8_t {
  producer,
  own,
  // A scatter into a small target may instead go to a copy in shared memory.
  clears_copy,
  scatters_to_copy,
  flushes_copy,
};

// What only the host needs to know of a pass.
struct pass_notes {
  definition_id definition;
  pass_role role;
  slice guards;
  slice assumptions;
};

// Fast code takes the descriptor's rows to be dense, and wide loads take them to be aligned.
struct assumption {
  int descriptor;
  int width;

  friend constexpr bool operator==(assumption, assumption) = default;
};

// How a kernel finds a stage's elements, in global or shared memory.
struct gpu_descriptor {
  stage_id stage;
  int array;  // As in an access.
  amount strides[max_rank];
  int64 elements;  // Of a tile whose size is constant; else 0.
  int alignment;   // Of a tile's rows, in elements.
  int pitch = 1;   // Numbers from one point of a dense row to the next.
};

// Adds a multiple of an interval op's value to a word; or, with no op, a constant.
struct word_term {
  int word;
  int interval_op;
  int64 factor;
};

// A word that holds a uniform.
struct uniform_word {
  int word;
  int uniform;
};

// The tables that a kernel's code is made from. Slices in them count from their own start.
template <template <class> class Table> struct kernel_source {
  Table<pass_shape> passes;  // The last is the one whose tiles the blocks are.
  Table<axis_shape> axes;
  Table<instruction> code;
  Table<memory_access> accesses;
  Table<access_index> indices;
};

// Where a kernel's blocks keep their tiles, if not in shared memory.
struct tile_memory {
  int array = none;
  int bytes = none;  // The word that says how many each block has.

  friend constexpr bool operator==(tile_memory, tile_memory) = default;
};

// Arrays past the 63rd share a bit.
constexpr std::uint64_t bit_for_array(int array) { return std::uint64_t{1} << lesser(array, 63); }

// One launch's code and parameters, as parts of the plan's tables.
struct gpu_kernel {
  int original;  // The first kernel with the same source.
  int arrays;
  std::uint64_t aliased;  // A bit for an output, and for each input that may be that output's very memory.
  int words;
  int threads;
  amount steps;  // Tiles that each block takes in order.
  tile_memory tiles;
  int cell_budget;  // For the axes whose cells the call chooses.
  slice passes, axes, code, accesses, indices;
  slice notes, descriptors, terms, uniforms;
};

// Everything that running a pipeline on a GPU needs.
template <template <class> class Table> struct gpu_plan {
  plan<Table> common;  // Its only kernel is the prologue.
  Table<gpu_kernel> kernels;
  kernel_source<Table> sources;
  Table<pass_notes> notes;
  Table<assumption> assumptions;
  Table<gpu_descriptor> descriptors;
  Table<word_term> terms;
  Table<uniform_word> uniforms;

  template <class Function> constexpr auto unpack(Function f) const {
    return common.unpack([&](const auto&... first) {
      return f(first..., kernels, sources.passes, sources.axes, sources.code, sources.accesses, sources.indices, notes,
               assumptions, descriptors, terms, uniforms);
    });
  }
};

constexpr kernel_source<table> source_of(const gpu_plan<table>& plan, const gpu_kernel& k) {
  const kernel_source<table>& all = plan.sources;
  return {all.passes[k.passes], all.axes[k.axes], all.code[k.code], all.accesses[k.accesses], all.indices[k.indices]};
}

constexpr const pass_shape& own_pass(const gpu_plan<table>& plan, const gpu_kernel& k) {
  return plan.sources.passes[k.passes.end - 1];
}

// A kernel's own definition is its last pass.
constexpr definition_id own_definition(const gpu_plan<table>& plan, const gpu_kernel& k) {
  return plan.notes[k.notes.end - 1].definition;
}

// For each stage, the last kernel that touches it; INT_MAX for an output.
constexpr list<int> last_uses_in(const gpu_plan<table>& plan) {
  list<int> kernels(plan.common.bounds.stages.size(), none);
  for (int number = 0; number < plan.kernels.size(); ++number)
    for (const gpu_descriptor& descriptor : plan.descriptors[plan.kernels[number].descriptors])
      kernels[descriptor.stage] = number;
  // An iteration's kernels run again after its last, so nothing that they use is free before that.
  const summaries<table>& bounds = plan.common.bounds;
  list<stage_id> makers;
  for (const gpu_kernel& k : plan.kernels) makers.push(bounds.definitions[own_definition(plan, k)].stage);
  for (int number = 0; number < makers.size() && bounds.iterations.size() > 0; ++number) {
    const stage_id last = bounds.end_of_rounds(makers[number]);
    for (int later = number; later < makers.size(); ++later)
      for (const gpu_descriptor& descriptor : plan.descriptors[plan.kernels[number].descriptors])
        if (makers[later] == last && last != makers[number])
          kernels[descriptor.stage] = greater(kernels[descriptor.stage], later);
  }
  for (const iteration_summary& each : bounds.iterations)  // Its result may end up in either's memory.
    if (kernels[each.state] != none)
      kernels[each.state] = kernels[each.next] = greater(kernels[each.state], kernels[each.next]);
  for (const stage_id stage : plan.common.bounds.outputs) kernels[stage] = INT_MAX;
  return kernels;
}

}  // namespace pleat::detail
