// Shorthand for the nodes, variables and stages that differentiation adds to a graph.
#pragma once

#include "../analysis/dependences.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

using node_list = list<node_id>;

// The begin and end of a loop or a dimension.
struct ends {
  node_id begin;
  node_id end;

  friend constexpr bool operator==(ends, ends) = default;
};

// A variable that an adjoint is summed over.
struct loop_variable {
  node_id id;
  ends over;
  bool is_range;           // Else it is an axis, and the adjoint is 0 of itself beyond its ends.
  bool may_stray = false;  // Solving for it can give values far beyond them.
};

using loop_list = list<loop_variable>;

constexpr node_list ids_of(const loop_list& loops) {
  node_list ids;
  for (const loop_variable& each : loops) ids.push(each.id);
  return ids;
}

constexpr node_list operands_of(const node& n) {
  node_list all;
  for (int i = 0; i < n.count; ++i) all.push(n.in[i]);
  return all;
}

// Here none stands for an adjoint of 0, and for a condition that always holds.
class builder {
 public:
  constexpr explicit builder(program& graph) : p(graph) {}

  program& p;
  stage_id subject = no_stage;  // The stage being differentiated, which messages name.

  constexpr const node& operator[](node_id id) const { return p.nodes[id]; }
  constexpr bool is_constant(node_id id) const { return p.nodes[id].op == opcode::constant; }
  constexpr bool is_number(node_id id, double value) const {
    return is_constant(id) && from_raw<double>(p.nodes[id].value()) == value;
  }

  constexpr node_id integer(int64 value) { return make_constant(p.nodes, element::i32, value); }
  constexpr node_id zero(element type) { return make_number(p.nodes, type, 0); }
  constexpr node_id op(opcode which, node_id a, node_id b = no_node, node_id c = no_node) {
    return make(p.nodes, which, a, b, c);
  }
  constexpr node_id select(node_id condition, node_id a, node_id b) {
    return a == b ? a : op(opcode::select, condition, a, b);
  }
  constexpr node_id plus(node_id a, node_id b) {
    if (a == none || b == none) return a == none ? b : a;
    return p.nodes[b].op == opcode::negate ? minus(a, p.nodes[b].in[0]) : op(opcode::add, a, b);
  }
  constexpr node_id minus(node_id a, node_id b) { return op(opcode::subtract, a, b); }
  constexpr node_id offset(node_id a, int64 by) { return make_offset(p.nodes, a, by); }
  constexpr node_id both(node_id a, node_id b) { return a == none ? b : b == none ? a : op(opcode::bit_and, a, b); }
  constexpr node_id masked(node_id condition, node_id value) {
    return condition == none ? value : select(condition, value, zero(p.nodes[value].type));
  }

  constexpr node_id inside(node_id index, ends e) { return op(opcode::inside, index, e.begin, e.end); }
  // Whoever reads at this index must throw the value away unless it is inside.
  constexpr node_id kept_inside(node_id index, ends e) { return op(opcode::edge_constant, index, e.begin, e.end); }
  constexpr node_id extent(ends e) { return op(opcode::max, minus(e.end, e.begin), integer(0)); }
  // Or none.
  constexpr int64 constant_extent(ends e) const {
    return is_constant(e.begin) && is_constant(e.end)
               ? greater<int64>(p.nodes[e.end].value() - p.nodes[e.begin].value(), 0)
               : none;
  }

  constexpr node_id points_in(const loop_list& loops) {
    node_id points = integer(1);
    for (const loop_variable& each : loops) points = op(opcode::multiply, points, extent(each.over));
    return points;
  }

  constexpr ends shape_of(stage_id input, int d) {
    return {make_shape(p.nodes, input, {d, false}), make_shape(p.nodes, input, {d, true})};
  }
  constexpr ends queried(int query, stage_id stage, int d) {
    const auto end = [&](bool is_end) {
      const int known = p.nodes.size();
      const node_id id = make_queried(p.nodes, stage, {d, is_end, query});
      if (id >= known) p.queried_ends.push(id);
      return id;
    };
    return {end(false), end(true)};
  }

  constexpr node_list nodes_under(node_id root) { return walk_(p.nodes, root); }

  constexpr node_id replaced(node_id root, const node_list& from, const node_list& to) {
    renamed_.forget_all();
    bool moves = false;
    for (int i = 0; i < from.size(); ++i)
      if (from[i] != to[i]) {
        moves = true;
        renamed_.set(from[i], to[i]);
      }
    if (!moves || p.nodes[root].is_uniform()) return root;
    const auto may_change = [&](node_id id, const node& n) { return !n.is_uniform() && renamed_[id] == none; };
    return substitute(p.nodes, walk_(p.nodes, root, may_change), renamed_);
  }

  constexpr node_list variables_in(node_id root) { return free_variables_in(p.nodes, root, walk_); }
  constexpr bool can_stand_alone(node_id root) const { return detail::can_stand_alone(p.nodes, root); }

  constexpr loop_variable loop_of(node_id range) const {
    const variable_info& info = p.variables[p.nodes[range].variable()];
    return {range, {info.begin, info.end}, true};
  }

  // It answers to the same directives as `like`, if there is one.
  constexpr node_id new_variable(variable_kind kind, ends over = {no_node, no_node}, node_id like = no_node) {
    variable_info info{{}, kind, no_variable, over.begin, over.end};
    if (like != none) {
      const variable_info& other = p.variables[p.nodes[like].variable()];
      info.label = other.label;
      info.handle = other.handle;
    }
    return make_variable(p.nodes, add_variable(p, static_cast<variable_info&&>(info)));
  }

