// How far each operation's result may lie from the oracle's, by "What floats promise" in docs/language.md.
#include <algorithm>
#include <cfloat>

#include "arithmetic.hpp"
#include "number.hpp"

namespace model {
namespace {

using enum function;

bool is_among(function f, std::initializer_list<function> all) { return std::ranges::find(all, f) != all.end(); }

double epsilon_of(type t) { return t == type::f32 ? FLT_EPSILON : DBL_EPSILON; }
double tiniest_of(type t) { return t == type::f32 ? FLT_TRUE_MIN : DBL_TRUE_MIN; }
double smallest_normal_of(type t) { return t == type::f32 ? FLT_MIN : DBL_MIN; }
double largest_of(type t) { return t == type::f32 ? FLT_MAX : DBL_MAX; }
double ulp_of(type t, double x) { return std::max(std::fabs(x) * epsilon_of(t), tiniest_of(t)); }

// The manual's 4 ulps, doubled for a GPU's functions.
double own_error_of(function f, type t, double y) {
  const bool is_approximate =
      is_among(f, {cbrt, pow,  hypot, exp,   exp2, expm1, log,  log2,  log10, log1p, sin, cos, tan,
                   asin, acos, atan,  atan2, sinh, cosh,  tanh, asinh, acosh, atanh, erf, erfc});
  if (!std::isfinite(y)) return 0;
  if (f == lgamma) return 16 * ulp_of(t, std::max(std::fabs(y), 8.0));  // A GPU's is poor near its zeros.
  if (is_among(f, {tgamma, hypot3, sigmoid, softplus})) return 16 * ulp_of(t, y);
  return is_approximate ? 8 * ulp_of(t, y) : 0;
}

// Whether its values at the ends of its operands' intervals show how far it can move, however wide those are.
bool is_bounded_by_corners(function f) {
  return is_among(f,
                  {add,  subtract, multiply, negate, abs,  fabs, abs_diff, fdim, fma,        min,     max,
                   fmin, fmax,     clamp,    detach, less, exp,  tanh,     atan, less_equal, greater, greater_equal});
}

// Whether it may jump or turn between its operands' ends, with no sign of that at the ends.
bool may_hide_a_jump(function f, std::span<const number> in) {
  if (is_bounded_by_corners(f)) return false;
  if (is_among(f, {fmod, remainder, nextafter})) return true;
  if (is_among(f, {pow, tgamma, lgamma}) && in[0].value.real < 0 && in.back().slack != 0) return true;
  if (is_among(f, {equal, not_equal, islessgreater}))
    return std::fabs(in[0].value.real - in[1].value.real) <= 2 * (in[0].slack + in[1].slack);
  const bool repeats = is_among(f, {sin, cos, tan, modf_fraction});
  return std::ranges::any_of(in, [&](const number& x) {
    const double size = std::fabs(x.value.real);
    return x.slack > 1e-3 * (repeats ? std::min(size, 1.0) : size);
  });
}

// An end of the number's interval, rounded outwards.
scalar end_of(type t, const number& x, bool is_upper) {
  if (x.slack == 0) return x.value;
  const double reach = x.slack + ulp_of(t, std::fabs(x.value.real) + x.slack);
  return cast(t, type::f64, {0, x.value.real + (is_upper ? reach : -reach)});
}

// Infinite unless both are finite floats or they are the same.
double distance(type t, scalar a, scalar b) {
  if (!is_float(t)) return a.whole == b.whole ? 0 : HUGE_VAL;
  if (std::isnan(a.real) || std::isnan(b.real)) return std::isnan(a.real) && std::isnan(b.real) ? 0 : HUGE_VAL;
  if (a.real == b.real) return std::signbit(a.real) == std::signbit(b.real) ? 0 : tiniest_of(t);
  return std::fabs(a.real - b.real);
}

double inherited_slack(function f, type t, std::span<const number> in, scalar y) {
  if (std::ranges::all_of(in, [](const number& x) { return x.slack == 0; })) return 0;
  if (may_hide_a_jump(f, in)) return HUGE_VAL;
  double farthest = 0;
  for (unsigned corner = 0; corner < 1U << in.size(); ++corner) {
    operands ends;
    for (std::size_t i = 0; i < in.size(); ++i) ends[i] = end_of(t, in[i], (corner >> i & 1) != 0);
    farthest = std::max(farthest, distance(result_of(f, t), y, value_of(f, t, ends)));
  }
  const bool is_steep = !is_bounded_by_corners(f) && farthest > 0.01 * std::fabs(y.real);
  return is_steep ? HUGE_VAL : farthest;
}

bool are_zeros_of_both_signs(double a, double b) { return a == 0 && b == 0 && std::signbit(a) != std::signbit(b); }

double rounding_of_product(type t, const number& a, const number& b, const number& product) {
  const double p = a.value.real, q = b.value.real, y = product.value.real;
  if (!std::isfinite(p) || !std::isfinite(q)) return 0;
  const bool has_underflowed = p != 0 && q != 0 && std::fabs(y) < smallest_normal_of(type::f64) / epsilon_of(type::f64);
  const bool is_exact = a.slack == 0 && b.slack == 0 && !has_underflowed && std::fma(p, q, -y) == 0;
  return is_exact ? 0 : ulp_of(t, std::fabs(y) + product.slack);
}

number on_floats(function f, type t, std::span<const number> in) {
  operands values;
  for (std::size_t i = 0; i < in.size(); ++i) values[i] = in[i].value;
  if ((f == signbit || f == copysign) && std::isnan(in.back().value.real)) return unknown;  // That is its payload.

  number result{value_of(f, t, values)};
  result.slack = inherited_slack(f, t, in, result.value);
  if (!result.is_known()) return unknown;
  if (!is_float(result_of(f, t))) return result;
  result.slack += own_error_of(f, t, result.value.real);
  if ((f == fmin || f == fmax) && are_zeros_of_both_signs(values[0].real, values[1].real))
    result.slack += tiniest_of(t);
  if (f == multiply) result.rounding = rounding_of_product(t, in[0], in[1], result);
  if (f == negate) result.rounding = in[0].rounding;  // That is how the oracle spells `f -= a * b`.
  result.slopes = derivatives_of(f, in);
  return result;
}

// The value of its lowest bit that is set.
double lowest_bit_of(double x) {
  int exponent = 0;
  const auto digits = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::fabs(x), &exponent), 53));
  return std::ldexp(static_cast<double>(digits & -digits), exponent - 53);
}

