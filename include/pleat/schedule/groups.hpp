// A root definition and the stages that are computed in its strips, or in its blocks on a GPU.
#pragma once

#include "costs.hpp"
#include "rehearsal.hpp"
#include "tiling.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct group {
  int definition = none;
  int loop = none;      // The name of the loop that guests are computed at, if there can be any.
  int position = none;  // Its place, if the user gave the loops.
  int takes = 0;
  double steps = 1;  // Of that loop, in the likely call.
  double runs = 1;   // How many times a thread starts afresh.
  double step = 1;   // Its length in the rehearsal,
  double slice = 1;  // and the points for each row of that.

  int guests = 0;
  int least_rows = 4;
  double row_bytes = 0;   // Held for each row of a strip,
  double halo_bytes = 0;  // and for the rows beyond it.
  unsigned uncut = 0;     // A bit for each take whose cut would have guests computed again.
};

// The loops that automatic schedules add.
struct loop_names {
  int strip, tile, band, block, thread_x, thread_y;

  constexpr explicit loop_names(program& p)
      : strip(add_variable(p, {joined("strip")})),
        tile(add_variable(p, {joined("tile")})),
        band(add_variable(p, {joined("band")})),
        block(add_variable(p, {joined("block")})),
        thread_x(add_variable(p, {joined("thread_x")})),
        thread_y(add_variable(p, {joined("thread_y")})) {}
};

// `length` points from the middle of one variable's interval, and `skipped` further on.
constexpr region cut_to(region box, int v, cell length, cell skipped = 0) {
  const cell begin = box.of[v].begin + (box.of[v].extent() - length) / 2 / length * length + skipped;
  box.set(v, begin, begin + length);
  return box;
}

// The variables that a GPU's blocks cut, and the points of a block along each.
struct block_shape {
  int variables[2];
  int points[2];
};

constexpr block_shape block_shape_for(const roles& r) {
  if (r.strips == r.lanes) return {{r.lanes, none}, {4 * usual_block_threads, 1}};
  return {{r.lanes, r.across > 0 ? r.others[0] : r.strips}, {64, 16}};
}

// Starts groups, by choosing the pieces of a definition that the rehearsal plays.
class group_opener {
 public:
  constexpr group_opener(program& p, int d, const definition_facts& facts, const roles& parts, const region& whole,
                         rehearsal& play)
      : p_(p), d_(d), facts_(facts), roles_(parts), whole_(whole), play_(play) {}

  constexpr group in_strips(int name) {
    const int v = roles_.strips;
    // Guests would have no more threads than it has.
    if (v == none || volume(whole_) < 65536) return {d_};
    const cell step = lesser<cell>(greater<cell>(whole_.of[v].extent() / 4, 1), v == roles_.lanes ? 4096 : 16);
    group g = in_pieces(name, cut_to(whole_, v, step), cut_to(whole_, v, step, step), step);
    g.takes = short_rows + 1 + lesser(roles_.others.size(), 2);
    for (int take = short_rows; take < g.takes; ++take) play_.box(take, d_) = play_.box(first_take, d_);
    const auto cut = [&](int take, int variable) {
      region& box = play_.box(take, d_);
      box = cut_to(box, variable, greater<cell>(box.of[variable].extent() / 4, 1));
    };
    if (roles_.lanes != none) cut(short_rows, roles_.lanes);
    for (int i = 0; i < roles_.others.size(); ++i) cut(i == 0 ? few_of_second : few_of_the_rest, roles_.others[i]);
    return g;
  }

  // At the loop over strips that has the most rows, short of too many for the cache.
  constexpr group in_given_loops(const nest& n) {
    constexpr cell tallest = 64;
    int position = none;
    for (int at = 0; at < n.order.size() && !whole_.empty; ++at) {
      const loop& l = n.loops[n.order[at]];
      if (l.name != none && l.track == roles_.strips && l.mode <= loop_mode::parallel &&
          (position == none || l.step <= tallest || roles_.strips == roles_.lanes))
        position = at;
    }
    if (position == none) return {d_};
    const loop& l = n.loops[n.order[position]];
    group g = in_pieces(l.name, piece_at(n, position, whole_), piece_at(n, position, whole_, true), l.step);
    g.position = position;
    return g;
  }

  constexpr group in_blocks() {
    if (!is_pure() || roles_.lanes == none) return {d_};
    const block_shape shape = block_shape_for(roles_);
    list<cell> points(whole_.rank, 1);
    for (const int v : roles_.cases) points[v] = greater<cell>(roles_.extents[v], 1);
    for (const int i : {0, 1})
      if (shape.variables[i] != none) points[shape.variables[i]] = shape.points[i];
    return in_tiles(loop_name(p_, facts_, roles_.lanes), points);
  }

  constexpr group in_given_blocks(const nest& n) {
    const int position = innermost_position(n, loop_mode::blocks);
    if (!is_pure() || position == none || n.loops[n.order[position]].name == none || n.tracks.size() > whole_.rank)
      return {d_};
    const tiling t = tiler(p_, d_, facts_, n).run(position);
    list<cell> points;
    for (const variable_tiling& each : t.of) {
      if (each.tile == all_of_it || each.copies == all_of_it || each.tile > 4096) return {d_};
      points.push(ceil_divide(each.tile, each.copies) * each.copies);
    }
    group g = in_tiles(n.loops[n.order[position]].name, points);
    g.position = position;
    return g;
  }

 private:
  constexpr bool is_pure() const { return !whole_.empty && p_.stages[p_.definitions[d_].stage].definitions[0] == d_; }

  constexpr group in_pieces(int name, const region& first, const region& next, cell step) {
    // Many threads make short runs, and a halo is computed again for each.
    const double run = roles_.strips == roles_.lanes ? 65536 : 64;
    play_.box(first_take, d_) = first, play_.box(next_take, d_) = next;
    const double steps = volume(whole_) / volume(first), length = static_cast<double>(step);
    return {d_,     name,
            none,   next_take + 1,
            steps,  greater(steps * lesser(length / run, 1.0), 1.0),
            length, volume(first) / length};
  }

  // The second tile is far off, and differently so along each variable, so a window whose size varies is found out.
  constexpr group in_tiles(int name, const list<cell>& points) {
    region near{whole_.rank, false}, far = near;
    for (int v = 0; v < whole_.rank; ++v) {
      const cell offset = 1728 * (7 + 10 * v + v * v);
      near.set(v, 0, points[v]), far.set(v, offset, offset + points[v]);
    }
    group g = in_pieces(name, near, far, 1);
    g.runs = g.steps;
    return g;
  }

  program& p_;
  int d_;
  const definition_facts& facts_;
  const roles& roles_;
  const region& whole_;
  rehearsal& play_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
