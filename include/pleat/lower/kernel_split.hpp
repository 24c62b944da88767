// Divides a definition's loops between the driver and the kernel.
#pragma once

#include "../analysis/long_sums.hpp"
#include "../kernel/shape.hpp"
#include "../schedule/loops.hpp"
#include "windows.hpp"

namespace pleat::detail {

// A definition's loops, and which of them the driver runs.
struct kernel_split {
  nest loops;
  list<int> levels;  // For each loop.
  list<int> driven;  // Outermost first.
  list<int> inside;  // The kernel's, innermost first.
  int by_runs = none;
};

// The kernel takes the innermost loops, up to the first that is parallel or has a producer in it.
class kernel_splitter {
 public:
  constexpr kernel_splitter(program& p, definition_id d, const dependences& deps, const windows& seen)
      : p_(p), d_(d), deps_(deps), seen_(seen) {}

  // `slides_further_out` says of each position whether a stage computed there is stored outside an enclosing loop.
  constexpr kernel_split divide(const nest& given, const list<int>& levels, const list<bool>& slides_further_out) {
    result_.loops = given;
    nest& n = result_.loops;
    result_.levels.grow_to(n.loops.size(), none);
    for (int position = 0; position < n.order.size(); ++position) result_.levels[n.order[position]] = levels[position];
    pass_modes_through_fusions();
    for (int l = 0; l < n.loops.size(); ++l) fix_factor(l);
    for (int position = levels.size() - 1; position >= 0; --position)
      if (levels[position] != none) lengthen(position, slides_further_out[position]);
    fuse_parallel_loops();
    take_kernel_loops();
    if (!result_.driven.empty()) merge_small_tasks(result_.driven.back());
    if (n.loops.size() > max_loops) refuse_stage(p_, stage(), "has more than ", max_loops, " loops; split it less");
    return result_;
  }

  constexpr kernel_shape shape() const {
    const nest& n = result_.loops;
    kernel_shape shape;
    list<int> placed;
    const auto place = [&](int v) {
      if (placed.include(v) == shape.loops.size()) shape.loops.insert(0, {v});
    };
    for (const int l : result_.inside)
      if (!is_block(l)) place(variable_of(l));
    for (const int l : result_.inside) place(variable_of(l));
    for (int v = 0; v < deps_.variables.size(); ++v) place(v);

    int all_copies = 1;
    // A long sum is spilled only between the steps of its loops.
    int64 most_turns = is_long_sum(p_, d_, deps_) ? spill_period_of(deps_.terms) : INT_MAX;
    for (shape_loop& each : shape.loops) {
      int64 copies = 1;
      int64 longest = seen_.constant_extent(d_, each.variable);
      for (int l = 0; l < n.loops.size(); ++l) {
        const loop& other = n.loops[l];
        if (other.track != each.variable) continue;
        if (!result_.inside.contains(l)) {
          longest = other.min_points != 0 ? longest : lesser(longest == 0 ? max_step : longest, other.step);
        } else if (other.mode == loop_mode::vector) {
          shape.vector_variable = each.variable;
          shape.lanes = other.factor;
        } else if (other.mode == loop_mode::unrolled && is_block(l)) {
          copies = lesser<int64>(copies * other.factor, max_copies + 1);
        }
      }
      if (longest != 0) copies = lesser(copies, longest);
      if (each.variable == shape.vector_variable) {
        shape.vector_copies = static_cast<int>(copies);
        shape.longest = longest == 0 || longest > short_row ? max_step : longest;
        continue;
      }
      if (!deps_.variables[each.variable].independent) {
        copies = lesser(copies, most_turns);
        most_turns /= copies;
      }
      each.copies = static_cast<int>(copies);
      if (copies > 1 && seen_.constant_interval(d_, each.variable).extent() == copies) {
        each.fixed = seen_.constant_interval(d_, each.variable);
      } else if (copies > 1 && copies == channels_of(each.variable)) {
        each.fixed = {0, each.copies};
        shape.is_guessed = true;
      }
      all_copies = lesser(all_copies * each.copies, max_copies + 1);
    }
    if (all_copies > max_copies) refuse_unrolling(p_, stage(), no_variable, all_copies);
    return shape;
  }

