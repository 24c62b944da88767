// Evaluates summaries for sample calls, to learn at compile time what does not depend on the call.
#pragma once

#include "regions.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// The sample calls differ in every number, and in where their middles are. Sizes are multiples of the likely tile
// sizes, and inputs reach far past the outputs.
struct sample_call {
  interval output;
  int input_reach;
  int integer;
  double real;
  const region* shapes = nullptr;  // By stage. If there are any, the inputs and outputs have these instead.
  bool is_any_call = false;
};
inline constexpr sample_call sample_calls[] = {{{0, 3840}, 100000, 3, 0.75}, {{-3840, 11520}, 200000, 7, 1.5}};

// Its params and shapes may have any value. A null pointer could not stand for it: under -fsanitize=undefined, g++
// cannot compare a constant's address with null.
inline constexpr sample_call any_call{{}, 0, 0, 0, nullptr, true};

constexpr int end_of_argument(const program& p, const sample_call& call, stage_id stage, dimension_end end) {
  if (call.shapes != nullptr) return end.is_end ? call.shapes[argument_for_shape(p, stage)].of[end.dimension].end : 0;
  if (p.stages[stage].kind != stage_kind::input && !call.output.empty())
    return end.is_end ? call.output.end : call.output.begin;
  return end.is_end ? call.input_reach : -call.input_reach;
}

// Bounds alone would leave a condition on whole numbers open, even where those are known.
constexpr extremes bounds_in_sample(const node_table& nodes, const node& n, const extremes* operands) {
  const bool is_known = n.type == element::boolean && n.count == 2 && size_of(operand_type(nodes, n)) <= 4 &&
                        !is_float(operand_type(nodes, n)) && operands[0].is_point() && operands[1].is_point();
  if (!is_known || !is_elementwise(n.op)) return bounds_of(interval_op_for(nodes, n), operands);
  const int64 values[] = {static_cast<int64>(operands[0].lo), static_cast<int64>(operands[1].lo), 0};
  return exactly(n.type, entry_of(n.op).on_integers(values));
}

constexpr extremes uniform_in(const program& p, node_id root, const sample_call* call, const node_map<int>& queried,
                              traversal& walk) {
  const list<node_id> order = walk(p.nodes, root);
  list<extremes> values;
  const auto sample = [&](element type) {
    const double value = is_float(type) ? call->real : type == element::boolean ? 1 : call->integer;
    return extremes{value, value};
  };
  for (const node_id id : order) {
    const node& n = p.nodes[id];
    extremes operands[3] = {};
    for (int i = 0; i < n.count; ++i) operands[i] = values[order.find(n.in[i])];
    if (n.op == opcode::constant)
      values.push(exactly(n.type, n.value()));
    else if (n.count > 0)
      values.push(bounds_in_sample(p.nodes, n, operands));
    else if (call->is_any_call)
      values.push(any_value(n.type));
    else if (n.op == opcode::queried)
      values.push(exactly(n.type, queried[id]));
    else if (n.op == opcode::param || n.op == opcode::measured)
      values.push(sample(n.type));
    else
      values.push(exactly(n.type, end_of_argument(p, *call, n.stage(), n.which_end())));
  }
  // In a real call it has one value, even if constant evaluation cannot say which.
  return call->is_any_call || values.back().is_point() ? values.back() : sample(p.nodes[root].type);
}

// Returns what its bounds queries found.
constexpr node_map<int> evaluate_sample_call(const program& p, const uniform_list& uniforms, const sample_call* call,
                                             interval output, bounds_evaluator state) {
  state.most_rounds = 3;
  traversal walk;
  node_map<int> queried;
  for (int query = 0;; ++query) {
    state.start_call([&](int number, element) { return uniform_in(p, uniforms[number], call, queried, walk); });
    if (query == state.tables->queries.size()) break;
    state.run_query(query);
    for (const node_id id : p.queried_ends)
      if (const dimension_end end = p.nodes[id].which_end(); end.query == query)
        queried.set(id, state.found_at(p.nodes[id].stage(), end));
  }
  if (!p.queries.empty()) state.forget_needs();
  for (const stage_id stage : state.tables->outputs) {
    const stage_summary& s = state.tables->stages[stage];
    state.needs[stage] = {s.rank, false};
    for (int d = 0; d < s.rank; ++d) {
      if (call->shapes != nullptr) output = call->shapes[stage].of[d];
      state.needs[stage].of[d] = s.is_promised(d) ? s.promises[d] : output;
    }
  }
  state.propagate(state.tables->order);
  return queried;
}

constexpr bool is_unbounded(const region& r) {
  for (int d = 0; d < r.rank && !r.empty; ++d)
    if (r.of[d] == everywhere) return true;
  return false;
}

// Refuses an index that is unbounded however small the call.
constexpr void refuse_unbounded_indices(program& p, const summaries<table>& tables, const uniform_list& uniforms) {
  const auto first_offender = [&](const sample_call& call) -> int {
    const owned_bounds_evaluator state(tables);
    evaluate_sample_call(p, uniforms, &call, {0, 1}, state);
    for (int i = tables.order.size() - 1; i >= 0; --i)
      for (int ordinal = state.definitions_of(tables.order[i]).size() - 1; ordinal >= 0; --ordinal) {
        const definition_id d = state.definitions_of(tables.order[i])[ordinal];
        const definition_summary& summary = tables.definitions[d];
        for (int f = summary.own_footprint != none ? summary.own_footprint : summary.footprints.begin;
             f < summary.footprints.end; ++f) {
          const stage_id stage = tables.footprints[f].stage;
          if (tables.stages[stage].may_be_unbounded ||
              !(is_unbounded(state.needs[stage]) || f == summary.own_footprint))
            continue;
          if (is_unbounded(state.touched(tables.footprints[f], state.boxes[d]))) return f;
        }
      }
    return none;
  };
  bool has_computed_index = false;
  for (const interval_op& entry : tables.interval_ops)
    has_computed_index |= entry.op == opcode::constant ? !entry.known.finite() : entry.op != opcode::uniform;
  if (!has_computed_index) return;

  const int offender = first_offender({{}, 2, 1, 1});
  if (offender == none || first_offender({{}, 8, 3, 0.75}) == none) return;
  const footprint& f = tables.footprints[offender];
  refuse_stage(p, p.definitions[f.definition].stage, "uses ", stage_name(p, f.stage),
               " at an index that cannot be bounded; clamp(index, lo, hi) it, or read through an edge");
}

}  // namespace pleat::detail

#include "../core/end.hpp"
