// Gives a definition its kernels, from the fastest to the plainest: new ones, or those of a like definition.
#pragma once

#include "../analysis/patterns.hpp"
#include "continued_sums.hpp"
#include "emit.hpp"
#include "interleaving.hpp"
#include "joined_rows.hpp"
#include "kernel_builder.hpp"
#include "lane_order.hpp"
#include "likeness.hpp"
#include "regroup.hpp"

namespace pleat::detail {

// In bytes, of the values that vary in a kernel.
struct element_sizes {
  int narrowest;
  int widest;
  bool has_floats;
};

// A power of two near what was asked for, but neither longer than any box nor many registers wide. Unasked, the
// narrowest values fill a register. Floats come with more values at once, so those take two registers at most.
constexpr int lanes_for(const machine& target, const kernel_shape& shape, int phases, element_sizes sizes) {
  const int full = target.vector_bytes / sizes.narrowest;
  const int one = target.vector_bytes / sizes.widest;
  const int64 asked =
      int64{shape.lanes != 0 ? shape.lanes : lesser(full, (sizes.has_floats ? 2 : 4) * one)} * shape.vector_copies;
  int64 lanes = greater(asked / phases, lesser<int64>(asked, full));
  lanes = greater<int64>(lesser<int64>(lesser(lanes, shape.longest / phases), int64{8} * one), 2);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes)));
}

// In bytes, as a stage's kernels hold its numbers.
constexpr int number_size_of(const stage_info& stage) {
  return size_of(stage.is_stored_narrow ? stage.stored_type() : stage.type);
}

// Keeps the kernels that it has made, for later definitions to share.
class kernel_maker {
 public:
  constexpr kernel_maker(program& p, const dependence_table& deps, uniform_list& uniforms, summarizer& summaries,
                         plan<list>& out)
      : p_(p), deps_(deps), uniforms_(uniforms), summaries_(summaries), out_(out) {}

  // Returns the cost of a point. Weights are compiled in, until they are all that a third definition differs by.
  constexpr int add_or_share(definition_id d, const kernel_shape& shape) {
    const likeness own = likeness_of(p_, d, deps_[d], shape, out_, places_);
    const int first = out_.kernels.size();
    int alike = 0;
    for (const original& other : originals_) {
      if (other.looks.key.size() != own.key.size() || !(other.looks.key == own.key)) continue;
      ++alike;
      if (!other.takes_weights && !(other.looks.weights == own.weights)) continue;
      share_kernels(d, own, other);
      if (other.takes_weights) give_weights(first, own.weights);
      return other.cost;
    }
    const bool takes_weights = alike == 2;
    const list<node_id> no_weights;
    rests_on_data_ = false;
    const int cost = add_kernels(d, shape, takes_weights ? own.weights : no_weights);
    if (takes_weights) give_weights(first, own.weights);
    if (!rests_on_data_) originals_.push({own, {first, out_.kernels.size()}, cost, takes_weights});
    return cost;
  }

  // For a survey of some places. They loop only over the variables that those move with.
  constexpr slice add_survey_kernels(definition_id d, const kernel_shape& given, const list<node_id>& places) {
    kernel_shape shape{.loops = {}, .places = places};
    for (int v = deps_[d].variables.size() - 1; v >= 0; --v) {
      if (reads_along(p_.nodes, places, {deps_[d].variables[v].id}).empty()) continue;
      shape.loops.push({v});
      if (v == given.vector_variable && !deps_[d].variables[v].independent) shape.vector_variable = v;
    }
    const int first = out_.kernels.size();
    if (shape.vector_variable != none && p_.target.vector_bytes != 0) {
      move_loop_inside(shape, shape.vector_variable);
      add_kernel(d, shape, {deps_[d].nodes, {}}, {});
    }
    shape.vector_variable = none;
    if (!shape.loops.empty()) add_kernel(d, shape, {deps_[d].nodes, {}}, {});
    return {first, out_.kernels.size()};
  }

 private:
  struct original {
    likeness looks;
    slice kernels = {};
    int cost = 0;
    bool takes_weights = false;
  };

