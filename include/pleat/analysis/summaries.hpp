// What each definition reads, as tables that need the graph no longer.
#pragma once

#include "../core/box.hpp"
#include "dependences.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// Works out the extremes of one value, and keeps them at its own index. `op` is elementwise, or:
//   cast      from `operand_type` to `type`
//   constant  `known`
//   uniform   the call's uniform number in[0]
//   read      value in[1] of the input in[0]: `known`, unless a run of time steps has surveyed it
//   variable  the definition's variable number in[0]
//   reduce    a range, from the value in[0] up to the value in[1]
struct interval_op {
  opcode op;
  element type;
  element operand_type;
  bool per_call;  // Else it depends on where a definition is being computed.
  int count;
  int in[3];
  extremes known;  // What it can be in any call.
  bounds_function bounds;
};

// The indices that reads take in one dimension: an index_form, for any offset from `low` to `high`.
struct span {
  int dimension;
  int count;
  int sources[max_terms];  // An interval op, or the complement of one of the definition's variables.
  int coefficients[max_terms];
  int64 low;
  int64 high;
  int64 divisor;
  int64 slack;
  opcode edge;  // Unless `begin` is none.
  int begin;
  int end;
};

// The part of one stage that one definition touches.
struct footprint {
  definition_id definition;
  stage_id stage;
  slice interval_ops;
  slice spans;
  unsigned whole;  // A bit for each dimension with too many spans to keep: all that the call needs is assumed.
  bool is_cut_short = false;  // An index went through so many stages that the last were bounded over the whole grid.
  int steps = none;  // An interval op, of the one loop that has all the reads. If that is 0, nothing is touched.
};

// An axis runs over a dimension of the region asked for; a range, between two values.
struct variable_summary {
  int dimension;
  int begin;
  int end;
};

// Where a definition's variables and footprints are.
struct definition_summary {
  stage_id stage;
  slice variables;
  slice footprints;
  int own_footprint;  // What an update writes and reads of its own stage; none for a first definition.
};

// A whole_type. Its name is where that starts in `names`, or none.
struct whole_summary {
  int name = none;
  int piece = 0;
  int pieces = 1;
};

// What a call must know of a stage.
struct stage_summary {
  stage_kind kind;
  element type;
  int rank;
  int name;  // Where it starts in `names`.
  slice definitions;
  unsigned promised;  // A bit for each dimension with a bound. A helper is computed over all of that, however little is
                      // read.
  interval promises[max_rank];
  bool may_be_unbounded;  // An edge that is never stored.
  int value_count;
  bool is_live;  // Whether an output needs it.
  stage_id owner;
  element stored_type;  // Narrower for some integers, and wider for some long sums. Such an output is made in scratch.
  whole_summary whole;
  std::uint64_t float_values;  // A bit for each value that is a float.
  iteration_role role = iteration_role::nothing;
  int iteration = none;  // The innermost that computes it in every round.

  // Several values lie along one more dimension, the last. It is outermost in scratch, and innermost in an argument.
  constexpr int stored_rank() const { return value_count > 1 ? rank + 1 : rank; }
  constexpr int bytes_per_point() const { return value_count * size_of(stored_type); }
  constexpr bool is_stored_wide() const { return stored_type != type && is_float(stored_type); }
  constexpr bool is_kept_between_rounds() const { return role >= iteration_role::total; }
  constexpr bool is_promised(int dimension) const { return dimension != none && (promised >> dimension & 1) != 0; }
};

struct iteration_summary {
  int count;  // An interval op.
  stage_id state;
  stage_id next;
};

struct requirement_summary {
  int interval_op;  // Which must give true.
  int message;      // Where it starts in `names`.
};

// All that evaluating bounds needs. `Table` is a list while they are built, and a table once they are constants.
template <template <class> class Table> struct summaries {
  Table<stage_id> order;  // Producers first.
  Table<stage_id> outputs;
  Table<slice> queries;
  Table<stage_id> queried;  // What each bounds query needs, in order, itself last.
  Table<stage_summary> stages;
  Table<definition_id> stage_definitions;
  Table<definition_summary> definitions;
  Table<variable_summary> variables;
  Table<footprint> footprints;
  Table<span> spans;
  Table<interval_op> interval_ops;
  Table<requirement_summary> requirements;
  Table<int> specializations;  // The interval op of each one's condition.
  Table<iteration_summary> iterations;
  Table<char> names;

  constexpr int element_size(int stage) const { return size_of(stages[stage].stored_type); }

  // The iteration that this one is inside, or none.
  constexpr int around(int iteration) const { return stages[iterations[iteration].state].iteration; }

  constexpr bool is_within(int stage, int iteration) const {
    int own = stages[stage].iteration;
    while (own != none && own != iteration) own = around(own);
    return own == iteration;
  }

  // The stage with which the last iteration that computes or swaps this one ends; or itself, if none does.
  constexpr stage_id end_of_rounds(stage_id stage) const {
    for (const iteration_summary& each : iterations)
      if (each.state == stage) stage = each.next;
    for (int own = stages[stage].iteration; own != none; own = around(own)) stage = iterations[own].next;
    return stage;
  }

  // Every table, in order, as the arguments of `f`.
  template <class Function> constexpr auto unpack(Function f) const {
    return f(order, outputs, queries, queried, stages, stage_definitions, definitions, variables, footprints, spans,
             interval_ops, requirements, specializations, iterations, names);
  }
};

// Tables made from their parts, which come in the order that `unpack` gives them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
template <class Tables> constexpr Tables tables_from(const auto&... parts) { return {parts...}; }
#pragma GCC diagnostic pop

// The same tables, borrowed.
template <template <template <class> class> class Tables> constexpr Tables<table> borrowed(const Tables<list>& owned) {
  return owned.unpack(
      [](const auto&... each) { return tables_from<Tables<table>>(table(each.begin(), each.size())...); });
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../core/end.hpp"
