// Writes the CPU's loop directives for a definition that has none. Its producers have been inlined by then.
#pragma once

#include "../analysis/scatters.hpp"
#include "placement_state.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

inline constexpr int max_unrolled_nodes = 2048;

// Adds directives for one definition.
class loop_writer {
 public:
  constexpr loop_writer(program& p, definition_id d, const dependences& deps) : p_(p), d_(d), deps_(deps) {}

  constexpr variable_id name_of(int v) const { return loop_name(p_, deps_, v); }

  constexpr void note(directive_kind kind, const list<variable_id>& names, int64 factor = 0) const {
    p_.directives.push(
        {kind, p_.definitions[d_].stage, ordinal_of(p_, d_), names, factor != 0, factor, 0, no_stage, true});
  }

  // The variable's name stays with the inner loop. Returns the outer's.
  constexpr variable_id split(int v, variable_id outer, int64 factor) const {
    note(directive_kind::split, {name_of(v), outer, name_of(v)}, factor);
    return outer;
  }

 private:
  program& p_;
  definition_id d_;
  const dependences& deps_;
};

// How much a definition matters.
struct importance {
  double reads = 0;      // For a point, before inlining.
  double share = 1;      // Of the estimated call's work.
  double over_mean = 1;  // Its work, over that of the mean stored definition.
};

// Chooses what to unroll, how to cut strips and tiles, and the order of the loops.
class loop_chooser {
 public:
  constexpr loop_chooser(program& p, definition_id d, const dependences& deps, const roles& parts,
                         const loop_names& names)
      : p_(p),
        d_(d),
        deps_(deps),
        r_(parts),
        names_(names),
        out_(p, d, deps),
        copies_(deps.variables.size(), 1),
        all_copies_(deps.assignments),
        native_(p.target.vector_bytes / size_of(p.target_of(d).type)),
        ranges_move_(!works_on_one_element(p, d, deps)) {}

  // It has `rows` of its strips' variable at a time.
  constexpr void in_a_group(double rows, const importance& own) {
    choose_copies(rows, own, false);
    reorder(inner_loops(r_.others.size()));
    unroll_and_vectorize();
  }

  constexpr void at_root(const group& g, const importance& own) {
    if (r_.strips == none || r_.is_tiny) return in_a_group(1, own);
    choose_copies(infinity, own, g.fused_producers == 0);

    const bool is_one_row = r_.strips == r_.lanes;
    const int64 rows = is_one_row ? 128 : rows_of_strip(g);
    list<variable_id> outer{out_.split(r_.strips, names_.strip, rows)};
    const int64 slice = points_that_fit(g, rows);
    const bool has_band = !r_.is_total && r_.across > 0 && (g.uncut >> few_of_second & 1) == 0;
    if (has_band) outer.push(out_.split(r_.others[0], names_.band, int64{8} * copies_[r_.others[0]]));
    if (!is_one_row && !r_.is_total && r_.lanes != none && deps_.variables[r_.lanes].independent &&
        (g.uncut >> short_rows & 1) == 0)
      outer.push(out_.split(r_.lanes, names_.tile, scaled(tile_width(slice), greater(lanes_, 16))));

    // A few planes stay together, since in an interleaved array they share their cache lines.
    int inside = r_.others.size();
    if (const int plane = r_.across; !r_.is_total && plane < inside) {
      const int v = r_.others[plane];
      if ((g.uncut >> (plane == 0 ? few_of_second : few_of_the_rest) & 1) == 0 && r_.extents[v] == 0 && copies_[v] == 1)
        outer.push(out_.split(v, names_.block, max_short_extent));
      if ((g.uncut >> few_of_the_rest & 1) == 0) inside = plane + 1;
      for (int i = inside; i < r_.others.size(); ++i) outer.push(out_.name_of(r_.others[i]));
    }

    list<variable_id> order = inner_loops(inside);
    order.append(outer);
    reorder(order);
    for (const variable_id name : outer) out_.note(directive_kind::parallel, {name});
    out_.note(directive_kind::grain, {names_.strip}, scaled(points_of_strip(g), 1));
    if (has_band) out_.note(directive_kind::grain, {names_.band}, scaled(slice * rows, 1));
    unroll_and_vectorize();
  }