// A sum is exact in any order if every term is a multiple of some unit, and all their sizes together still fit.
double slack_of_sum(type t, std::span<const number> terms, double total, bool may_fuse) {
  double inherited = 0, sizes = 0, unit = HUGE_VAL;
  for (const number& x : terms) {
    inherited += x.slack + (may_fuse ? x.rounding : 0);
    if (!std::isfinite(x.value.real) || x.value.real == 0) continue;
    sizes += std::fabs(x.value.real);
    unit = std::min(unit, lowest_bit_of(x.value.real));
  }
  if (sizes + inherited > largest_of(t) / 2) return HUGE_VAL;
  if (!std::isfinite(total)) return 0;
  if (inherited == 0 && sizes * epsilon_of(t) <= unit) return total == 0 && std::signbit(total) ? tiniest_of(t) : 0;
  return inherited + static_cast<double>(terms.size()) * ulp_of(t, sizes + inherited);
}

// Some order of a product may overflow or underflow where another does not.
double slack_of_product(type t, std::span<const number> terms, const number& total) {
  double largest = 1, smallest = 1, digits = 1;
  for (const number& x : terms) {
    const double size = std::fabs(x.value.real);
    if (x.slack > 1e-3 * size) return HUGE_VAL;
    if (!std::isfinite(size) || size == 0) continue;
    largest *= std::max(size, 1.0);
    smallest *= std::min(size, 1.0);
    digits *= size / lowest_bit_of(size);
  }
  if (largest > largest_of(t) / 2 || smallest < 2 * smallest_normal_of(t)) return HUGE_VAL;
  const double y = total.value.real;
  if (!std::isfinite(y) || y == 0 || (total.slack == 0 && digits * epsilon_of(t) <= 1)) return total.slack;
  return total.slack + static_cast<double>(terms.size()) * ulp_of(t, y);
}

}  // namespace

number apply(function f, type t, std::span<const number> in, bool may_fuse) {
  if (!std::ranges::all_of(in, &number::is_known)) return unknown;
  if (!is_float(t)) return {value_of(f, t, {in[0].value, in[in.size() > 1 ? 1 : 0].value, in.back().value})};
  const auto of = [&](function g, const number& a, const number& b) { return apply(g, t, std::array{a, b}, may_fuse); };
  if (f == lerp) return of(add, of(multiply, in[0], of(subtract, {{0, 1}}, in[2])), of(multiply, in[1], in[2]));
  if (!may_fuse || !is_among(f, {add, subtract, abs_diff, fdim})) return on_floats(f, t, in);

  std::array fused{in[0], in[1]};
  for (number& x : fused) x.slack += x.rounding;
  return std::ranges::all_of(fused, &number::is_known) ? on_floats(f, t, fused) : unknown;
}

number convert(form how, type to, type from, const number& x) {
  if (to == from) return x;
  if (!x.is_known()) return unknown;
  if (to == type::boolean && is_float(from)) return apply(not_equal, from, std::array{x, number{}}, false);
  number result{how == form::cast ? cast(to, from, x.value) : saturate(to, from, x.value)};
  if (x.slack != 0)
    for (const bool is_upper : {false, true})
      result.slack = std::max(result.slack, distance(to, result.value, cast(to, from, end_of(from, x, is_upper))));
  if (is_float(to)) result.slopes = x.slopes;
  return result.is_known() ? result : unknown;
}

number logsumexp(type t, std::vector<number> terms) {
  if (terms.empty()) return {lowest_of(t)};
  double top = -HUGE_VAL;
  for (const number& x : terms) {
    if (!x.is_known() || !std::isfinite(x.value.real)) return unknown;
    top = std::max(top, x.value.real);
  }
  const auto of = [&](function f, const std::vector<number>& in) { return apply(f, t, in, false); };
  for (number& x : terms) x = of(exp, {of(subtract, {x, {{0, top}}})});
  number result = of(add, {of(log, {regrouped(add, t, terms, false)}), {{0, top}}});
  result.slack += 4 * ulp_of(t, std::fabs(top) + 1);
  return result;
}

number regrouped(function combine, type t, std::span<const number> terms, bool may_fuse) {
  number total = terms[0];
  bool may_be_either_zero = false;
  for (const number& x : terms.subspan(1)) {
    may_be_either_zero = may_be_either_zero || are_zeros_of_both_signs(total.value.real, x.value.real);
    total = apply(combine, t, std::array{total, x}, may_fuse);
  }
  total.rounding = 0;
  if (!is_float(t) || !total.is_known() || terms.size() == 1) return total;
  if (combine == add) total.slack = slack_of_sum(t, terms, total.value.real, may_fuse);
  if (combine == multiply) total.slack = slack_of_product(t, terms, total);
  if ((combine == min || combine == max) && may_be_either_zero && total.value.real == 0) total.slack += tiniest_of(t);
  return total.is_known() ? total : unknown;
}

}  // namespace model