  constexpr void share_kernels(definition_id d, const likeness& own, const original& other) {
    for (int k = other.kernels.begin; k < other.kernels.end; ++k) {
      plan_kernel shared = out_.kernels[k];
      list<kernel_descriptor> descriptors;
      for (int i = shared.descriptors.begin; i < shared.descriptors.end; ++i) {
        kernel_descriptor& each = descriptors[descriptors.push(out_.descriptors[i])];
        each.stage = own.stages[other.looks.stages.find(each.stage)];
        if (each.footprint != none) each.footprint = moved_footprint(each.footprint, d, each.stage);
      }
      shared.descriptors = add_all(out_.descriptors, descriptors);
      out_.kernels.push(shared);
    }
  }

  constexpr void give_weights(int first_kernel, const list<node_id>& weights) {
    const slice own{out_.weights.size(), out_.weights.size() + weights.size()};
    for (const node_id id : weights) out_.weights.push(p_.nodes[id].value());
    for (int k = first_kernel; k < out_.kernels.size(); ++k) out_.kernels[k].weights = own;
  }

  // Spans and interval ops number variables by position, so they serve a like definition as they are.
  constexpr int moved_footprint(int number, definition_id d, stage_id stage) {
    footprint f = out_.bounds.footprints[number];
    f.definition = d;
    f.stage = stage;
    return out_.bounds.footprints.push(f);
  }

  // As scheduled; with only its fixed copies; with none; and plain. Returns the cost of a point.
  constexpr int add_kernels(definition_id d, kernel_shape shape, const list<node_id>& weights) {
    if (p_.target.vector_bytes == 0 || shape.lanes == 1 || shape.longest == 1) shape.vector_variable = none;
    if (p_.has_varying_ranges) keep_varying_ranges_plain(d, shape);
    const bool has_lanes = shape.vector_variable != none;
    interior inside{deps_[d].nodes, {}};
    if (has_lanes) inside = interior_along(d, shape.vector_variable);
    if (hoists_a_weight(p_.nodes, inside.nodes, weights)) inside = {deps_[d].nodes, {}};
    if (has_lanes) inside.nodes = with_stencils_regrouped(p_.nodes, inside.nodes);

    if (has_lanes) add_interleaved_kernels(d, shape, weights);
    if (weights.empty()) add_continuing_kernels(d, shape);
    if (weights.empty() && has_lanes) add_kernel_for_inner_rows(d, shape, inside);
    const int first = out_.kernels.size();
    const int native = p_.target.vector_bytes / number_size_of(p_.stages[p_.definitions[d].stage]);
    const bool is_wide = has_lanes && shape.lanes * shape.vector_copies > native;
    const kernel_shape fixed = with_fewer_copies(shape, true);
    kernel_shape least = with_fewer_copies(fixed, false);
    if (!(fixed.loops == shape.loops)) add_kernel(d, shape, inside, weights);
    // One total alone would wait for its own last step, so what is left of a block keeps its copies or its lanes.
    const bool is_block = is_block_of_totals(d, shape);
    if (is_block) add_narrower_kernel({shape.loops, shape.vector_variable});
    if (is_block || !(least.loops == fixed.loops) || (has_lanes && fixed.loops == shape.loops))
      add_kernel(d, fixed, inside, weights);

    // If the others serve nearly every box, the last with lanes is narrow, for short rows and the ends of sums.
    const bool is_narrow = !is_wide && !shape.is_guessed && native >= 8;
    const bool is_needed = is_wide || !(least.loops == shape.loops) || (is_narrow && inside.nodes.size() <= 256);
    if (is_wide) {
      least.lanes = 0;
      least.vector_copies = 1;
    }
    if (is_narrow) {
      least.lanes = greater(native / 4, 4);
      least.vector_copies = 1;
    }
    // Too few lanes would each wait for memory at every step of a scan, which can instead keep its values in registers.
    const scan carried = has_lanes && least.loops == shape.loops ? carried_scan_of(p_, d, deps_[d]) : scan{};
    if (carried.exists()) move_loop_inside(least, carried.variable);
    if (carried.exists() && is_narrow) {
      least.lanes = native / 2;
      add_kernel(d, least, inside, weights);
      least.lanes = greater(native / 4, 4);
      add_narrower_kernel(least);
    } else if (has_lanes && is_needed && !(is_narrow && can_be_spared(d, shape))) {
      if (least.loops == shape.loops)
        add_narrower_kernel(least);
      else
        add_kernel(d, least, inside, weights);
    }
    if (shape.vector_variable == 0 && may_overlap(d)) let_rows_join(d, first);
    shape = least;
    shape.vector_variable = none;
    if (!has_lanes && p_.has_varying_ranges && has_uneven_loops(p_.nodes, deps_[d]))
      add_dense_kernel(d, shape, weights);
    return add_kernel(d, shape, {deps_[d].nodes, {}}, weights);
  }