  // The user computes others inside it, so its loops must stay where compute_at expects them.
  constexpr void as_written() const {
    const int last = plain_nest(p_, deps_).order.back();
    if (!r_.is_scalar) out_.note(directive_kind::vectorize, {out_.name_of(r_.lanes)});
    if (deps_.variables.size() > 1 && last != r_.lanes && deps_.variables[last].independent)
      out_.note(directive_kind::parallel, {out_.name_of(last)});
  }

 private:
  constexpr node_id node_of(int v) const { return make_variable(p_.nodes, deps_.variables[v].id); }
  constexpr bool has_free_lanes() const { return r_.lanes != none && deps_.variables[r_.lanes].independent; }

  // Tests shorten every run, so that small arrays cross tiles too.
  constexpr int64 scaled(int64 points, int64 least) const { return greater(points * p_.target.min_run / 256, least); }

  constexpr bool try_copies(int v, int64 count) {
    if (count < 2 || int64{all_copies_} * count * deps_.nodes.size() > max_unrolled_nodes || all_copies_ * count > 64)
      return false;
    if (starts_ranges_by_data(p_.nodes, deps_, deps_.variables[v].id)) return false;
    all_copies_ *= copies_[v] = static_cast<int>(count);
    return true;
  }

  constexpr void choose_copies(double rows, const importance& own, bool is_alone) {
    for (const int v : r_.cases)
      if (r_.lanes != none || !r_.ranges.empty()) try_copies(v, r_.extents[v]);
    if (r_.is_total) return choose_totals();
    if (p_.stages[p_.definitions[d_].stage].is_window_sum) return choose_long_steps();
    if (has_uneven_loops(p_.nodes, deps_) || has_folds()) return choose_few_points();

    const bool has_loops = write_out_ranges() || !plain_reductions(p_, deps_).empty();
    if (has_loops && has_free_lanes()) return choose_accumulators(rows);
    if (r_.across < r_.others.size() && r_.lanes != none && r_.extents[r_.others[r_.across]] == 0 &&
        is_mostly_shared(r_.others[r_.across], 2))
      try_copies(r_.others[r_.across], 3);  // Most often they are colours.
    if (r_.strips == none || r_.strips == r_.lanes) return;

    // Scans side by side hide each other's latency.
    const int phases = phases_of(p_.nodes, deps_.nodes, node_of(r_.strips));
    int count = r_.lanes == none && !r_.ranges.empty() ? 8 : rows_to_unroll(phases, own, is_alone);
    while (count > 1 && (count > rows || !try_copies(r_.strips, count))) count = count == phases ? 1 : count / 2;
  }

  constexpr bool has_folds() const {
    for (const node_id id : deps_.nodes)
      if (is_fold(p_.nodes[id])) return true;
    return false;
  }

  // Points that run side by side wait for the slowest, and each has a state. Two vectors hide each other's latency.
  constexpr void choose_few_points() {
    if (has_free_lanes()) lanes_ = 2 * native_;
  }

  // Along the lanes, each step of a sliding sum waits for the last one's store.
  constexpr void choose_long_steps() {
    if (has_free_lanes() && sliding_axis_of(p_, p_.definitions[d_].stage) == r_.lanes) lanes_ = 4 * native_;
  }

  // A few totals take each row side by side.
  constexpr void choose_totals() {
    constexpr int max_side_by_side = 12;
    for (const int v : r_.ranges)
      if (deps_.variables[v].independent && all_copies_ * r_.extents[v] <= max_side_by_side)
        try_copies(v, r_.extents[v]);
    if (all_copies_ == 1 && !plain_reductions(p_, deps_).empty()) lanes_ = 8 * native_;
  }

  // Returns whether a total is still carried round a loop.
  constexpr bool write_out_ranges() {
    if (ranges_move_ || !has_free_lanes()) return false;
    int64 terms = 1;
    for (const int v : r_.ranges) terms = lesser<int64>(terms * r_.extents[v], max_terms_written_out + 1);
    bool are_written = terms != 0 && terms <= max_terms_written_out && deps_.combine != opcode::assign;
    for (const int v : r_.ranges)
      are_written = are_written && !names_reduction(p_, deps_, out_.name_of(v)) && try_copies(v, r_.extents[v]);
    return !r_.ranges.empty() && !are_written;
  }

