// Where an index can lie for any block of a kernel: between two parallel linear functions of the block's position.
#pragma once

#include <numeric>

#include "summaries.hpp"

namespace pleat::detail {

// How much is known of an index.
enum class reach : std::uint8_t {
  nothing,
  linear,    // sum + lo <= divisor * index <= sum + hi
  per_call,  // The same for every block, but only the call knows where.
  unknown,   // It moves with the block in some other way.
};

// The bounds of one index, for any block.
struct envelope {
  reach kind = reach::nothing;
  int64 lo = 0;
  int64 hi = 0;
  int64 divisor = 1;
  // Its atoms are uniform ops, or the complements of the variables along which tiles are counted.
  linear_form<int> sum = {};

  constexpr bool moves() const {
    for (int i = 0; i < sum.count; ++i)
      if (sum.atoms[i] < 0) return true;
    return kind == reach::unknown;
  }
};

constexpr envelope between(int64 lo, int64 hi) { return {reach::linear, lo, hi}; }
constexpr envelope inexact(bool moves) { return {moves ? reach::unknown : reach::per_call}; }

// In lowest terms, which also rounds the ends inwards to what an integer can be. The limits keep products in 64 bits.
constexpr envelope tidied(envelope e) {
  constexpr int64 max_rate = 1 << 26;
  constexpr int64 max_end = int64{1} << 34;
  int64 common = e.divisor;
  for (int i = 0; i < e.sum.count; ++i) common = std::gcd(common, e.sum.coefficients[i]);
  e.lo = ceil_divide(e.lo, common);
  e.hi = floor_divide(e.hi, common);
  e.divisor /= common;
  bool fits = e.divisor <= 4096 && e.lo > -max_end && e.hi < max_end && e.lo < max_end && e.hi > -max_end;
  for (int i = 0; i < e.sum.count; ++i) {
    const int64 rate = e.sum.coefficients[i] /= common;
    fits = fits && rate <= max_rate && rate >= -max_rate;
  }
  return fits ? e : inexact(e.moves());
}

constexpr envelope scaled(envelope e, int64 k) {
  if (e.kind != reach::linear) return e;
  if (k == 0) return between(0, 0);
  for (int i = 0; i < e.sum.count; ++i) e.sum.coefficients[i] *= k;
  return tidied({e.kind, k * (k > 0 ? e.lo : e.hi), k * (k > 0 ? e.hi : e.lo), e.divisor, e.sum});
}

constexpr envelope divided(envelope e, int64 k) {
  if (e.kind != reach::linear) return e;
  return tidied({e.kind, e.lo - e.divisor * (k - 1), e.hi, e.divisor * k, e.sum});
}

constexpr envelope added(const envelope& a, const envelope& b) {
  if (a.kind != reach::linear || b.kind != reach::linear) return inexact(a.moves() || b.moves());
  envelope total{reach::linear, 0, 0, a.divisor * b.divisor};
  for (const envelope* part : {&a, &b}) {
    const int64 k = total.divisor / part->divisor;
    total.lo += k * part->lo;
    total.hi += k * part->hi;
    for (int i = 0; i < part->sum.count; ++i) {
      int at = 0;
      while (at < total.sum.count && total.sum.atoms[at] != part->sum.atoms[i]) ++at;
      if (at == max_terms) return inexact(a.moves() || b.moves());
      if (at == total.sum.count) total.sum.atoms[total.sum.count++] = part->sum.atoms[i];
      total.sum.coefficients[at] += k * part->sum.coefficients[i];
    }
  }
  return tidied(total);
}

constexpr envelope hull(const envelope& a, const envelope& b) {
  if (a.kind == reach::nothing || b.kind == reach::nothing) return a.kind == reach::nothing ? b : a;
  bool are_parallel =
      a.kind == reach::linear && b.kind == reach::linear && a.divisor == b.divisor && a.sum.count == b.sum.count;
  for (int i = 0; i < a.sum.count && are_parallel; ++i)
    are_parallel = b.sum.coefficient_of(a.sum.atoms[i]) == a.sum.coefficients[i];
  if (!are_parallel) return inexact(a.moves() || b.moves());
  return {reach::linear, lesser(a.lo, b.lo), greater(a.hi, b.hi), a.divisor, a.sum};
}

// Whole runs of `grain` that cover a linear envelope, from the run at grain * floor((sum + lo) / (divisor * grain)).
struct cover {
  int64 runs;
  envelope all;  // Of every index in them.
};

constexpr cover cover_of(const envelope& e, int64 grain) {
  const int64 period = e.divisor * grain;
  int64 common = period;
  for (int i = 0; i < e.sum.count; ++i) common = std::gcd(common, e.sum.coefficients[i]);
  const int64 least_skipped = e.lo - floor_divide(e.lo, common) * common;
  const int64 most_skipped = period - common + least_skipped;
  const int64 runs = (most_skipped + greater<int64>(e.hi - e.lo, 0)) / period + 1;
  return {runs, tidied({e.kind, e.lo - most_skipped, e.lo - least_skipped + e.divisor * (runs * grain - 1), e.divisor,
                        e.sum})};
}

constexpr envelope envelope_of_op(const list<interval_op>& ops, int entry, bool moves) {
  const interval_op& s = ops[entry];
  if (s.op == opcode::uniform) return {reach::linear, 0, 0, 1, {1, {entry}, {1}}};
  if (!s.known.finite()) return inexact(moves);
  return between(static_cast<int64>(s.known.lo), static_cast<int64>(greater(s.known.lo, s.known.hi)));
}

// Widens the envelopes of a stage's dimensions to take in a footprint, given those of its definition's variables.
constexpr void include_footprint(const summaries<list>& tables, const footprint& f, const list<envelope>& variables,
                                 list<envelope>& dimensions) {
  list<bool> op_moves;
  const auto moves = [&](int entry) { return entry >= f.interval_ops.begin && op_moves[entry - f.interval_ops.begin]; };
  for (int i = f.interval_ops.begin; i < f.interval_ops.end; ++i) {
    const interval_op& entry = tables.interval_ops[i];
    bool any = entry.op == opcode::variable && variables[entry.in[0]].moves();
    for (int k = 0; k < entry.count; ++k) any = any || moves(entry.in[k]);
    op_moves.push(any);
  }
  for (int number = f.spans.begin; number < f.spans.end; ++number) {
    const span& s = tables.spans[number];
    envelope e = tidied(between(s.low, s.high));
    for (int i = 0; i < s.count; ++i) {
      const int source = s.sources[i];
      e = added(e, scaled(source < 0 ? variables[~source] : envelope_of_op(tables.interval_ops, source, moves(source)),
                          s.coefficients[i]));
    }
    dimensions[s.dimension] =
        hull(dimensions[s.dimension], s.begin == none ? divided(e, s.divisor) : inexact(e.moves()));
  }
}

}  // namespace pleat::detail