  constexpr node_list new_axes(const node_list& like) {
    node_list axes;
    list<variable_id> taken;
    for (const node_id each : like) {
      const bool is_free = each != none && p.nodes[each].op == opcode::variable && !taken.contains(handle_of(each));
      taken.push(
          handle_of(axes[axes.push(new_variable(variable_kind::axis, {no_node, no_node}, is_free ? each : no_node))]));
    }
    return axes;
  }

  // The reductions of several terms, with the same variables. The first loop is innermost, as far as their ends allow.
  constexpr node_list reduced_together(opcode combine, const loop_list& loops, const node_list& terms) {
    node_list ranges;
    for (const loop_variable& each : loops)
      ranges.push(new_variable(variable_kind::reduced, each.over, each.is_range ? each.id : no_node));
    const node_id all = replaced(make_sequence(p.nodes, terms), ids_of(loops), ranges);
    if (p.has_varying_ranges) ranges = in_nesting_order(p.nodes, nodes_under(all), ranges);
    node_list totals = items_of(p.nodes, all);
    for (node_id& total : totals)
      for (const node_id range : ranges) total = make_reduce(p.nodes, combine, range, total);
    return totals;
  }
  constexpr node_id reduced(opcode combine, const loop_list& loops, node_id term) {
    return reduced_together(combine, loops, {term})[0];
  }
  constexpr node_id summed(const loop_list& loops, node_id term) { return reduced(opcode::add, loops, term); }

  // The indices past the limit are dropped, once the graph is refused.
  constexpr node_id read(stage_id stage, const node_list& indices, int value = 0) {
    return make_read(p, stage, {indices.begin(), lesser(indices.size(), max_rank)}, value);
  }

  // Defined everywhere as `values`. Its label is `role`, then the subject's.
  constexpr stage_id new_stage(std::string_view role, const node_list& axes, const node_list& values) {
    if (axes.size() + (values.size() > 1 ? 1 : 0) > max_rank)
      refuse_stage(p, subject, "has a derivative with more than ", max_rank,
                   " dimensions; split it into simpler stages");
    const int rank = lesser(axes.size(), max_rank);
    const stage_info& about = p.stages[subject];
    stage_info info{{}, stage_kind::helper, p.nodes[values[0]].type, rank, about.file, about.line};
    if (!about.label.empty()) info.label = joined(role, about.label);
    info.takes_empty_inputs = true;
    const stage_id stage = add_stage(p, static_cast<stage_info&&>(info));
    add_first_definition(p, stage, {axes.begin(), rank}, values);
    return stage;
  }
  constexpr stage_id new_stage(std::string_view role, const node_list& axes, node_id value) {
    return new_stage(role, axes, node_list{value});
  }

  // A stage that has `value`, or each of a sequence of them, with a dimension for each of `variables`.
  constexpr stage_id as_stage(std::string_view role, node_id value, const node_list& variables) {
    const node_list axes = new_axes(variables);
    return new_stage(role, axes, items_of(p.nodes, replaced(value, variables, axes)));
  }

  // A read of such a stage, which has all the variables of `value`; or `value`, if no stage can hold it.
  constexpr node_id set_apart(std::string_view role, node_id value) {
    if (!can_stand_alone(value)) return value;
    const node_list variables = in_order_of_reads(value);
    return read(as_stage(role, value, variables), variables);
  }

  // The stage is then computed over all of these constant ends, and must not be read beyond them.
  constexpr void promise(stage_id stage, int d, ends all) {
    if (p.refused()) return;
    const variable_id axis = handle_of(axes_of(stage)[d]);
    p.directives.push(
        {directive_kind::bound, stage, 0, {axis}, true, p.nodes[all.begin].value(), p.nodes[all.end].value()});
  }

  // The variables of `value`, by the first dimension in which it reads along each.
  constexpr node_list in_order_of_reads(node_id value) {
    const node_list free = variables_in(value);
    list<int> first_dimension(free.size(), max_rank);
    list<bool> is_in_a_plane(free.size(), false);  // Then a read of rank 1 says nothing of its place.
    const node_list order = nodes_under(value);
    for (const node_id id : order)
      for (int d = 0; p.nodes[id].op == opcode::read && d < p.nodes[id].count; ++d) {
        const affine form = index_form_of(p.nodes, p.nodes[id].in[d]).numerator;
        const bool is_plane = p.nodes[id].count > 1;
        for (int i = 0; i < form.count; ++i) {
          const int v = free.find(form.atoms[i]);
          if (v == none || (is_in_a_plane[v] && !is_plane)) continue;
          first_dimension[v] = is_in_a_plane[v] == is_plane ? lesser(first_dimension[v], d) : d;
          is_in_a_plane[v] = is_plane;
        }
      }
    node_list variables;
    for (int d = 0; d <= max_rank; ++d)
      for (int v = 0; v < free.size(); ++v)
        if (first_dimension[v] == d) variables.push(free[v]);
    return variables;
  }

  // None for each dimension of an input.
  constexpr node_list axes_of(stage_id stage) const {
    const stage_info& s = p.stages[stage];
    if (s.definitions.empty()) return node_list(s.rank, no_node);
    return operands_of(p.target_of(s.definitions[0]));
  }

  constexpr variable_id handle_of(node_id variable) const { return p.variables[p.nodes[variable].variable()].handle; }

 private:
  traversal walk_;
  replacements renamed_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
