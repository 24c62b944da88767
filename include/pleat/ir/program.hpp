// The graph of a pipeline, as plain data.
#pragma once

#include "target.hpp"
#include "text.hpp"
#include "traversal.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

enum class variable_kind : std::uint8_t {
  axis,
  range,
  reduced,  // A private copy of a range, which belongs to one reduce node and so is never shadowed.
};

struct variable_info {
  text label;
  variable_kind kind = variable_kind::axis;
  int handle = none;  // The user's variable that directives call this one by.
  node_id begin = none;
  node_id end = none;
  bool is_unrolled = false;  // A short variable that only chooses among terms, which unrolling folds away.
};

enum class stage_kind : std::uint8_t {
  declared,
  input,
  edge,
  helper,
  stand_in,  // Takes directives and reads for a stage that only differentiation will make.
};

// What a stage that differentiation made holds of the forward pass.
enum class forward_values : std::uint8_t { nothing, recomputed, history };

struct stage_info {
  text label;
  stage_kind kind = stage_kind::declared;
  element type = element::i32;
  int rank = 0;
  const char* file = "";
  int line = 0;
  int owner = none;  // Itself, or the user's stage that a helper does part of the work of.
  list<int> definitions = {};
  bool takes_empty_inputs = false;  // Through any edge, since what it reads there does not count.
  bool is_destination = false;      // An input that is an output's own memory, read only at the point being written.
  forward_values holds = forward_values::nothing;
  bool is_stored_wide = false;  // Its floats are doubles in memory, since a long sum adds to them there.
  extremes values = {};  // What it can hold, if that has been worked out for as many definitions as `values_as_of`.
  int values_as_of = 0;

  constexpr element stored_type() const { return is_stored_wide ? element::f64 : type; }
};

struct definition {
  int stage;
  node_id root;  // An assign node.
};

// An input or a param.
struct argument {
  text label;
  element type = element::i32;
  int stage = none;
};

enum class directive_kind : std::uint8_t {
  split,
  fuse,
  reorder,
  vectorize,
  unroll,
  parallel,
  grain,
  gpu_blocks,
  gpu_threads,
  compute_inline,
  compute_root,
  compute_at,
  compute_with,
  store_root,
  store_at,
  fold_storage,
  reorder_storage,
  bound,
  update,
};

constexpr bool shapes_loops(directive_kind kind) { return kind <= directive_kind::gpu_threads; }

struct directive {
  directive_kind kind = directive_kind::update;
  int stage = none;
  int step = 0;          // Which of the stage's definitions.
  list<int> names = {};  // Variables, in the order of the call's arguments.
  bool has_factor = false;
  cell factor = 0;      // Or the begin of a bound.
  cell end = 0;         // Of a bound.
  int consumer = none;  // Of compute_at, compute_with and store_at.
  bool is_automatic = false;
};

// What has an adjoint: a stage, or the complement of a param's place among the arguments.
using quantity = int;

enum class kinship : std::uint8_t { adjoint, recomputation };

// A stage that differentiation makes for a quantity, and the stand-in that the user was given before it did.
struct relative {
  kinship is;
  quantity of;
  int stand_in = none;
  int stage = none;
};

// In place of what differentiating `stage` would pass back, `share` is added to the adjoint of `source`.
struct adjoint_rule {
  int stage;
  quantity source;
  int share;
  int stand_in;  // For the adjoint of `stage`, in `share`.
};

struct program {
  machine target;
  node_table nodes = {};
  list<variable_info> variables = {};
  list<stage_info> stages = {};
  list<definition> definitions = {};  // In the order that they were made.
  list<argument> arguments = {};
  list<int> outputs = {};
  list<directive> directives = {};
  list<int> probes = {};  // Stages of rank 0 that a call does not compute, but first works out the needs of.
  list<node_id> probed_ends = {};
  list<relative> relatives = {};
  list<adjoint_rule> rules = {};
  bool has_narrow_arithmetic = false;
  text refusal = {};  // The first reason found not to compile it.

  constexpr bool refused() const { return !refusal.empty(); }
  constexpr const node& target_of(int d) const { return nodes[nodes[definitions[d].root].in[0]]; }
  constexpr node_id value_of(int d) const { return nodes[definitions[d].root].in[1]; }
};

constexpr int add_variable(program& p, variable_info variable) {
  if (variable.handle == none) variable.handle = p.variables.size();
  return p.variables.push(static_cast<variable_info&&>(variable));
}

constexpr bool is_range(const program& p, const node& n) {
  return n.op == opcode::variable && p.variables[n.index()].kind == variable_kind::range;
}

constexpr int add_stage(program& p, stage_info stage) {
  if (stage.owner == none) stage.owner = p.stages.size();
  return p.stages.push(static_cast<stage_info&&>(stage));
}

// A read of what the stage's definitions so far make of it.
constexpr node_id make_read(program& p, int stage, table<node_id> indices) {
  const stage_info& s = p.stages[stage];
  node n{opcode::read, s.type, indices.count, {}, stage, s.definitions.size(), on_data};
  for (int i = 0; i < n.count; ++i) n.in[i] = indices[i];
  return p.nodes.intern(n);
}

constexpr node_id make_assign(node_table& nodes, node_id target, node_id value) {
  return nodes.intern({opcode::assign, nodes[target].type, 2, {target, value}, 0, 0, 0});
}

constexpr void add_definition(program& p, node_id target, node_id value) {
  const int stage = p.nodes[target].index();
  p.stages[stage].definitions.push(p.definitions.push({stage, make_assign(p.nodes, target, value)}));
}

// A new variable that runs where `variable` does and answers to the same directives.
constexpr node_id make_copy_of(program& p, int variable, variable_kind kind) {
  variable_info copy = p.variables[variable];
  copy.kind = kind;
  return make_variable(p.nodes, add_variable(p, copy));
}

constexpr relative& relative_of(program& p, kinship is, quantity of) {
  for (relative& each : p.relatives)
    if (each.is == is && each.of == of) return each;
  return p.relatives[p.relatives.push({is, of})];
}

// How messages call a stage.
constexpr text stage_name(const program& p, int stage) {
  const stage_info& s = p.stages[p.stages[stage].owner];
  if (!s.label.empty()) return joined(s.kind == stage_kind::input ? "input '" : "stage '", s.label, "'");
  const std::string_view path = s.file;
  return joined("the stage declared at ", path.substr(path.find_last_of("/\\") + 1), ":", s.line);
}

constexpr text variable_name(const program& p, int variable) {
  const text& label = p.variables[variable].label;
  if (label.empty()) return joined("an unnamed axis");
  return joined("'", label, "'");
}

constexpr void refuse(program& p, const auto&... pieces) {
  if (!p.refused()) p.refusal = joined("pleat: ", pieces...);
}

constexpr void refuse_stage(program& p, int stage, const auto&... pieces) {
  if (!p.refused()) refuse(p, stage_name(p, stage), " ", pieces...);
}

}  // namespace pleat::detail

#include "../core/end.hpp"
