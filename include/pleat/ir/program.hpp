// The graph of a pipeline, as plain data.
#pragma once

#include "../core/external_call.hpp"
#include "loops.hpp"
#include "target.hpp"
#include "text.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

enum class variable_kind : std::uint8_t {
  axis,
  range,
  reduced,  // A private copy of a range, which belongs to one reduce node and so is never shadowed.
};

// A loop variable. Only ranges have ends.
struct variable_info {
  text label;
  variable_kind kind = variable_kind::axis;
  variable_id handle = no_variable;  // The user's variable that directives call this one by.
  node_id begin = no_node;
  node_id end = no_node;
  node_id between = no_node;  // What the language uses in its place, if its ends vary.
};

enum class stage_kind : std::uint8_t {
  declared,
  input,
  edge,
  helper,
  stand_in,  // Takes directives and reads for a stage that only differentiation will make.
};

// Whether the definition has a handle for it.
constexpr bool is_users(stage_kind kind) {
  return kind == stage_kind::declared || kind == stage_kind::input || kind == stage_kind::edge;
}

// What a stage that differentiation made holds of the forward pass.
enum class forward_values : std::uint8_t { nothing, recomputed, history };

// Where the reductions in a stage's expressions went, if they were given loops of their own.
enum class lifting : std::uint8_t { not_lifted, in_place, to_helpers };

// What a stage is to an iteration. The last two keep their values from round to round, in which only their updates run.
enum class iteration_role : std::uint8_t { nothing, state, next, total, counter };

// For an argument or an output whose C++ elements are compound. If their numbers differ in size, or it is a param, each
// number is a piece with an argument or an output of its own.
struct whole_type {
  text name = {};  // Empty for a plain number.
  int piece = 0;
  int pieces = 1;
};

// A stage's values have one size, so narrower numbers are kept in wider types.
constexpr element widened_to(int size, element type) {
  if (size_of(type) == size) return type;
  return is_float(type) ? element::f64 : integer_of(size, is_signed_integer(type));
}

// An array that the graph names: an input, or one that its definitions compute.
struct stage_info {
  text label;
  stage_kind kind = stage_kind::declared;
  element type = element::i32;
  int rank = 0;
  const char* file = "";
  int line = 0;
  stage_id owner = no_stage;  // Itself, or the user's stage that a helper does part of the work of.
  list<definition_id> definitions = {};
  int value_count = 1;             // At each point. They all have the size of `type`, which is that of the first.
  list<element> value_types = {};  // If there are several.
  float_format format = float_format::plain;
  whole_type whole = {};
  stage_id shaped_like = no_stage;     // For an output of the user's, the argument that stands for it, if another does.
  stage_id first_piece = no_stage;     // Of the copies that stand for it as an output, if it is not packed.
  std::uint64_t outputs_in_place = 0;  // For an input, a bit for each output that may be its very memory.
  bool takes_empty_inputs = false;     // Through any edge, since what it reads there does not count.
  bool is_destination = false;         // An input that is an output's own memory, read only at the point being written.
  bool is_surveyed = false;            // An input whose least and greatest values a run of time steps may look up.
  forward_values holds = forward_values::nothing;
  node_id is_wanted = no_node;        // A uniform without which its adjoint is 0, if there is one.
  bool is_stored_wide = false;        // Its floats are doubles in memory, since a long sum adds to them there.
  bool is_stored_narrow = false;      // Its integers have the narrowest type in memory that holds `range`.
  bool is_interleaved = false;        // Its values lie side by side in scratch too.
  bool has_alike_values = false;      // It is interleaved, and its kernels treat each of its values alike.
  bool has_tiles_in_scratch = false;  // On a GPU, what its blocks compute for themselves may not fit shared memory.
  bool is_window_sum = false;         // It is stored so that each point can start from the one before it.
  int unread_values = 0;              // So many of its first values are only the state of its scan.
  extremes range = {1, 0};            // Of all its integers, if that is known.
  list<extremes> values = {};  // What each can be, if that is worked out for as many definitions as `values_as_of`.
  int values_as_of = 0;
  lifting lifted = lifting::not_lifted;
  external_call external = {};  // What computes it, in place of its definitions.
  bool is_dense = false;        // It lies as a C++ array of its elements would.
  iteration_role role = iteration_role::nothing;
  int iteration = none;             // That it has that role in.
  stage_id region_like = no_stage;  // An input whose region serves for its edges.

