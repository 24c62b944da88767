// The plan: everything that running a pipeline needs, as tables.
#pragma once

#include "../analysis/regions.hpp"
#include "instruction.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A loop that the driver runs or counts. Loops and tracks are numbered within their definition.
struct plan_loop {
  int track;
  int coarser;
  int finer;
  int64 step;
  int min_points;
  bool parallel;
  bool reduces;  // Its tasks write the same elements, so each keeps totals of its own.
  bool by_runs;  // A fused loop that takes what is left of a row at each step.
  int level;     // What happens in it before the loops inside; or none.
};

constexpr bool keeps_totals(table<plan_loop> loops) {
  for (const plan_loop& l : loops)
    if (l.parallel && l.reduces) return true;
  return false;
}

// A track of the nest, with the loop that cuts it first.
struct plan_track {
  int variable;
  int inner;
  int outer;
  int coarsest;
};

inline constexpr int max_loops = 32;

inline constexpr int max_places = 12;

// How the driver finds what some steps of a scatter write, before it takes them.
struct plan_survey {
  slice kernels = {};    // In place of the stage's elements, they update the least and the greatest of each place.
  int places = 0;        // The integers from data that its indices are sums of.
  int footprint = none;  // Its first interval ops are to be given those extremes.
};

// How the driver runs one definition.
struct plan_definition {
  slice tracks;
  slice loops;
  slice driven;               // In `numbers`: the loops outside the kernel, outermost first.
  slice kernels;              // Fastest first. The last takes any box.
  slice captures;             // In `numbers`: the stages from outside that it or its fused producers use.
  slice fused_producers;      // In `numbers`: the stages that are computed inside it.
  slice outputs;              // In `numbers`: itself and those computed alongside it, if there are any.
  unsigned kernel_variables;  // A bit for each that the kernel loops along.
  int cost;                   // Operations per point, fused producers included.
  opcode combine;
  int interleaved_kernels = 0;  // So many more come before `kernels`, for arguments that are interleaved.
  plan_survey survey = {};

  constexpr int first_kernel() const { return kernels.begin - interleaved_kernels; }
};

// At a loop level, the region of a stage is worked out from its readers' boxes.
struct visit {
  stage_id stage;
  slice footprints;  // In `numbers`.
  bool computed;     // Else it is computed further in, and only passes on what it needs.
  slice releases;    // In `numbers`: storage that is dead once it is computed.
};

// What the driver does on entering and leaving one loop level.
struct plan_level {
  slice visits;    // Consumers first.
  slice releases;  // In `numbers`: storage that is dead once the loops inside are done.
};

// An update that writes all of a range of one dimension before anything reads it.
struct overwrite {
  definition_id definition;
  int variable;
  int dimension;
};

// What is expected of a stage's window from one step of its loop to the next. The driver reuses whatever it really can.
enum class slide_verdict : std::uint8_t {
  not_kept,
  slides,
  nothing_moves,
  several_move,
  not_monotonic,
  scatters,
  regroups,
  no_overlap
};

// The strides of an array that loads and stores are compiled for. In f(c, x, y) with three channels, c may be dense
// and x have a stride of 3.
struct array_layout {
  int dense = none;        // The dimension whose stride is 1.
  int channels = 0;        // Its extent, if that is short and constant.
  int interleaved = none;  // The dimension whose stride is that extent.

  // In elements; 0 if only the call knows it.
  constexpr int stride(int d) const { return d == dense ? 1 : d == interleaved ? channels : 0; }
};

// How a stage is stored.
struct plan_stage {
  int storage_order[max_rank];
  bool is_whole;        // It is an input, or computed at root.
  bool kept;            // Its storage outlives one computation, so it can slide.
  unsigned slidable;    // A bit for each dimension that no update moves along.
  unsigned folded;      // A bit for each dimension that is stored as a ring.
  int folds[max_rank];  // The least extent of each ring.
  array_layout layout;  // What holds in every call.
  overwrite skipped;    // What the first definition need not compute.
  slide_verdict verdict;
  stage_id starts_as;     // A destination's own input, if the first definition only copies that; else none.
  bool is_dense = false;  // Its rows are not padded.
  external_call external = {};
  slice external_arrays = {};  // In `numbers`: the stages that it is given.
};

// What one of a kernel's loops assumes of the box.
struct kernel_loop {
  int variable;
  int block;      // Coordinates per step.
  int alignment;  // The loop counts in these, and starts at a multiple.
  bool is_fixed;  // Then there is no loop: the kernel serves exactly the interval `fixed`.
  interval fixed;
  bool is_long_sum;  // Then it is not cut into pieces, each of which would round the total again.
};

// What a kernel assumes of one array.
struct kernel_descriptor {
  stage_id stage;
  int dense;      // The dimension whose stride the kernel takes to be `spacing`; or none.
  int footprint;  // What to copy to or from scratch if that is not so; none if it always is.
  bool gathers;   // With 32-bit offsets.
  bool written;
  interval entries;  // Of a table that is loaded whole; else empty.
  bool joins_rows = false;
  int spacing = 1;              // Or the count of the stage's values, which are then interleaved.
  unsigned reused_along = 0;    // For a panel of a product, a bit for each variable that it stands still along.
  bool is_interleaved = false;  // It must have the kernel's channels, side by side.
  bool is_required = false;     // If the stride is another, the next kernel runs instead.
};

