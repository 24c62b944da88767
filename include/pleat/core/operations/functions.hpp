// The table of operations: the functions of <cmath> that take one operand.
#pragma once

#include <cmath>
#include <numbers>

#include "digamma.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

constexpr extremes whole_line{-infinity, infinity}, half_line{0, infinity}, unit_ball{-1, 1};

// Room for the few ulps by which a back end's function may miss the true one.
constexpr extremes with_slack(element type, extremes e) {
  const auto slack = [&](double x) {
    return is_infinite(x) || x == 0 ? 0 : greater(x, -x) * (type == element::f32 ? 0x1p-16 : 0x1p-40) + 0x1p-126;
  };
  return rounded_to(type, {e.lo - slack(e.lo), e.hi + slack(e.hi), e.nan});
}

// Bounds of a function that is monotonic over `defined`, and NaN elsewhere. <cmath> is not constexpr, so constant
// evaluation knows only that the function stays within `reach`.
constexpr extremes monotonic_bounds(element type, extremes a, double (*f)(double), extremes defined, extremes reach) {
  const bool nan = a.nan || a.lo < defined.lo || a.hi > defined.hi;
  if (std::is_constant_evaluated() || a.hi < defined.lo || a.lo > defined.hi)
    return with_slack(type, {reach.lo, reach.hi, nan});
  const double p = f(greater(a.lo, defined.lo));
  const double q = f(lesser(a.hi, defined.hi));
  return with_slack(type, {lesser(p, q), greater(p, q), nan});
}

// Newton's method from above, for constant evaluation; it ends within an ulp.
constexpr double square_root(double a) {
  if (!std::is_constant_evaluated() || a == 0 || a == infinity) return a == 0 || a == infinity ? a : libm::sqrt(a);
  double root = greater(a, 1.0);
  while ((root + a / root) / 2 < root) root = (root + a / root) / 2;
  return root;
}