  constexpr interior interior_along(definition_id d, int vector_variable, bool and_across = false) {
    dependences masked = deps_[d];
    masked.nodes = edge_masker(p_, d, deps_[d], vector_variable).run();
    return interior_of(p_, d, masked, and_across ? ~0U : 1U << vector_variable, summaries_);
  }

  // A constant edge across the rows costs a branch for each read and vector, which would be most of a wide star's time.
  constexpr void add_kernel_for_inner_rows(definition_id d, const kernel_shape& shape, const interior& along_rows) {
    constexpr int many_tests = 8;
    int tests = 0;
    for (const node_id id : along_rows.nodes)
      if (p_.nodes[id].op == opcode::inside && !p_.nodes[id].is_pinned()) ++tests;
    if (tests < many_tests || p_.stages[p_.definitions[d].stage].definitions[0] != d) return;

    interior inside = interior_along(d, shape.vector_variable, true);
    inside.nodes = with_stencils_regrouped(p_.nodes, inside.nodes);
    if (inside.guards.size() > along_rows.guards.size()) add_kernel(d, shape, inside, {});
  }

  constexpr void add_interleaved_kernels(definition_id d, const kernel_shape& given, const list<node_id>& weights) {
    const stage_info& stage = p_.stages[p_.definitions[d].stage];
    if (stage.definitions[0] != d || stage.is_window_sum || p_.has_varying_ranges) return;
    interleaving guess = interleaving_guesser(p_, d, deps_[d]).run();
    for (const shape_loop& each : given.loops) {
      if (each.variable != guess.variable || each.fixed.empty() || guess.counts.empty()) continue;
      guess.counts.clear();
      if (each.fixed.begin == 0 && each.copies <= max_phases) guess.counts.push(each.copies);
    }
    for (const int count : guess.counts) {
      const dependences known = with_channel_count(p_, deps_[d], guess, count);
      interior inside = interior_of(p_, d, known, 1U << guess.lanes, summaries_);
      if (hoists_a_weight(p_.nodes, inside.nodes, weights)) return;
      inside.nodes = with_stencils_regrouped(p_.nodes, inside.nodes);

      const array_layout layout{guess.dimension, count, guess.row_dimension()};
      for (const stage_id array : guess.arrays) out_.stages[array].layout = layout;
      add_kernel(d, interleaved_shape(given, guess, count), inside, weights);
      for (const stage_id array : guess.arrays) out_.stages[array].layout = {};

      plan_kernel& kernel = out_.kernels.back();
      kernel.interleaved = layout;
      for (int i = kernel.descriptors.begin; i < kernel.descriptors.end; ++i)
        out_.descriptors[i].is_interleaved = guess.arrays.contains(out_.descriptors[i].stage);
      if (may_overlap(d) && treats_channels_alike(p_, deps_[d], guess)) run_as_numbers(out_.code, kernel.code, count);
    }
  }

  // Lanes along the row, in the innermost loop, and the channels side by side.
  static constexpr kernel_shape interleaved_shape(const kernel_shape& given, const interleaving& guess, int count) {
    kernel_shape shape{given.loops, guess.lanes};
    for (shape_loop& each : shape.loops) {
      if (each.fixed.empty()) each.copies = lesser(each.copies, 2);
      if (each.variable == guess.variable) each = {each.variable, count, {0, count}};
      if (each.variable == guess.lanes) each = {each.variable};
    }
    move_loop_inside(shape, guess.lanes);
    return shape;
  }

  // For a sliding sum, one with lanes and one without. Its own last point must be a plain load.
  constexpr void add_continuing_kernels(definition_id d, kernel_shape shape) {
    const stage_id stage = p_.definitions[d].stage;
    const int axis = p_.outputs.contains(stage) ? none : sliding_axis_of(p_, stage);
    if (axis == none || p_.stages[stage].is_dense) return;
    const dependences continued = continued_along(p_, d, deps_[d], axis);
    const int first = out_.kernels.size();
    shape = with_fewer_copies(shape, false);
    if (const int v = shape.vector_variable; v != none && v == out_.stages[stage].layout.dense &&
                                             phases_of(p_.nodes, continued.nodes, p_.target_of(d).in[v]) == 1)
      add_kernel(d, shape, interior_of(p_, d, continued, 1U << v, summaries_), {});
    shape.vector_variable = none;
    add_kernel(d, shape, {continued.nodes, {}}, {});

    const node_id is_valid = has_terms(p_, d);
    for (int k = first; k < out_.kernels.size(); ++k) {
      plan_kernel& kernel = out_.kernels[k];
      kernel.continues_along = axis;
      kernel.required = p_.nodes[is_valid].op == opcode::constant ? none : uniforms_.include(is_valid);
      kernel.may_overlap = false;  // What lies before its box must be computed first.
      kernel.masks_tail = true;    // Its stores need no mask, since it gives the same values again.
    }
  }