  // Enough totals to keep the multipliers busy, along whichever variable lets them share the most loads.
  constexpr void choose_accumulators(double rows) {
    constexpr int many_reads = 16;  // For each value. Their terms overlap well enough, and more lanes would spill.
    const bool has_many_reads = deps_.reads.size() > many_reads * deps_.assignments;
    lanes_ = (has_many_reads ? 1 : all_copies_ == 1 && r_.strips == r_.lanes ? 8 : 2) * native_;
    if (all_copies_ > max_short_extent) return;
    list<int> candidates = r_.others;
    if (r_.strips != r_.lanes) candidates.push(r_.strips);
    for (const int v : candidates)
      if (is_mostly_shared(v, 4) && (v != r_.strips || rows >= 6) &&
          try_copies(v, r_.extents[v] == 0 ? 6 / all_copies_ : lesser<int64>(6 / all_copies_, r_.extents[v]))) {
        has_panels_ = true;
        // With 32 registers, 24 hold totals.
        if (p_.target.vector_bytes == 64 && deps_.reads.size() <= max_short_extent) lanes_ = 4 * native_;
        return;
      }
    if (r_.strips != r_.lanes) try_copies(r_.strips, static_cast<int64>(lesser(rows, 4.0)) / all_copies_);
  }

  // Whether at least one in `fraction` of the loads along the lanes stand still as `v` moves.
  constexpr bool is_mostly_shared(int v, int fraction) const {
    const node_id lanes = node_of(r_.lanes);
    const node_id other = node_of(v);
    node_map<int> moves;
    int loads = 0;
    int shared = 0;
    for (const node_id id : deps_.nodes) {
      const node& n = p_.nodes[id];
      int with = id == lanes ? 1 : id == other ? 2 : 0;
      for (int i = 0; i < n.count; ++i) with |= moves[n.in[i]];
      moves.set(id, with);
      if (n.op == opcode::read && n.stage() != p_.definitions[d_].stage) {
        loads += with & 1;
        shared += with == 1 ? 1 : 0;
      }
    }
    return shared > 0 && shared * fraction >= loads;
  }

  // Unrolled rows take long to compile. A pair saves little in a stage that waits for memory, and no number of them
  // matters in the coarse levels of a pyramid.
  constexpr int rows_to_unroll(int phases, const importance& own, bool is_alone) const {
    if (own.over_mean < 1.0 / 8) return 1;
    if (phases > 1) return phases;
    const int rows = rows_that_share_loads(own.reads);
    return rows == 2 && is_alone && own.share < 1.0 / 32 ? 1 : rows;
  }

  constexpr int rows_that_share_loads(double reads_as_written) const {
    const variable_id variable = deps_.variables[r_.strips].id;
    int shared = 0;
    for (const node_id id : deps_.reads)
      for (int d = 1; d < p_.nodes[id].count; ++d) {
        const node* index = &p_.nodes[p_.nodes[id].in[d]];
        if (is_edge(index->op)) index = &p_.nodes[index->in[0]];
        if (is_offset(p_.nodes, *index))
          shared +=
              p_.nodes[index->in[0]].op == opcode::variable && p_.nodes[index->in[0]].variable() == variable ? 1 : 0;
      }
    const int size = all_copies_ / deps_.assignments * deps_.nodes.size();
    if (shared < 4 || !has_free_lanes() || size > 320) return 1;
    if (deps_.reads.size() > reads_as_written && size <= 40 && r_.cases.empty()) return 8;
    return (shared >= 16 || deps_.reads.size() > reads_as_written) && size <= 160 ? 4 : 2;
  }

  constexpr int64 rows_of_strip(const group& g) const {
    const bool transposes = has_free_lanes() && runs_along_rows(p_, deps_.reads, deps_.variables[r_.strips].id) &&
                            !runs_along_rows(p_, deps_.reads, deps_.variables[r_.lanes].id) && lanes_ == 0 &&
                            deps_.variables[r_.strips].dimension != 0;
    const int own = greater(transposes ? 64 : 1, rows_for_window_sum(p_, p_.definitions[d_].stage));
    const int64 least = greater(own, g.fused_producers > 0 ? g.least_rows : 1);
    return ceil_divide(least, copies_[r_.strips]) * copies_[r_.strips];
  }