// The kernel assumes that an index stays within two values, either of which may be none.
struct guard {
  span index;
  int lowest;
  int highest;
  bool excludes_highest;
};

// One kernel, and what a box must satisfy for it to run.
struct plan_kernel {
  slice code;
  slice loops;  // Outermost first.
  slice descriptors;
  slice guards;
  int lanes;
  int vector_variable;
  int coordinate_limit;  // Beyond it, indices that were simplified could wrap.
  bool may_overlap;      // Whether computing a point twice is harmless.
  bool masks_tail;       // If not, whether its stores are masked, so that the vector loop's last step may overlap.
  bool joins_rows;       // Whether it may take several rows as one, where these guards of them hold.
  slice row_guards;
  array_layout interleaved = {};  // Of the arguments that it takes to be interleaved images, if there are any.
  int continues_along = none;     // A variable along which it reads its own last point, so another must take the first.
  int required = none;            // A uniform that must be true.
  slice weights = {};             // Its own, if its code is for kernels with other weights too.
};

// Where a uniform comes from: a param, an input's shape, a bounds query, a stage, or the prologue.
struct plan_uniform {
  opcode op;
  element type;
  argument_id argument;  // Of a param or a shape. The outputs follow the arguments.
  stage_id stage;        // Of a shape, a bounds query or a measured value.
  dimension_end end;
};

// An input or a param of the call.
struct plan_argument {
  element type;
  stage_id stage;  // none for a param.
  int name;
  bool is_destination;
  whole_summary whole;
  std::uint64_t outputs_in_place;
};

// Kernel 0 is the prologue, which works out the uniforms. Level 0 is the root.
template <template <class> class Table> struct plan {
  summaries<Table> bounds;
  Table<plan_argument> arguments;
  Table<plan_uniform> uniforms;
  Table<plan_stage> stages;
  Table<plan_definition> definitions;
  Table<plan_track> tracks;
  Table<plan_loop> loops;
  Table<plan_level> levels;
  Table<visit> visits;
  Table<int> numbers;
  Table<plan_kernel> kernels;
  Table<kernel_loop> kernel_loops;
  Table<kernel_descriptor> descriptors;
  Table<guard> guards;
  Table<int64> weights;
  Table<char> labels;            // What order() gives, each followed by a null.
  Table<instruction> code = {};  // Empty in a compiled pipeline's plan, so that it stays out of the object file.

  template <class Function> constexpr auto unpack(Function f) const {
    return bounds.unpack([&](const auto&... first) {
      return f(first..., arguments, uniforms, stages, definitions, tracks, loops, levels, visits, numbers, kernels,
               kernel_loops, descriptors, guards, weights, labels, code);
    });
  }
};

// `preferred`, if the guard's index moves with that; else another variable that it moves with.
constexpr int variable_narrowed_by(const guard& g, int preferred) {
  int found = none;
  for (int i = 0; i < g.index.count; ++i)
    if (g.index.sources[i] < 0 && g.index.coefficients[i] != 0 && found != preferred) found = ~g.index.sources[i];
  return found;
}

// Narrows `along` to where the guard's index stays within its bounds.
constexpr void obey(const bounds_evaluator& state, const guard& g, const region& box, int variable,
                    wide_interval& along) {
  const wide_interval rest = state.numerator_of(g.index, box, variable);
  if (rest.lo > rest.hi) return;
  const extremes* values = state.values;
  wide_interval allowed{INT_MIN + g.index.slack, INT_MAX - g.index.slack};
  if (g.lowest != none) allowed.lo = greater(allowed.lo, static_cast<int64>(values[g.lowest].lo) * g.index.divisor);
  if (g.highest != none)
    allowed.hi = lesser(
        allowed.hi, (static_cast<int64>(values[g.highest].lo) + (g.excludes_highest ? 0 : 1)) * g.index.divisor - 1);
  allowed = {allowed.lo - rest.lo, allowed.hi - rest.hi};

  int64 k = 0;
  for (int i = 0; i < g.index.count; ++i)
    if (g.index.sources[i] == ~variable) k = g.index.coefficients[i];
  if (k < 0) {
    allowed = {-allowed.hi, -allowed.lo};
    k = -k;
  }
  if (k != 1) allowed = {ceil_divide(allowed.lo, k), floor_divide(allowed.hi, k)};
  along = {greater(along.lo, allowed.lo), lesser(along.hi, allowed.hi)};
}

// What a stage's readers need of it, now that their boxes are set.
constexpr region need_at(const plan<table>& tables, const bounds_evaluator& state, const visit& v) {
  region need;
  for (const int number : tables.numbers[v.footprints]) {
    const footprint& f = tables.bounds.footprints[number];
    need.include(state.touched(f, state.boxes[f.definition]));
  }
  need.restrict_to(state.needs[v.stage]);
  const stage_summary& stage = tables.bounds.stages[v.stage];
  for (int d = 0; stage.promised >> d != 0; ++d)
    if (stage.is_promised(d)) need.of[d] = stage.promises[d];
  return need;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