  // Sparse rows have only scalar kernels, which would run out of registers for the strides.
  constexpr void add_dense_kernel(definition_id d, kernel_shape shape, const list<node_id>& weights) {
    shape.needs_dense_lines = true;
    add_kernel(d, shape, {deps_[d].nodes, {}}, weights);
  }

  // Such a range runs inside all the kernel's loops, a step at a time, so no copies can take turns.
  constexpr void keep_varying_ranges_plain(definition_id d, kernel_shape& shape) {
    bool has_any = false;
    for (const shape_loop& each : shape.loops) {
      const node_id variable = make_variable(p_.nodes, deps_[d].variables[each.variable].id);
      if (betweens_of(p_.nodes, deps_[d].nodes, variable).empty()) continue;
      has_any = true;
      if (each.variable == shape.vector_variable) shape.vector_variable = none;
    }
    for (shape_loop& each : shape.loops)
      if (has_any && !deps_[d].variables[each.variable].independent) each = {each.variable};
  }

  // Narrow kernels would be a third of a long plan's compile time, so it leaves short rows to the plain kernel.
  constexpr bool can_be_spared(definition_id d, const kernel_shape& shape) const {
    constexpr int long_plan = 256;
    for (const shape_loop& each : shape.loops)
      if (each.copies > 1) return false;
    return out_.code.size() >= long_plan && (may_overlap(d) || out_.kernels.back().masks_tail);
  }

  static constexpr kernel_shape with_fewer_copies(kernel_shape shape, bool keeps_fixed) {
    for (shape_loop& each : shape.loops)
      if (each.fixed.empty() || !keeps_fixed) each = {each.variable};
    return shape;
  }

  constexpr void let_rows_join(definition_id d, int first_kernel) {
    const joined_rows rows = joined_rows_of(p_, d, deps_[d], summaries_);
    for (int k = first_kernel; k < out_.kernels.size() && rows.is_possible; ++k) {
      plan_kernel& kernel = out_.kernels[k];
      kernel.joins_rows = true;
      kernel.row_guards = add_all(out_.guards, rows.guards);
      for (int i = kernel.descriptors.begin; i < kernel.descriptors.end; ++i)
        out_.descriptors[i].joins_rows = rows.stages.contains(out_.descriptors[i].stage);
    }
  }

  // Computing a point twice is harmless, unless it reads what was there.
  constexpr bool may_overlap(definition_id d) const {
    for (const node_id read : deps_[d].reads)
      if (p_.stages[p_.nodes[read].stage()].is_destination) return false;
    return p_.stages[p_.definitions[d].stage].definitions[0] == d;
  }

  // Whether each lane has elements of its own, and only stores write them.
  constexpr bool can_mask(definition_id d, const kernel_shape& shape, slice code) const {
    if (!deps_[d].variables[shape.vector_variable].independent) return false;
    for (int i = code.begin; i < code.end; ++i)
      if (out_.code[i].op == opcode::scatter) return false;
    return true;
  }

  // Whether several vectors of totals, in each of several unrolled copies, stay in registers, as a product's do.
  constexpr bool is_block_of_totals(definition_id d, const kernel_shape& shape) const {
    constexpr int least_copies = 4;
    const int native = p_.target.vector_bytes / number_size_of(p_.stages[p_.definitions[d].stage]);
    if (shape.vector_variable == none || shape.lanes * shape.vector_copies <= native) return false;
    bool has_copies = false;
    for (const shape_loop& each : shape.loops)
      has_copies = has_copies ||
                   (each.copies >= least_copies && each.fixed.empty() && deps_[d].variables[each.variable].independent);
    return has_copies && (deps_[d].combine != opcode::assign || !plain_reductions(p_, deps_[d]).empty());
  }

