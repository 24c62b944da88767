// Evaluates summaries: from the region asked of a stage to the regions that it needs. The same code serves constant
// expressions, each call and each tile.
#pragma once

#include <climits>

#include "value_bounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// What an index that is unbounded, or that may wrap, can be.
constexpr interval everywhere{INT_MIN, INT_MAX};

// A box over a stage's dimensions, or over a definition's variables.
struct region {
  int rank = 0;
  bool empty = true;  // Intervals could not say so at rank 0.
  interval of[max_variables] = {};

  // Stops counting at 2^30.
  constexpr int64 points() const {
    int64 count = empty ? 0 : 1;
    for (int d = 0; d < rank; ++d) count = lesser(count * of[d].extent(), int64{1} << 30);
    return count;
  }

  constexpr void set(int d, int64 begin, int64 end) {
    of[d] = {static_cast<int>(begin), static_cast<int>(end)};
    empty = empty || end <= begin;
  }

  constexpr void include(const region& other) {
    if (empty)
      *this = other;
    else if (!other.empty)
      for (int d = 0; d < rank; ++d)
        of[d] = {lesser(of[d].begin, other.of[d].begin), greater(of[d].end, other.of[d].end)};
  }

  constexpr void restrict_to(const region& other) {
    empty = empty || other.empty;
    for (int d = 0; d < rank && !empty; ++d)
      set(d, greater(of[d].begin, other.of[d].begin), lesser(of[d].end, other.of[d].end));
  }

  friend constexpr bool operator==(const region& a, const region& b) {
    for (int d = 0; d < a.rank && !a.empty; ++d)
      if (a.of[d] != b.of[d]) return false;
    return a.empty == b.empty;
  }
};

template <int N> constexpr region region_of(const box<N>& b) {
  region result{N, b.empty()};
  for (int d = 0; d < N; ++d) result.of[d] = b[d];
  return result;
}

// The elements in memory that hold some points of a stage.
constexpr region elements_of(const stage_summary& stage, region points) {
  if (stage.value_count == 1) return points;
  points.rank = stage.stored_rank();
  points.of[stage.rank] = {0, stage.value_count};
  return points;
}

constexpr bool covers(interval outer, interval inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }

// Closed, and wide enough to show that a coordinate would wrap.
struct wide_interval {
  int64 lo;
  int64 hi;
};

constexpr extremes bounds_of_edge(opcode edge, const extremes* operands) {
  if (is_clamping_edge(edge)) return clamps_to_region::bounds(element::i32, operands);
  if (edge == opcode::edge_reflect) return operation<opcode::edge_reflect>::bounds(element::i32, operands);
  if (edge == opcode::edge_symmetric) return operation<opcode::edge_symmetric>::bounds(element::i32, operands);
  return repeats_region::bounds(element::i32, operands);
}

// The summaries, and the memory that evaluating them fills.
struct bounds_evaluator {
  const summaries<table>* tables;
  extremes* values;  // One for each op.
  region* boxes;     // For each definition, where its variables run.
  region* needs;     // For each stage, what the whole call reads of it.
  // For a part of a call, what each op that reads an input can give. Updates are then trimmed to what is wanted, and a
  // stage with a bound is computed over all of that.
  const extremes* surveyed = nullptr;
  const bool* is_supplied = nullptr;  // For each stage, whether the part reads it as it would an input.
  int most_rounds = INT_MAX;          // Of an iteration, that bounds follow. Estimates can make do with a few.

  constexpr table<definition_id> definitions_of(int stage) const {
    return tables->stage_definitions[tables->stages[stage].definitions];
  }

  // What must be stored of a stage: updates may touch more than is read.
  constexpr const region& stored(int stage) const { return boxes[definitions_of(stage)[0]]; }

  constexpr void evaluate_op(int index) const {
    const interval_op& entry = tables->interval_ops[index];
    extremes operands[3] = {};
    for (int i = 0; i < entry.count; ++i) operands[i] = values[entry.in[i]];
    values[index] = entry.op == opcode::constant ? entry.known : bounds_of(entry, operands);
  }

  // `uniform(number, type)` gives the extremes of a uniform.
  template <class Function> constexpr void start_call(Function uniform) const {
    for (int i = 0; i < tables->interval_ops.size(); ++i) {
      const interval_op& entry = tables->interval_ops[i];
      if (entry.op == opcode::uniform)
        values[i] = uniform(entry.in[0], entry.type);
      else if (entry.op == opcode::read)
        values[i] = surveyed != nullptr ? surveyed[i] : entry.known;
      else if (entry.per_call)
        evaluate_op(i);
    }
  }