  // Long enough to repay the driver, and short enough to share out, or for fused producers to stay in the cache.
  constexpr int64 points_of_strip(const group& g) const {
    constexpr double long_reduction = 256;
    constexpr int uses_of_a_panel = 256;  // Enough to repay copying it.
    if (has_panels_) return int64{uses_of_a_panel} * lanes_;
    if (g.most_fused_points >= long_reduction || g.most_fused_operations >= 32 * long_reduction) return 1;
    const int in_a_word = greater(4 / p_.stages[p_.definitions[d_].stage].bytes_per_point(), 1);
    const bool is_one_long_scatter = r_.strips == r_.lanes && scatters_terms(p_, d_, deps_);
    const int64 cheap =
        r_.is_total ? (is_one_long_scatter ? 16384 : 65536) : in_a_word * (g.fused_producers > 0 ? 6144 : 16384);
    return lanes_ != 0 && !r_.is_total ? cheap / 16 : cheap * 64 / greater(deps_.nodes.size(), 64);
  }

  // How many points a strip may have in each of its rows, for its fused producers to stay in the cache.
  constexpr int64 points_that_fit(const group& g, int64 rows) const {
    const double own = 16 * g.slice;
    const double bytes = own + 1.5 * (g.halo_bytes + static_cast<double>(rows) * g.row_bytes);
    return static_cast<int64>(p_.target.cache_bytes * g.slice / bytes) + 1;
  }

  constexpr int64 tile_width(int64 points) const {
    // What the copies share then stays in the cache from strip to strip.
    if (has_panels_) return lanes_;
    if (ranges_move_ && !r_.ranges.empty()) return 512;
    int64 planes = r_.across == 0 && !r_.others.empty() ? max_short_extent : 1;
    planes *= deps_.assignments;
    for (const int v : r_.cases) planes *= greater<int64>(r_.extents[v], 1);
    return greater<int64>(points / planes / 256, 1) * 256;
  }

  // Whether each step along the lanes scatters to a few places, which can share its work.
  constexpr bool has_taps() const {
    for (const int v : r_.ranges)
      if (r_.extents[v] == 0 || r_.extents[v] > max_short_extent) return false;
    return r_.is_total && scatters_terms(p_, d_, deps_);
  }

  // A running total stays in registers if its ranges are innermost, as does the state of a cascade. A lone scan runs
  // along whole rows instead.
  constexpr list<variable_id> inner_loops(int others) const {
    list<int> order = r_.cases;
    const bool is_cascade = p_.stages[p_.definitions[d_].stage].unread_values > 0;
    const bool lanes_come_first = (r_.is_total && !has_taps()) || (has_free_lanes() && ranges_move_ && !is_cascade);
    if (lanes_come_first) order.push(r_.lanes);
    list<int> ranges = r_.ranges;
    if (r_.lanes != none && !lanes_come_first && !has_free_lanes())
      ranges.insert(has_taps() ? ranges.size() : 0, r_.lanes);
    order.append(ranges);
    if (has_free_lanes() && !lanes_come_first) order.push(r_.lanes);
    for (int i = 0; i <= others; ++i) {
      if (i == (r_.is_total ? others : r_.across) && r_.strips != none) order.include(r_.strips);
      if (i < others) order.push(r_.others[i]);
    }
    list<variable_id> names;
    for (const int v : order) names.push(out_.name_of(v));
    return names;
  }

  constexpr void reorder(const list<variable_id>& order) const {
    const nest plain = plain_nest(p_, deps_);
    bool differs = order.size() != plain.order.size();
    for (int i = 0; i < order.size() && !differs; ++i) differs = plain.loops[plain.order[i]].name != order[i];
    if (differs && order.size() > 1) out_.note(directive_kind::reorder, order);
  }

  constexpr void unroll_and_vectorize() const {
    for (int v = 0; v < copies_.size(); ++v)
      if (copies_[v] > 1) out_.note(directive_kind::unroll, {out_.name_of(v)}, copies_[v]);
    if (!r_.is_scalar) out_.note(directive_kind::vectorize, {out_.name_of(r_.lanes)}, lanes_);
  }

  program& p_;
  definition_id d_;
  const dependences& deps_;
  const roles& r_;
  const loop_names& names_;
  loop_writer out_;
  list<int> copies_;
  int all_copies_;  // Counting each assignment as one.
  int native_;
  int lanes_ = 0;  // 0 for the native width.
  bool ranges_move_;
  bool has_panels_ = false;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