  // A bit for each independent one that none of the reads moves with.
  constexpr unsigned variables_not_in(definition_id d, const list<node_id>& reads) const {
    unsigned bits = 0;
    for (int v = 0; v < deps_[d].variables.size(); ++v)
      if (const free_variable each = deps_[d].variables[v];
          each.independent && reads_along(p_.nodes, reads, {each.id}).empty())
        bits |= 1U << v;
    return bits;
  }

  // Returns how many there are.
  constexpr int give_lanes(list<kernel_loop>& loops, const kernel_shape& shape) const {
    for (kernel_loop& each : loops) {
      if (each.variable != shape.vector_variable) continue;
      const int lanes = lanes_for(p_.target, shape, each.alignment, sizes_);
      each.block = each.alignment * lanes;
      return lanes;
    }
    return 1;
  }

  // The last kernel again, with the lanes of `shape`.
  constexpr void add_narrower_kernel(const kernel_shape& shape) {
    plan_kernel kernel = out_.kernels.back();
    list<kernel_loop> loops;
    for (int l = kernel.loops.begin; l < kernel.loops.end; ++l) loops.push(out_.kernel_loops[l]);
    const int lanes = give_lanes(loops, shape);
    if (lanes == kernel.lanes) return;
    kernel.lanes = lanes;
    kernel.loops = add_all(out_.kernel_loops, loops);
    out_.kernels.push(kernel);
  }

  constexpr int add_kernel(definition_id d, const kernel_shape& shape, const interior& inside,
                           const list<node_id>& weights) {
    kernel_builder builder(p_, out_.stages, uniforms_, summaries_, d, deps_[d], inside.nodes, shape, weights);
    list<kernel_descriptor>& descriptors = builder.accesses.addresses.descriptors;
    emitter layout(builder.graph, out_.code);

    const int size = number_size_of(p_.stages[p_.definitions[d].stage]);
    sizes_ = {lesser(layout.narrowest, size), greater(layout.widest, size), layout.has_floats};
    const int lanes = give_lanes(builder.nest.loops, shape);
    for (int i = 0; i < descriptors.size(); ++i)
      if (kernel_descriptor& each = descriptors[i]; each.dense != none && !each.is_required)
        each.footprint = summaries_.add_footprint(d, each.stage, builder.accesses.descriptor_reads[i], true);
    for (int i = 0; i < descriptors.size() && is_block_of_totals(d, shape); ++i)
      if (kernel_descriptor& each = descriptors[i]; each.dense == 0 && !each.written && p_.stages[each.stage].rank > 1)
        each.reused_along = variables_not_in(d, builder.accesses.descriptor_reads[i]);
    rests_on_data_ = rests_on_data_ || builder.accesses.rests_on_data;

    const slice code = layout.run();
    const stage_id stage = p_.definitions[d].stage;
    if (p_.stages[stage].has_alike_values && shape.vector_variable == 0 && may_overlap(d))
      run_as_numbers(out_.code, code, p_.stages[stage].value_count);
    if (p_.target.vector_bytes > 16 && sizes_.narrowest < 4) keep_lanes_in_blocks(out_.code, code, sizes_.narrowest);
    const bool may_stream = lanes > 1 && out_.stages[stage].is_whole && p_.stages[stage].definitions.size() == 1;
    const bool masks_tail = lanes > 1 && !may_overlap(d) && can_mask(d, shape, code);
    for (int i = code.begin; i < code.end && (masks_tail || may_stream); ++i)
      if (out_.code[i].op == opcode::store) out_.code[i].step = masks_tail ? store_is_masked : store_may_stream;
    out_.kernels.push({code,
                       add_all(out_.kernel_loops, builder.nest.loops),
                       add_all(out_.descriptors, descriptors),
                       add_all(out_.guards, inside.guards),
                       lanes,
                       shape.vector_variable,
                       builder.expressions.coordinate_limit,
                       may_overlap(d),
                       masks_tail,
                       false,
                       {}});
    return layout.cost + 1;
  }

  program& p_;
  const dependence_table& deps_;
  uniform_list& uniforms_;
  summarizer& summaries_;
  plan<list>& out_;
  list<original> originals_;
  node_map<int> places_;
  element_sizes sizes_ = {};    // Of the last kernel.
  bool rests_on_data_ = false;  // Of any kernel of the definition in hand.
};

}  // namespace pleat::detail