  constexpr bool is_result_of_rounds() const { return role == iteration_role::next || role == iteration_role::total; }
  constexpr element type_of_value(int value) const { return value == 0 ? type : value_types[value]; }
  constexpr bool has_range() const { return range.lo <= range.hi; }
  constexpr bool has_one_type() const {
    for (const element each : value_types)
      if (each != type) return false;
    return true;
  }
  constexpr bool has_floats() const {
    for (const element each : value_types)
      if (is_float(each)) return true;
    return is_float(type);
  }
  constexpr void set_value_types(const list<element>& all) {
    type = all[0];
    value_count = all.size();
    if (value_count > 1) value_types = all;
  }
  // Of a value of this type, in an argument and in scratch.
  constexpr element in_argument(element value) const { return format != float_format::plain ? element::u16 : value; }
  constexpr element in_scratch(element value) const {
    if (is_stored_narrow) return narrowest_type_for(range, 1, value);
    return is_stored_wide ? element::f64 : in_argument(value);
  }
  constexpr element stored_type() const { return in_scratch(type); }
  constexpr int bytes_per_point() const { return value_count * size_of(stored_type()); }
};

// Loops round some assignments to a stage. The first definition has one for each of the stage's values, in order, and
// sets every element. The rest are updates.
struct definition {
  stage_id stage;
  node_id root;  // An assign node, or a sequence of them.
};

// An input or a param.
struct argument {
  text label;
  element type = element::i32;
  stage_id stage = no_stage;
  whole_type whole = {};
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

// Only these depend on the order.
constexpr bool shapes_loops(directive_kind kind) { return kind <= directive_kind::gpu_threads; }
constexpr bool concerns_threads(directive_kind kind) { return kind >= directive_kind::parallel && shapes_loops(kind); }
constexpr bool is_for_gpu(directive_kind kind) { return kind >= directive_kind::gpu_blocks && shapes_loops(kind); }
constexpr bool places_computation(directive_kind kind) {
  return kind >= directive_kind::compute_inline && kind <= directive_kind::compute_with;
}
constexpr bool places_storage(directive_kind kind) {
  return kind == directive_kind::store_root || kind == directive_kind::store_at;
}
constexpr bool shapes_storage(directive_kind kind) {
  return kind >= directive_kind::fold_storage && kind <= directive_kind::bound;
}

// One call of a scheduling function, as it was written. schedule/ gives it its meaning.
struct directive {
  directive_kind kind = directive_kind::update;
  stage_id stage = no_stage;
  int ordinal = 0;               // Which of the stage's definitions, from 0.
  list<variable_id> names = {};  // Variables, in the order of the call's arguments.
  bool has_factor = false;
  int64 factor = 0;              // Or the begin of a bound.
  int64 end = 0;                 // Of a bound.
  stage_id consumer = no_stage;  // Of compute_at, compute_with and store_at.
  bool is_automatic = false;
  int schedule = none;  // For one of the user's: 0, or the number of the specialised schedule that it is part of.
};

// What has an adjoint: one value of a stage, or a param.
struct quantity {
  stage_id stage = no_stage;
  argument_id param = no_argument_id;
  int value = 0;

