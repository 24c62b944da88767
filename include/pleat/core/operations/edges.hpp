// The table of operations: those that bring a coordinate `i` into [begin, end). If that is empty they give `begin`.
#pragma once

#include "comparison.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

PLEAT_ANYWHERE constexpr int64 position_in_period(int64 offset, int64 period) {
  if (-period <= offset && offset < period) return offset < 0 ? offset + period : offset;
  return period <= 0 ? 0 : (offset % period + period) % period;
}

struct clamps_to_region {
  template <class T> PLEAT_ANYWHERE static constexpr T value(T i, T begin, T end) {
    return end <= begin ? begin : lesser(greater(i, begin), T(end - 1));
  }
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes i = in[0];
    const extremes begin = in[1];
    const extremes end = in[2];
    return {greater(lesser(i.lo, end.lo - 1), begin.lo), greater(lesser(i.hi, end.hi - 1), begin.hi)};
  }
};

template <> struct operation<opcode::edge_clamp> : clamps_to_region {
  static constexpr signature about{"edge_clamp", 3, domain::coordinates};
};

// Differs from edge_clamp in that an input read through it may be empty.
template <> struct operation<opcode::edge_constant> : clamps_to_region {
  static constexpr signature about{"edge_constant", 3, domain::coordinates};
};

struct repeats_region {
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes i = in[0];
    const extremes begin = in[1];
    const extremes end = in[2];
    return i.lo >= begin.hi && i.hi < end.lo ? i : extremes{begin.lo, greater(end.hi - 1, begin.hi)};
  }
};

// Near one end, a mirror needs only what is as near to it inside. It stands `Gap` half-steps past the last point.
template <int Gap> struct mirrors_region {
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes all = repeats_region::bounds(type, in);
    const extremes i = in[0];
    if (!in[1].is_point() || !in[2].is_point() || !i.finite()) return all;
    const double first = in[1].lo;
    const double last = in[2].lo - 1;
    const extremes left{2 * first - Gap - lesser(i.hi, first - 1), 2 * first - Gap - i.lo};
    const extremes right{2 * last + Gap - i.hi, 2 * last + Gap - greater(i.lo, last + 1)};

    extremes found{greater(i.lo, first), lesser(i.hi, last)};
    if (found.lo > found.hi) found = i.lo < first ? left : right;
    if (i.lo < first) found = hull(found, left);
    if (i.hi > last) found = hull(found, right);
    return found.lo < first || found.hi > last ? all : found;
  }
};

template <> struct operation<opcode::edge_wrap> : repeats_region {
  static constexpr signature about{"edge_wrap", 3, domain::coordinates};
  // Just past one end, it needs only what is as near to the other.
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes all = repeats_region::bounds(type, in);
    if (!in[1].is_point() || !in[2].is_point()) return all;
    const double period = in[2].lo - in[1].lo;
    const double shift = in[0].lo < in[1].lo ? period : -period;
    const extremes moved{in[0].lo + shift, in[0].hi + shift};
    return moved.lo >= in[1].lo && moved.hi < in[2].lo && in[0].lo <= in[0].hi ? moved : all;
  }
  template <class T> PLEAT_ANYWHERE static constexpr T value(T i, T begin, T end) {
    if (begin <= i && i < end) return i;
    return T(begin + position_in_period(int64(i) - begin, int64(end) - begin));
  }
};

template <> struct operation<opcode::edge_reflect> : mirrors_region<0> {
  static constexpr signature about{"edge_reflect", 3, domain::coordinates};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T i, T begin, T end) {
    if (begin <= i && i < end) return i;
    const int64 period = 2 * (int64(end) - begin - 1);
    const int64 position = position_in_period(int64(i) - begin, period);
    return T(begin + (period <= 0 ? 0 : lesser(position, period - position)));
  }
};

template <> struct operation<opcode::edge_symmetric> : mirrors_region<1> {
  static constexpr signature about{"edge_symmetric", 3, domain::coordinates};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T i, T begin, T end) {
    if (begin <= i && i < end) return i;
    const int64 period = 2 * (int64(end) - begin);
    const int64 position = position_in_period(int64(i) - begin, period);
    return T(begin + (period <= 0 ? 0 : lesser(position, period - 1 - position)));
  }
};

template <> struct operation<opcode::inside> : gives_bool {
  static constexpr signature about{"inside", 3, domain::coordinates};
  template <class T> PLEAT_ANYWHERE static constexpr bool value(T i, T begin, T end) { return begin <= i && i < end; }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