template <> struct operation<opcode::floor> {
  static constexpr signature about{"floor", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::floor(a); }
  static constexpr extremes bounds(element, const extremes* in) {
    return {round_down(in[0].lo), round_down(in[0].hi), in[0].nan};
  }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

template <> struct operation<opcode::ceil> {
  static constexpr signature about{"ceil", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::ceil(a); }
  static constexpr extremes bounds(element, const extremes* in) {
    return {round_up(in[0].lo), round_up(in[0].hi), in[0].nan};
  }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

template <> struct operation<opcode::round> {
  static constexpr signature about{"round", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::nearbyint(a); }
  static constexpr extremes bounds(element, const extremes* in) {
    const auto nearest = [](double x) {
      const double low = round_down(x);
      if (x == low) return x;
      return x - low < 0.5 || (x - low == 0.5 && int64(low) % 2 == 0) ? low : low + 1;
    };
    return {nearest(in[0].lo), nearest(in[0].hi), in[0].nan};
  }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

template <> struct operation<opcode::trunc> {
  static constexpr signature about{"trunc", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::trunc(a); }
  static constexpr extremes bounds(element, const extremes* in) {
    return {round_to_zero(in[0].lo), round_to_zero(in[0].hi), in[0].nan};
  }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

template <> struct operation<opcode::sqrt> {
  static constexpr signature about{"sqrt", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::sqrt(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0];
    return rounded_to(type, {square_root(greater(a.lo, 0.0)), square_root(greater(a.hi, 0.0)), a.nan || a.lo < 0});
  }
  template <class V> static constexpr V slope(V, V y) { return V(0.5) / y; }
};

template <> struct operation<opcode::cbrt> {
  static constexpr signature about{"cbrt", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::cbrt(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, whole_line);
  }
  template <class V> static constexpr V slope(V, V y) { return V(1) / (V(3) * y * y); }
};

template <> struct operation<opcode::exp> {
  static constexpr signature about{"exp", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::exp(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, {0, in[0].hi <= 0 ? 1 : infinity});
  }
  template <class V> static constexpr V slope(V, V y) { return y; }
};

template <> struct operation<opcode::exp2> {
  static constexpr signature about{"exp2", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::exp2(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, half_line);
  }
  template <class V> static constexpr V slope(V, V y) { return y * V(std::numbers::ln2); }
  template <class V> static constexpr V share(V w, V a, V) {
    const V root = exp2(a * V(0.5));
    return w * V(std::numbers::ln2) * root * root;
  }
};

template <> struct operation<opcode::expm1> {
  static constexpr signature about{"expm1", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::expm1(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, {-1, infinity});
  }
  template <class V> static constexpr V slope(V a, V) { return exp(a); }
  template <class V> static constexpr V share(V w, V a, V) {
    const V root = exp(a * V(0.5));
    return w * root * root;
  }
};

template <> struct operation<opcode::log> {
  static constexpr signature about{"log", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::log(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, half_line, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / a; }
  template <class V> static constexpr V share(V w, V a, V) { return w / a; }
};

template <> struct operation<opcode::log2> {
  static constexpr signature about{"log2", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::log2(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, half_line, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(std::numbers::log2e) / a; }
  template <class V> static constexpr V share(V w, V a, V) { return w / a * V(std::numbers::log2e); }
};

template <> struct operation<opcode::log10> {
  static constexpr signature about{"log10", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::log10(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, half_line, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(std::numbers::log10e) / a; }
  template <class V> static constexpr V share(V w, V a, V) { return w * V(std::numbers::log10e) / a; }
};

template <> struct operation<opcode::log1p> {
  static constexpr signature about{"log1p", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::log1p(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, {-1, infinity}, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / (V(1) + a); }
};

template <> struct operation<opcode::sin> {
  static constexpr signature about{"sin", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::sin(a); }
  static constexpr extremes bounds(element, const extremes* in) { return {-1, 1, in[0].nan || !in[0].finite()}; }
  template <class V> static constexpr V slope(V a, V) { return cos(a); }
};

template <> struct operation<opcode::cos> {
  static constexpr signature about{"cos", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::cos(a); }
  static constexpr extremes bounds(element, const extremes* in) { return {-1, 1, in[0].nan || !in[0].finite()}; }
  template <class V> static constexpr V slope(V a, V) { return -sin(a); }
};

template <> struct operation<opcode::tan> {
  static constexpr signature about{"tan", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::tan(a); }
  static constexpr extremes bounds(element type, const extremes*) { return any_value(type); }
  template <class V> static constexpr V slope(V, V y) { return V(1) + y * y; }
};

template <> struct operation<opcode::asin> {
  static constexpr signature about{"asin", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::asin(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, unit_ball, {-std::numbers::pi / 2, std::numbers::pi / 2});
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / sqrt((V(1) - a) * (V(1) + a)); }
};

template <> struct operation<opcode::acos> {
  static constexpr signature about{"acos", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::acos(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, unit_ball, {0, std::numbers::pi});
  }
  template <class V> static constexpr V slope(V a, V) { return V(-1) / sqrt((V(1) - a) * (V(1) + a)); }
};

template <> struct operation<opcode::atan> {
  static constexpr signature about{"atan", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::atan(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, {-std::numbers::pi / 2, std::numbers::pi / 2});
  }
  template <class V> static constexpr V slope(V a, V) { return share(V(1), a, a); }
  template <class V> static constexpr V share(V w, V a, V) {
    const auto is_far = V(0x1p30) < fabs(a);  // From here on the 1 is lost beside the square.
    return w / select(is_far, a, V(V(1) + a * a)) / select(is_far, a, V(1));
  }
};

template <> struct operation<opcode::sinh> {
  static constexpr signature about{"sinh", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::sinh(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return cosh(a); }
};

template <> struct operation<opcode::cosh> {
  static constexpr signature about{"cosh", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::cosh(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, magnitudes(in[0]), value, half_line, {1, infinity});
  }
  template <class V> static constexpr V slope(V a, V) { return sinh(a); }
};

template <> struct operation<opcode::tanh> {
  static constexpr signature about{"tanh", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::tanh(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, unit_ball);
  }
  template <class V> static constexpr V slope(V a, V y) { return share(V(1), a, y); }
  // Not by 1 - y * y, which cancels.
  template <class V> static constexpr V share(V w, V a, V) {
    const V root = V(1) / cosh(a);
    return w * root * root;
  }
};

template <> struct operation<opcode::asinh> {
  static constexpr signature about{"asinh", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::asinh(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / hypot(a, V(1)); }
};

template <> struct operation<opcode::acosh> {
  static constexpr signature about{"acosh", 1, domain::floats};
  // musl's gives a number for some that are far below 1.
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::acosh(a < 1 ? T{0} : a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, {1, infinity}, half_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / sqrt(a - V(1)) / sqrt(a + V(1)); }
};

template <> struct operation<opcode::atanh> {
  static constexpr signature about{"atanh", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::atanh(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, unit_ball, whole_line);
  }
  template <class V> static constexpr V slope(V a, V) { return V(1) / ((V(1) - a) * (V(1) + a)); }
};

template <> struct operation<opcode::erf> {
  static constexpr signature about{"erf", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::erf(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, unit_ball);
  }
  template <class V> static constexpr V slope(V a, V y) { return share(V(1), a, y); }
  // exp magnifies the error of rounding the square, so that is taken out again.
  template <class V> static constexpr V share(V w, V a, V) {
    const V square = a * a;
    const V error = as_constant(V(fma(a, a, -square)));
    const V root = exp(square * V(-0.5));
    const V factor = V(2 * std::numbers::inv_sqrtpi);
    return select(root == V(0), V(0), V(w * root * (root * (factor - factor * error))));
  }
};

template <> struct operation<opcode::erfc> {
  static constexpr signature about{"erfc", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::erfc(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, in[0], value, whole_line, {0, 2});
  }
  template <class V> static constexpr V slope(V a, V y) { return share(V(1), a, y); }
  template <class V> static constexpr V share(V w, V a, V y) { return -operation<opcode::erf>::share(w, a, y); }
};

template <> struct operation<opcode::tgamma> {
  static constexpr signature about{"tgamma", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) {
    constexpr T overflowing = sizeof(T) <= sizeof(double) ? 200 : 2000;  // Far above, MinGW's gives NaN or hangs.
    return libm::tgamma(a > overflowing ? overflowing : a);
  }
  static constexpr extremes bounds(element type, const extremes*) { return any_value(type); }
  template <class V> static constexpr V slope(V a, V y) { return y * digamma(a); }
  template <class V> static constexpr V share(V w, V a, V y) { return times_product(w, y, digamma(a)); }
};

template <> struct operation<opcode::lgamma> {
  static constexpr signature about{"lgamma", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::lgamma(a); }
  static constexpr extremes bounds(element type, const extremes*) { return any_value(type); }
  template <class V> static constexpr V slope(V a, V) { return digamma(a); }
  template <class V> static constexpr V share(V w, V a, V) {
    const auto is_at_pole = fabs(a) < V(0x1p-60);  // There the slope is -1 / a to the last bit.
    return select(is_at_pole, V(-w / a), V(w * digamma(a)));
  }
};

template <> struct operation<opcode::logb> {
  static constexpr signature about{"logb", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a) { return libm::logb(a); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return monotonic_bounds(type, magnitudes(in[0]), value, half_line, whole_line);
  }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