  // Leaves out the terms in the variable `without`.
  constexpr wide_interval numerator_of(const span& s, const region& box, int without = none) const {
    wide_interval sum{s.low, s.high};
    for (int i = 0; i < s.count; ++i) {
      const int source = s.sources[i];
      if (source < 0 && ~source == without) continue;
      wide_interval term{};
      if (source < 0)
        term = {box.of[~source].begin, box.of[~source].end - 1};
      else if (const extremes& e = values[source]; e.lo > e.hi)
        return {0, -1};
      else if (e.finite())
        term = {static_cast<int64>(e.lo), static_cast<int64>(e.hi)};
      else
        return {int64{2} * INT_MIN, int64{2} * INT_MAX};
      const int64 k = s.coefficients[i];
      sum = {sum.lo + k * (k > 0 ? term.lo : term.hi), sum.hi + k * (k > 0 ? term.hi : term.lo)};
    }
    return sum;
  }

  constexpr interval indices_of(const span& s, const region& box) const {
    wide_interval at = numerator_of(s, box);
    if (at.lo > at.hi) return {};
    if (at.lo - s.slack < INT_MIN || at.hi + s.slack >= INT_MAX)
      at = {INT_MIN, INT_MAX - 1};
    else if (s.divisor != 1)
      at = {floor_divide(at.lo, s.divisor), floor_divide(at.hi, s.divisor)};
    if (s.begin == none) return {static_cast<int>(at.lo), static_cast<int>(at.hi + 1)};

    const extremes in[] = {{static_cast<double>(at.lo), static_cast<double>(at.hi)}, values[s.begin], values[s.end]};
    if (s.edge == opcode::edge_constant && in[2].hi <= in[1].lo) return {};
    const extremes inside = bounds_of_edge(s.edge, in);
    if (!inside.finite() || inside.hi >= INT_MAX) return everywhere;
    return {static_cast<int>(inside.lo), static_cast<int>(inside.hi) + 1};
  }

  // What a footprint touches while its definition's variables run over `box`.
  constexpr region touched(const footprint& f, const region& box) const {
    if (box.empty || (f.steps != none && values[f.steps].hi < 1)) return {};
    for (int i = f.interval_ops.begin; i < f.interval_ops.end; ++i) {
      const interval_op& entry = tables->interval_ops[i];
      if (entry.op == opcode::variable)
        values[i] = {1.0 * box.of[entry.in[0]].begin, box.of[entry.in[0]].end - 1.0};
      else if (!entry.per_call)
        evaluate_op(i);
    }
    region result{tables->stages[f.stage].rank, false};
    for (const span& s : tables->spans[f.spans]) {
      const interval more = indices_of(s, box);
      interval& so_far = result.of[s.dimension];
      if (so_far.empty())
        so_far = more;
      else if (!more.empty())
        so_far = {lesser(so_far.begin, more.begin), greater(so_far.end, more.end)};
    }
    for (int d = 0; d < result.rank; ++d) {
      if ((f.whole >> d & 1) != 0) result.of[d] = needs[f.stage].of[d];
      result.empty = result.empty || result.of[d].empty();
    }
    return result;
  }

  // Drops the steps of an update that touch nothing that is wanted. `own` is its footprint in its own stage.
  constexpr void trim(const footprint& own, const region& wanted, region& box) const {
    const table<span> spans = tables->spans[own.spans];
    for (const span& s : spans) {
      int in_dimension = 0;
      for (const span& other : spans) in_dimension += other.dimension == s.dimension ? 1 : 0;
      const bool is_one_variable = s.count == 1 && s.sources[0] < 0 && s.coefficients[0] == 1 && s.divisor == 1;
      if (in_dimension > 1 || !is_one_variable || s.low != s.high || s.begin != none) continue;
      const int v = ~s.sources[0];
      const interval along = wanted.of[s.dimension];
      const int64 begin = greater<int64>(box.of[v].begin, along.begin - s.low);
      const int64 end = lesser<int64>(box.of[v].end, along.end - s.low);
      if (begin < end) box.set(v, begin, end);
    }
    region met = touched(own, box);
    met.restrict_to(wanted);
    box.empty = box.empty || met.empty;
  }

