// Builds the summaries of a graph.
#pragma once

#include "iterations.hpp"
#include "optional_reads.hpp"
#include "value_bounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

constexpr bool differ_only_in_offset(const span& a, const span& b) {
  if (a.dimension != b.dimension || a.count != b.count || a.divisor != b.divisor) return false;
  for (int i = 0; i < a.count; ++i)
    if (a.sources[i] != b.sources[i] || a.coefficients[i] != b.coefficients[i]) return false;
  return a.begin == b.begin && a.end == b.end && a.edge == b.edge;
}

// Widens one of the first `searched` spans to cover `s` too, if it can.
constexpr bool merge_into(list<span>& spans, const span& s, int searched) {
  for (int i = 0; i < spans.size() && i < searched; ++i) {
    if (!differ_only_in_offset(spans[i], s)) continue;
    spans[i].low = lesser(spans[i].low, s.low);
    spans[i].high = greater(spans[i].high, s.high);
    spans[i].slack = greater(spans[i].slack, s.slack);
    return true;
  }
  return false;
}

// Adds spans, footprints and definitions to the summaries.
class summarizer {
 public:
  constexpr summarizer(const program& p, const dependence_table& deps, summaries<list>& out, uniform_list& uniforms)
      : p_(p), deps_(deps), out_(out), values_(p, deps, out.interval_ops, uniforms) {}

  constexpr int op_of(node_id uniform) { return values_.op_of(uniform); }

  // What an expression can be, anywhere and in any call.
  constexpr extremes known_extremes(definition_id definition, node_id id) {
    values_.start(definition);
    const int entry = values_.op_of(id);
    return out_.interval_ops[entry].known;
  }

  constexpr span span_of(definition_id definition, int dimension, const index_form& form) {
    const affine& sum = form.numerator;
    span s{dimension, sum.count, {}, {}, sum.offset, sum.offset, form.divisor, form.slack, opcode::add, none, none};
    for (int i = 0; i < sum.count; ++i) {
      const node& atom = p_.nodes[sum.atoms[i]];
      const int variable = atom.op == opcode::variable ? deps_[definition].position_of(atom.variable()) : none;
      s.sources[i] = variable != none ? ~variable : values_.op_of(sum.atoms[i]);
      s.coefficients[i] = static_cast<int>(sum.coefficients[i]);
    }
    if (form.edge != none) {
      const node& edge = p_.nodes[form.edge];
      const node& begin = p_.nodes[edge.in[1]];
      // Only an input can stand in for itself when empty. A stage is read at `begin`, and the value thrown away.
      s.edge = edge.op == opcode::edge_constant && !is_of_an_input(begin) ? opcode::edge_clamp : edge.op;
      s.begin = values_.op_of(edge.in[1]);
      s.end = values_.op_of(edge.in[2]);
    }
    return s;
  }

  // Of the `reads` that are of `stage`. A `capped` footprint may only be used after the call's regions are known.
  // Its first interval ops are for the atoms that are left `open`.
  constexpr int add_footprint(definition_id definition, stage_id stage, const list<node_id>& reads, bool capped,
                              table<node_id> open = {}) {
    values_.start(definition);
    footprint f{definition, stage, {out_.interval_ops.size(), 0}, {}, 0};
    for (const node_id atom : open) values_.leave_open(atom);
    list<span> all;
    for (int d = 0; d < p_.stages[stage].rank; ++d) {
      list<span> spans;
      seen_.forget_all();
      for (const node_id id : reads) {
        const node& read = p_.nodes[id];
        if (read.stage() != stage || seen_[read.in[d]] != none) continue;
        seen_.set(read.in[d], 0);
        const index_form form = index_form_of(p_.nodes, read.in[d]);
        span s = span_of(definition, d, form);
        if (form.edge != none && is_clamping_edge(s.edge)) {
          const node& begin = p_.nodes[p_.nodes[form.edge].in[1]];
          const bool allows =
              s.edge == opcode::edge_constant || p_.stages[p_.definitions[definition].stage].takes_empty_inputs;
          s.edge =
              allows && is_of_an_input(begin) && begin.stage() == stage ? opcode::edge_constant : opcode::edge_clamp;
        }
        if (!merge_into(spans, s, p_.target.max_accesses)) spans.push(s);
      }
      if (capped && spans.size() > p_.target.max_accesses)
        f.whole |= 1U << d;
      else
        all.append(spans);
    }
    f.spans = add_all(out_.spans, all);
    f.interval_ops.end = out_.interval_ops.size();
    f.is_cut_short = values_.is_cut_short;
    return out_.footprints.push(f);
  }