 private:
  constexpr stage_id stage() const { return p_.definitions[d_].stage; }
  constexpr int variable_of(int l) const { return result_.loops.variable_of(l); }

  constexpr int channels_of(int v) const {
    const free_variable each = deps_.variables[v];
    if (each.dimension == none) return 0;
    return channels_in(cases_of(p_.nodes, deps_.nodes, each.id), each.dimension, p_.stages[stage()].rank);
  }

  // Copies of an ordered range may be jammed only if no other loop has an order to keep, or it is whole and innermost.
  constexpr bool may_jam(int v) const {
    int ordered = 0;
    for (const free_variable each : deps_.variables) ordered += each.independent ? 0 : 1;
    return deps_.variables[v].independent || deps_.combine != opcode::assign || ordered == 1;
  }

  constexpr bool is_block(int l) const {
    const loop& each = result_.loops.loops[l];
    return each.factor != 0 && variable_of(l) != none && may_jam(variable_of(l));
  }

  constexpr void pass_modes_through_fusions() {
    nest& n = result_.loops;
    for (int l = n.loops.size() - 1; l >= 0; --l) {
      loop& each = n.loops[l];
      const track& t = n.tracks[each.track];
      if (t.variable != none || each.mode == loop_mode::serial || each.mode == loop_mode::parallel) continue;
      const bool is_whole = each.mode == loop_mode::unrolled && each.coarser == none;
      if (each.factor == 0 && each.mode == loop_mode::unrolled && !is_whole)
        each.factor = static_cast<int>(lesser<int64>(n.loops[each.coarser].step / each.step, max_copies));
      n.loops[t.inner].mode = each.mode;
      n.loops[t.inner].factor = each.factor;
      if (is_whole) n.loops[t.outer].mode = each.mode;
      each.mode = loop_mode::serial;
      each.factor = 0;
      l = n.loops.size();
    }
  }

  // A whole unrolled loop has as many copies as iterations, and a short vector loop as many lanes.
  constexpr void fix_factor(int l) {
    loop& each = result_.loops.loops[l];
    if (each.factor != 0 || (each.mode != loop_mode::unrolled && each.mode != loop_mode::vector)) return;
    const loop* coarser = each.coarser == none ? nullptr : &result_.loops.loops[each.coarser];
    int64 extent = coarser != nullptr && coarser->min_points == 0 ? coarser->step : max_step;
    if (each.mode == loop_mode::vector) {
      if (extent <= 32) each.factor = static_cast<int>(extent);
      return;
    }
    if (const int64 whole = seen_.constant_extent(d_, variable_of(l)); whole != 0) extent = lesser(extent, whole);
    if (extent == max_step) refuse_unrolling(p_, stage(), deps_.variables[variable_of(l)].id, 0);
    each.factor = static_cast<int>(lesser<int64>(ceil_divide(extent, each.step), max_copies + 1));
  }

  // A loop level in the innermost run of loops would be reached every few points, so it takes a long piece of the row.
  constexpr void lengthen(int position, bool whole_row) {
    nest& n = result_.loops;
    loop& each = n.loops[n.order[position]];
    if (each.step >= p_.target.min_run) return;
    for (int i = 0; i < position; ++i)
      if (const loop& inner = n.loops[n.order[i]]; inner.track != each.track && inner.mode != loop_mode::unrolled)
        return;
    if (each.coarser != none && n.order.find(each.coarser) > position) {
      each.step = n.loops[each.coarser].min_points != 0 ? max_step : n.loops[each.coarser].step;
    } else if (each.coarser == none && n.tracks[each.track].variable != none) {
      const bool is_row = whole_row && position + 1 < n.order.size() && each.mode != loop_mode::parallel;
      each.step = is_row ? max_step : each.step * ceil_divide(int64{8} * p_.target.min_run, each.step);
    } else {
      return;
    }
    keep_mode_inside(position);
  }