  constexpr bool is_param() const { return param != no_argument_id; }
  friend constexpr bool operator==(quantity, quantity) = default;
};

// For a read or a param node.
constexpr quantity quantity_at(const node& n) {
  if (n.op == opcode::read) return {n.stage(), no_argument_id, n.which_value()};
  return {no_stage, n.argument()};
}

enum class kinship : std::uint8_t { adjoint, recomputation };

// A stage that differentiation makes for a quantity, and the stand-in that the user was given before it did.
struct relative {
  kinship is;
  quantity of;
  stage_id stand_in = no_stage;
  stage_id stage = no_stage;
};

// In place of what differentiating `stage` would pass back, `share` is added to the adjoint of `source`.
struct adjoint_rule {
  stage_id stage;
  quantity source;
  stage_id share;
  stage_id stand_in;  // For the adjoint of `stage`, in `share`.
};

// A uniform that must be true.
struct call_requirement {
  node_id holds = no_node;
  text message = {};
};

// In the following time step, `input` holds this step's `source`. Each piece of a compound has its own.
struct carry {
  stage_id input;
  stage_id source;
};

// ir/iteration.hpp describes it.
struct iteration {
  node_id count = no_node;
  stage_id state = no_stage;
  stage_id next = no_stage;
  list<stage_id> totals = {};
};

// A whole pipeline. Passes add to these lists, and ids stay valid.
struct program {
  machine target;
  node_table nodes = {};
  per_variable<variable_info> variables = {};
  per_stage<stage_info> stages = {};
  per_definition<definition> definitions = {};  // In the order that they were made.
  per_argument<argument> arguments = {};
  list<stage_id> outputs = {};
  list<directive> directives = {};
  list<iteration> iterations = {};
  list<carry> carries = {};
  list<int> outputs_of_each_step = {};  // Positions among the outputs.
  argument_id step = no_argument_id;    // The param that counts the time steps, which no call gives.
  bool takes_steps = false;
  list<stage_id> queries = {};  // Stages of rank 0 that a call does not compute, but first works out the needs of.
  list<node_id> queried_ends = {};
  list<stage_id> measured_outputs = {};  // Whose regions the definition uses.
  list<call_requirement> requirements = {};
  list<node_id> specializations = {};  // The conditions for schedules 1, 2 and so on.
  int chosen_schedule = 0;             // The one that is being compiled.
  int open_schedule = 0;               // The one that the user's directives now go to.
  list<relative> relatives = {};
  list<adjoint_rule> rules = {};
  bool has_narrow_arithmetic = false;
  bool has_varying_ranges = false;
  bool has_folds = false;
  text refusal = {};  // The first reason found not to compile it.

  constexpr bool refused() const { return !refusal.empty(); }
  constexpr list<assignment> assignments_of(definition_id d) const {
    return assignments_in(nodes, definitions[d].root);
  }

  // These two are of the first assignment, unless another is named.
  constexpr const node& target_of(definition_id d) const {
    return nodes[nodes[item_of(nodes, definitions[d].root, 0)].in[0]];
  }
  constexpr node_id value_of(definition_id d, int number = 0) const {
    return nodes[item_of(nodes, definitions[d].root, number)].in[1];
  }

