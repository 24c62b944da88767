// Applies a definition's loop directives, and refuses those that could change its result.
#pragma once

#include "../analysis/dependences.hpp"
#include "../ir/schedule.hpp"

namespace pleat::detail {

constexpr int ordinal_of(const program& p, definition_id d) {
  return p.stages[p.definitions[d].stage].definitions.find(d);
}

constexpr bool shapes_definition(const program& p, const directive& each, definition_id d) {
  return shapes_loops(each.kind) && each.stage == p.definitions[d].stage && each.ordinal == ordinal_of(p, d);
}

constexpr bool is_plain_unroll(const directive& d) { return d.kind == directive_kind::unroll && !d.has_factor; }

// What directives call a variable. Of several copies of one, only the first answers to its name.
constexpr variable_id loop_name(const program& p, const dependences& deps, int v) {
  const variable_id id = deps.variables[v].id;
  const variable_id handle = p.variables[id].handle;
  for (int other = 0; other < deps.variables.size() && id != handle; ++other)
    if (deps.variables[other].id < id && p.variables[deps.variables[other].id].handle == handle) return id;
  return handle;
}

// Ranges innermost, then axes. Each variable's loop has the variable's index.
constexpr nest plain_nest(const program& p, const dependences& deps) {
  nest n;
  for (int v = 0; v < deps.variables.size(); ++v) {
    n.loops.push({loop_name(p, deps, v), n.tracks.push({v})});
    if (deps.variables[v].dimension == none) n.order.push(v);
  }
  for (int v = 0; v < deps.variables.size(); ++v)
    if (deps.variables[v].dimension != none) n.order.push(v);
  return n;
}

constexpr const char* name_of(directive_kind kind) {
  constexpr const char* names[] = {
      "split",      "fuse",         "reorder",         "vectorize",    "unroll",     "parallel",     "grain",
      "gpu_blocks", "gpu_threads",  "compute_inline",  "compute_root", "compute_at", "compute_with", "store_root",
      "store_at",   "fold_storage", "reorder_storage", "bound",        "update"};
  return names[static_cast<int>(kind)];
}

constexpr void give_name(program& p, const directive& d, nest& n, int l, variable_id name) {
  if (n.position_of(name) != none)
    refuse_stage(p, d.stage, "would have two loops named ", variable_name(p, name), " after ", name_of(d.kind),
                 "; give the new loop an axis of its own");
  n.loops[l].name = name;
}

constexpr void set_mode(program& p, const directive& d, loop& l, loop_mode mode) {
  if (l.mode != loop_mode::serial && l.mode != mode)
    refuse_stage(p, d.stage, "runs the loop ", variable_name(p, d.names[0]), " in two ways; give ", name_of(d.kind),
                 " a factor, or split the loop");
  l.mode = mode;
}

constexpr void apply(program& p, const directive& d, nest& n) {
  const int existing = d.kind == directive_kind::reorder ? d.names.size() : d.kind == directive_kind::fuse ? 2 : 1;
  list<int> loops;
  for (int i = 0; i < existing; ++i) {
    const int position = n.position_of(d.names[i]);
    if (position == none)
      return refuse_stage(p, d.stage, "has no loop ", variable_name(p, d.names[i]), " to ", name_of(d.kind),
                          "; name one of that definition's axes or ranges, or a loop made from them");
    if (loops.include(n.order[position]) != i)
      return refuse_stage(p, d.stage, "names ", variable_name(p, d.names[i]), " twice in ", name_of(d.kind),
                          "; name it once");
  }
  if (d.has_factor && (d.factor < 1 || d.factor > INT_MAX))
    return refuse_stage(p, d.stage, "gives ", name_of(d.kind), " the factor ", d.factor,
                        "; use one from 1 to 2^31 - 1");

  if (d.kind == directive_kind::reorder) return n.reorder(loops);
  if (d.kind == directive_kind::grain) {
    n.loops[loops[0]].min_points = static_cast<int>(d.factor);
    return;
  }
  if (d.kind == directive_kind::fuse) return give_name(p, d, n, n.fuse(loops[0], loops[1]), d.names[2]);
  const int inner = loops[0];
  const int outer = d.has_factor ? n.split(inner, d.factor) : inner;
  if (d.kind == directive_kind::split) {
    n.loops[outer].name = no_variable;
    give_name(p, d, n, outer, d.names[1]);
    give_name(p, d, n, inner, d.names[2]);
  } else if (d.kind == directive_kind::parallel) {
    set_mode(p, d, n.loops[outer], loop_mode::parallel);
  } else if (is_for_gpu(d.kind)) {
    set_mode(p, d, n.loops[outer], d.kind == directive_kind::gpu_blocks ? loop_mode::blocks : loop_mode::threads);
  } else {
    set_mode(p, d, n.loops[inner], d.kind == directive_kind::vectorize ? loop_mode::vector : loop_mode::unrolled);
    if (d.has_factor) n.loops[inner].factor = static_cast<int>(d.factor);
  }
}

// The first variable under `l` whose iterations depend on each other, or none.
constexpr int dependent_variable(const nest& n, int l, const dependences& deps) {
  for (const int part : n.unfused(l))
    if (const int v = n.variable_of(part); !deps.variables[v].independent) return v;
  return none;
}

// Whether the dependent variables still run as they were declared, each from its beginning to its end.
constexpr bool keeps_order(const nest& n, const dependences& deps) {
  list<int> loops;
  for (const int l : n.order)
    if (dependent_variable(n, l, deps) != none) loops.push(l);
  // Once a fused track's loops are seen to stand together, fine to coarse, they stand for the two that were fused.
  for (int t = n.tracks.size() - 1; n.tracks[t].variable == none; --t) {
    int first = 0;
    while (first < loops.size() && n.loops[loops[first]].track != t) ++first;
    if (first == loops.size()) continue;
    if (n.finer_than(loops[first]) != none) return false;
    for (int l = loops[first]; l != none; l = n.loops[l].coarser) {
      if (first == loops.size() || loops[first] != l) return false;
      loops.erase(first);
    }
    for (const int part : {n.tracks[t].outer, n.tracks[t].inner})
      if (dependent_variable(n, part, deps) != none) loops.insert(first, part);
  }
  for (int i = 0; i + 1 < loops.size(); ++i) {
    const loop& inner = n.loops[loops[i]];
    const loop& outer = n.loops[loops[i + 1]];
    if (inner.track == outer.track ? inner.coarser != loops[i + 1] : inner.track > outer.track) return false;
  }
  return true;
}

constexpr void refuse_unsafe_loops(program& p, stage_id stage, const nest& n, const dependences& deps) {
  int vector_track = none;
  for (int l = 0; l < n.loops.size(); ++l) {
    const loop& each = n.loops[l];
    if (each.mode == loop_mode::vector && vector_track != none && vector_track != each.track)
      refuse_stage(p, stage, "vectorizes along two axes; vectorize one, and unroll the other");
    if (each.mode == loop_mode::vector) vector_track = each.track;
    if (each.mode != loop_mode::serial && !n.order.contains(l))
      refuse_stage(p, stage, "fuses a loop that is already parallel, vectorized or unrolled; fuse first");

    if (each.min_points != 0 &&
        (each.mode != loop_mode::parallel || each.coarser != none || n.tracks[each.track].variable == none))
      refuse_stage(p, stage, "gives a grain to a loop that cannot have one; give it to the outermost loop of an axis, ",
                   "and make that parallel");
    const int v = dependent_variable(n, l, deps);
    const char* const directive = each.mode == loop_mode::vector     ? "vectorize"
                                  : each.mode == loop_mode::parallel ? "parallel"
                                                                     : "gpu_blocks and gpu_threads";
    if (v != none && deps.combine == opcode::assign && each.mode != loop_mode::serial &&
        each.mode != loop_mode::unrolled)
      refuse_stage(p, stage, "has an update whose steps along ", variable_name(p, deps.variables[v].id),
                   " must run in order; use ", directive, " on one of its axes instead");
  }
  if (deps.combine == opcode::assign && !n.order.empty() && !keeps_order(n, deps))
    refuse_stage(p, stage, "has an update whose ranges must run in order; keep each range's outer loop outside its ",
                 "inner one, and the range declared first innermost");
}

}  // namespace pleat::detail