  // The kernel needs a loop of its own along the longer piece.
  constexpr void keep_mode_inside(int position) {
    nest& n = result_.loops;
    const int l = n.order[position];
    if (n.finer_than(l) != none) return;
    const bool is_parallel = n.loops[l].mode == loop_mode::parallel;
    n.order.insert(position, n.loops.push({no_variable, n.loops[l].track, l, 1,
                                           is_parallel ? loop_mode::serial : n.loops[l].mode, n.loops[l].factor}));
    result_.levels.push(none);
    if (!is_parallel) {
      n.loops[l].mode = loop_mode::serial;
      n.loops[l].factor = 0;
    }
  }

  constexpr bool is_free(int l) const {
    for (const int part : result_.loops.unfused(l))
      if (!deps_.variables[variable_of(part)].independent) return false;
    return true;
  }

  // So that three channels of many strips keep more than three threads busy.
  constexpr void fuse_parallel_loops() {
    nest& n = result_.loops;
    for (int position = 0; position + 1 < n.order.size(); ++position) {
      const int inner = n.order[position];
      const int outer = n.order[position + 1];
      if (n.loops[inner].mode != loop_mode::parallel || n.loops[outer].mode != loop_mode::parallel) continue;
      if (result_.levels[outer] != none || !is_free(inner) || !is_free(outer)) continue;
      n.loops[n.fuse(inner, outer)].mode = loop_mode::parallel;
      result_.levels.push(result_.levels[inner]);
      result_.levels[inner] = none;
      --position;
    }
  }

  constexpr bool is_plain(int l) const {
    return result_.levels[l] == none && result_.loops.loops[l].mode != loop_mode::parallel;
  }

  // parallel(x) must not mean a kernel call for each point.
  constexpr void merge_small_tasks(int l) {
    loop& each = result_.loops.loops[l];
    if (result_.levels[l] == none && each.mode == loop_mode::parallel && each.coarser == none &&
        variable_of(l) != none && each.min_points == 0)
      each.min_points = 4 * p_.target.min_run;
  }

  // Whether the kernel's loops would still cover exactly a box, with one run of loops for each variable.
  constexpr bool can_join(int l) const {
    const int finer = result_.loops.finer_than(l);
    if (!is_plain(l) || variable_of(l) == none || (finer != none && !result_.inside.contains(finer))) return false;
    if (is_block(l)) return true;
    bool has_run = false;
    bool run_is_last = false;
    for (const int other : result_.inside) {
      if (is_block(other)) continue;
      run_is_last = variable_of(other) == variable_of(l);
      has_run = has_run || run_is_last;
    }
    return !has_run || run_is_last;
  }

  constexpr void take_kernel_loops() {
    nest& n = result_.loops;
    list<int> rest = n.order;
    int skipped = none;  // A fused track's finer loop, which its coarser one now stands for.
    while (!rest.empty()) {
      const int l = rest[0];
      const track t = n.tracks[n.loops[l].track];
      if (can_join(l)) {
        result_.inside.push(l);
        rest.erase(0);
        continue;
      }
      if (t.variable != none || !is_plain(l) || n.finer_than(l) != skipped) break;
      n.loops[l].step = 1;
      if (n.loops[l].coarser == none) {
        rest[0] = t.outer;
        rest.insert(0, t.inner);
        skipped = none;
      } else if (rest.size() > 1 && rest[1] == n.loops[l].coarser && is_plain(rest[1])) {
        rest.erase(0);
        skipped = l;
      } else {
        if (can_join(t.inner)) {
          result_.inside.push(t.inner);
          result_.by_runs = l;
        }
        break;
      }
    }
    while (!rest.empty()) result_.driven.push(rest.pop());
  }

  program& p_;
  definition_id d_;
  const dependences& deps_;
  const windows& seen_;
  kernel_split result_;
};

}  // namespace pleat::detail