  // In memory, of the element that a node reads.
  constexpr element stored_type_of(const node& read) const { return stages[read.stage()].in_scratch(read.type); }
};

constexpr variable_id add_variable(program& p, variable_info variable) {
  if (variable.handle == none) variable.handle = p.variables.next_id();
  return p.variables.push(static_cast<variable_info&&>(variable));
}

// The input or the output whose region a shape node of `stage` gives.
constexpr stage_id argument_for_shape(const program& p, stage_id stage) {
  while (p.stages[stage].shaped_like != none) stage = p.stages[stage].shaped_like;
  return stage;
}

// The input whose region an edge of `stage` may take, or none.
constexpr stage_id region_source_of(const program& p, stage_id stage) {
  return p.stages[stage].kind == stage_kind::input ? stage : p.stages[stage].region_like;
}

constexpr bool is_range(const program& p, const node& n) {
  return n.op == opcode::variable && p.variables[n.variable()].kind == variable_kind::range;
}

constexpr stage_id add_stage(program& p, stage_info stage) {
  if (stage.owner == none) stage.owner = p.stages.next_id();
  return p.stages.push(static_cast<stage_info&&>(stage));
}

constexpr node_id make_read_as(program& p, element type, stage_id stage, table<node_id> indices, int value) {
  const int64 payload = int64{value} << 32 | stage;
  node n{opcode::read, type, indices.count, {}, payload, p.stages[stage].definitions.size(), on_data};
  for (int i = 0; i < n.count; ++i) n.in[i] = indices[i];
  return p.nodes.intern(n);
}

// A read of what the stage's definitions so far make of it.
constexpr node_id make_read(program& p, stage_id stage, table<node_id> indices, int value = 0) {
  return make_read_as(p, p.stages[stage].type_of_value(value), stage, indices, value);
}

constexpr list<node_id> make_reads(program& p, stage_id stage, table<node_id> indices) {
  list<node_id> all;
  for (int value = 0; value < p.stages[stage].value_count; ++value) all.push(make_read(p, stage, indices, value));
  return all;
}

constexpr void add_definition(program& p, node_id root) {
  const stage_id stage = p.nodes[p.nodes[item_of(p.nodes, root, 0)].in[0]].stage();
  p.stages[stage].definitions.push(p.definitions.push({stage, root}));
}

constexpr void add_definition(program& p, node_id target, node_id value) {
  add_definition(p, make_assign(p.nodes, {target, value}));
}

// Defines a new stage as having all of `values` at each point.
constexpr void add_first_definition(program& p, stage_id stage, table<node_id> axes, table<node_id> values) {
  list<element> types;
  for (const node_id value : values) types.push(p.nodes[value].type);
  p.stages[stage].set_value_types(types);
  list<node_id> all;
  for (int value = 0; value < values.count; ++value)
    all.push(make_assign(p.nodes, {make_read(p, stage, axes, value), values[value]}));
  add_definition(p, make_sequence(p.nodes, all));
}

// Has one stage stand for the same C++ type as another.
constexpr void copy_element_type(program& p, stage_id from, stage_id to) {
  p.stages[to].whole = p.stages[from].whole;
  p.stages[to].format = p.stages[from].format;
}

constexpr list<node_id> make_axes(program& p, int count) {
  list<node_id> axes;
  for (int d = 0; d < count; ++d) axes.push(make_variable(p.nodes, add_variable(p, {})));
  return axes;
}

// A helper with the label of `like`, defined everywhere as `values`.
constexpr stage_id add_helper_like(program& p, stage_id like, table<node_id> axes, table<node_id> values) {
  const stage_info& about = p.stages[like];
  const stage_id stage =
      add_stage(p, {about.label, stage_kind::helper, about.type, axes.count, about.file, about.line});
  add_first_definition(p, stage, axes, values);
  return stage;
}

// A new variable that runs where `variable` does and answers to the same directives.
constexpr node_id make_copy_of(program& p, variable_id variable, variable_kind kind) {
  variable_info copy = p.variables[variable];
  copy.kind = kind;
  copy.between = no_node;
  return make_variable(p.nodes, add_variable(p, copy));
}

constexpr relative& relative_of(program& p, kinship is, quantity of) {
  for (relative& each : p.relatives)
    if (each.is == is && each.of == of) return each;
  return p.relatives[p.relatives.push({is, of})];
}

constexpr text place_of(const stage_info& s) {
  const std::string_view path = s.file;
  return joined(path.substr(path.find_last_of("/\\") + 1), ":", s.line);
}

// How messages call a stage.
constexpr text stage_name(const program& p, stage_id stage) {
  const stage_info& s = p.stages[p.stages[stage].owner];
  if (!s.label.empty()) return joined(s.kind == stage_kind::input ? "input '" : "stage '", s.label, "'");
  return joined("the stage declared at ", place_of(s));
}

constexpr text variable_name(const program& p, variable_id variable) {
  const text& label = p.variables[variable].label;
  if (label.empty()) return joined("an unnamed axis");
  return joined("'", label, "'");
}

constexpr void refuse(program& p, const auto&... pieces) {
  if (!p.refused()) p.refusal = joined("pleat: ", pieces...);
}

constexpr void refuse_stage(program& p, stage_id stage, const auto&... pieces) {
  if (p.refused()) return;
  refuse(p, stage_name(p, stage), " ", pieces...);
  if (const stage_info& s = p.stages[p.stages[stage].owner]; !s.label.empty() && s.line != 0)
    p.refusal.append(joined(" (", place_of(s), ")"));
}

}  // namespace pleat::detail

#include "../core/end.hpp"