  constexpr definition_summary summary_of(definition_id d) {
    const dependences& deps = deps_[d];
    const stage_id stage = p_.definitions[d].stage;
    definition_summary summary{stage, {}, {}, none};
    list<variable_summary> variables;
    for (const free_variable v : deps.variables) {
      const variable_info& info = p_.variables[v.id];
      if (v.dimension != none)
        variables.push({v.dimension, none, none});
      else
        variables.push({none, op_of(info.begin), op_of(info.end)});
    }
    summary.variables = add_all(out_.variables, variables);
    if (p_.stages[stage].definitions[0] != d)
      summary.own_footprint = add_footprint(d, stage, own_accesses(p_, d, deps), false);
    const optional_reads optional = optional_reads_of(p_, d, deps);
    const int steps = optional.steps == none ? none : op_of(optional.steps);
    summary.footprints.begin = out_.footprints.size();
    for (const stage_id producer : producers_of(p_, deps)) {
      const int added = add_footprint(d, producer, deps.reads, false);
      if (optional.stages.contains(producer)) out_.footprints[added].steps = steps;
    }
    summary.footprints.end = out_.footprints.size();
    return summary;
  }

 private:
  constexpr bool is_of_an_input(const node& end) const {
    return end.op == opcode::shape && p_.stages[end.stage()].kind == stage_kind::input;
  }

  const program& p_;
  const dependence_table& deps_;
  summaries<list>& out_;
  value_bounder values_;
  node_map<int> seen_;
};

// The dimension of a stage's first definition that a directive's name stands for, or none.
constexpr int dimension_named(const program& p, const dependence_table& deps, stage_id stage, variable_id name) {
  if (p.stages[stage].definitions.empty()) return none;
  for (const free_variable v : deps[p.stages[stage].definitions[0]].variables)
    if (p.variables[v.id].handle == name) return v.dimension;
  return none;
}

constexpr int add_name(list<char>& names, const text& name) {
  const int start = add_all(names, name).begin;
  names.push('\0');
  return start;
}

constexpr std::uint64_t float_values_of(const stage_info& stage) {
  std::uint64_t bits = 0;
  for (int value = 0; value < stage.value_count; ++value)
    bits |= std::uint64_t{is_float(stage.in_argument(stage.type_of_value(value)))} << value;
  return bits;
}

constexpr whole_summary summary_of(const whole_type& whole, list<char>& names) {
  if (whole.name.empty()) return {};
  return {add_name(names, whole.name), whole.piece, whole.pieces};
}

constexpr void add_iterations(const program& p, const dependence_table& deps, const list<stage_id>& summarized,
                              summarizer& builder, summaries<list>& out) {
  list<stage_id> order;
  per_stage<bool> is_listed(p.stages.size(), false);
  for (const stage_id stage : summarized)
    if (!std::exchange(is_listed[stage], true)) order.push(stage);
  const per_stage<int> innermost = innermost_iterations(p, deps, order);
  for (const stage_id stage : order) {
    out.stages[stage].role = p.stages[stage].role;
    out.stages[stage].iteration = innermost[stage];
  }
  for (const iteration& each : p.iterations)
    out.iterations.push({is_listed[each.state] ? builder.op_of(each.count) : none, each.state, each.next});
}

// Of the graph as it was written, so that what a call needs of its inputs never depends on the schedule.
constexpr summaries<list> summaries_of(const program& p, const dependence_table& deps, uniform_list& uniforms) {
  summaries<list> out;
  out.order = realization_order(p, deps);
  out.outputs = p.outputs;
  for (stage_id s{}; s < p.stages.size(); ++s) {
    const stage_info& stage = p.stages[s];
    out.stages.push({stage.kind,
                     stage.in_argument(stage.type),
                     stage.rank,
                     add_name(out.names, stage_name(p, s)),
                     add_all(out.stage_definitions, stage.definitions),
                     0,
                     {},
                     stage.kind == stage_kind::edge,
                     stage.value_count,
                     false,
                     stage.owner,
                     stage.in_argument(stage.type),
                     summary_of(stage.whole, out.names),
                     float_values_of(stage)});
  }
  for (const stage_id stage : out.order) out.stages[stage].is_live = true;
  for (const directive& d : p.directives) {
    const int dimension = d.kind == directive_kind::bound ? dimension_named(p, deps, d.stage, d.names[0]) : none;
    if (dimension == none) continue;
    out.stages[d.stage].promised |= 1U << dimension;
    out.stages[d.stage].promises[dimension] = {static_cast<int>(d.factor), static_cast<int>(d.end)};
  }
  out.definitions.grow_to(p.definitions.size(), {no_stage, {}, {}, none});
  summarizer builder(p, deps, out, uniforms);
  for (const call_requirement& each : p.requirements)
    out.requirements.push({builder.op_of(each.holds), add_name(out.names, each.message)});
  for (const node_id condition : p.specializations) out.specializations.push(builder.op_of(condition));
  list<stage_id> summarized = out.order;
  for (const stage_id query : p.queries) out.queries.push(add_all(out.queried, order_from(p, deps, {query})));
  summarized.append(out.queried);
  if (!p.iterations.empty()) add_iterations(p, deps, summarized, builder, out);
  for (const stage_id stage : summarized)
    for (const definition_id d : p.stages[stage].definitions)
      if (out.definitions[d].stage == none) out.definitions[d] = builder.summary_of(d);
  return out;
}

}  // namespace pleat::detail

#include "../core/end.hpp"