  // Sets the boxes of a stage's definitions, last first: each must make what the next touches.
  constexpr void ask(int stage, region wanted) const {
    const table<definition_id> definitions = definitions_of(stage);
    for (int ordinal = definitions.size() - 1; ordinal > 0; --ordinal) {
      const definition_summary& d = tables->definitions[definitions[ordinal]];
      region& box = boxes[definitions[ordinal]] = {d.variables.size(), wanted.empty};
      for (int v = 0; v < box.rank && !box.empty; ++v) {
        const variable_summary& variable = tables->variables[d.variables.begin + v];
        if (variable.dimension != none)
          box.of[v] = wanted.of[variable.dimension];
        else
          box.set(v, static_cast<int64>(greater(values[variable.begin].lo, 1.0 * INT_MIN)),
                  static_cast<int64>(lesser(values[variable.end].hi, 1.0 * INT_MAX)));
      }
      if (surveyed != nullptr) trim(tables->footprints[d.own_footprint], wanted, box);
      wanted.include(touched(tables->footprints[d.own_footprint], box));
    }
    if (definitions.size() > 0) boxes[definitions[0]] = wanted;
  }

  constexpr void forget_needs() const {
    for (int stage = 0; stage < tables->stages.size(); ++stage) {
      needs[stage].empty = true;
      needs[stage].rank = 0;
    }
  }

  // Fills in the needs and boxes of one bounds query. Returns the stages that it reaches.
  constexpr table<stage_id> run_query(int number) const {
    const table<stage_id> order = tables->queried[tables->queries[number]];
    forget_needs();
    needs[order[order.size() - 1]].empty = false;
    propagate(order);
    return order;
  }

  // Once its bounds query has run.
  constexpr int found_at(int stage, dimension_end end) const {
    const region& all = definitions_of(stage).size() == 0 ? needs[stage] : stored(stage);
    return all.empty ? 0 : end.is_end ? all.of[end.dimension].end : all.of[end.dimension].begin;
  }

  // Given the needs of the roots of `order`, and the rest empty, fills in every need and box; or those of one round
  // of an iteration.
  constexpr void propagate(table<stage_id> order, int iteration = none) const {
    for (int i = order.size() - 1; i >= 0; --i) {
      const int stage = order[i];
      const stage_summary& s = tables->stages[stage];
      if (iteration != none && !tables->is_within(stage, iteration)) continue;
      if (s.role == iteration_role::next && s.iteration != iteration)
        grow_for_rounds(order[slice{0, i + 1}], s.iteration);
      if ((s.kind == stage_kind::helper || surveyed != nullptr) && !needs[stage].empty)
        for (int d = 0; s.promised >> d != 0; ++d)
          if (s.is_promised(d) && covers(s.promises[d], needs[stage].of[d])) needs[stage].of[d] = s.promises[d];
      ask(stage, is_supplied != nullptr && is_supplied[stage] ? region{} : needs[stage]);
      for (const definition_id d : definitions_of(stage))
        for (const footprint& f : tables->footprints[tables->definitions[d].footprints])
          needs[f.stage].include(touched(f, boxes[d]));
    }
  }

  // Every round computes all that any round needs. So an early one may read rubbish, but none that counts.
  constexpr void grow_for_rounds(table<stage_id> order, int iteration) const {
    constexpr int most_growing_rounds = 1 << 20;
    const iteration_summary& about = tables->iterations[iteration];
    const extremes count = values[about.count];
    region& next = needs[about.next];
    if (count.lo <= 0) needs[about.state].include(next);
    // An estimate for any count then differs from that for one count, unless the region stops growing.
    const double rounds = lesser(count.hi, most_rounds + (count.is_point() ? 0.0 : 1.0));
    for (int round = 1; round < rounds; ++round) {
      propagate(order, iteration);
      const region before = next;
      next.include(needs[about.state]);
      if (next == before) return;
      for (int d = 0; d < next.rank && round == most_growing_rounds; ++d) next.of[d] = everywhere;
    }
  }

  // What the storage of a stage has room for. The two that an iteration swaps have one shape.
  constexpr region window_of(int stage) const {
    for (const iteration_summary& each : tables->iterations) {
      if (stage != each.state && stage != each.next) continue;
      region both = stored(each.state);
      both.include(stored(each.next));
      return both;
    }
    return stored(stage);
  }
};

// An evaluator with memory of its own, for passes.
class owned_bounds_evaluator : public bounds_evaluator {
 public:
  constexpr explicit owned_bounds_evaluator(const summaries<table>& borrowed)
      : bounds_evaluator{&borrowed, nullptr, nullptr, nullptr},
        values_(borrowed.interval_ops.size(), {}),
        boxes_(borrowed.definitions.size(), {}),
        needs_(borrowed.stages.size(), {}) {
    values = values_.begin();
    boxes = boxes_.begin();
    needs = needs_.begin();
  }
  owned_bounds_evaluator(const owned_bounds_evaluator&) = delete;
  constexpr ~owned_bounds_evaluator() = default;

 private:
  list<extremes> values_;
  list<region> boxes_;
  list<region> needs_;
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../core/end.hpp"
