// What the oracle computes with: a value, how far pleat's may lie from it, and its derivatives.
#pragma once

#include <cmath>
#include <span>

#include "model.hpp"

namespace model {

// A derivative. `size` is what it would be if nothing cancelled, which is the scale of its rounding errors. That is 0
// only if nothing in it moves, and is not finite if the manual does not decide the derivative.
struct derivative {
  double value = 0;
  double size = 0;
};

// How much of `size` a derivative may be off by.
inline constexpr double derivative_tolerance = 2e-5;

// Along each of two directions, and along both in turn.
struct derivatives {
  derivative outer;
  derivative inner;
  derivative both;
};

inline constexpr derivatives unknown_derivatives{{0, HUGE_VAL}, {0, HUGE_VAL}, {0, HUGE_VAL}};

struct number {
  scalar value = {};
  // 0 where the manual promises every bit, and infinite where it decides nothing, as for a comparison of two floats
  // that lie within each other's slack.
  double slack = 0;
  double rounding = 0;  // Of a product: the error that a fused multiply-add would not make.
  derivatives slopes = {};

  bool is_known() const { return slack != HUGE_VAL; }
};

inline constexpr number unknown{{}, HUGE_VAL, 0, unknown_derivatives};

// `t` is the type of the first operand. `may_fuse` says whether the processor has fused multiply-add.
number apply(function f, type t, std::span<const number> in, bool may_fuse);

number convert(form how, type to, type from, const number& x);

// All of `terms` combined, in any grouping and perhaps in a wider type.
number regrouped(function combine, type t, std::span<const number> terms, bool may_fuse);

number logsumexp(type t, std::vector<number> terms);

// Of a function of floats that gives a float.
derivatives derivatives_of(function f, std::span<const number> in);

}  // namespace model
