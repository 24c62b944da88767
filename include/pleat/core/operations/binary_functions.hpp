// The table of operations: the functions of <cmath> that take two operands.
#pragma once

#include "functions.hpp"

namespace pleat::detail {

using std::copysign, std::exp2, std::nearbyint;

template <> struct operation<opcode::copysign> {
  static constexpr signature about{"copysign", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::copysign(a, b); }
  static constexpr extremes bounds(element, const extremes* in) {
    return {-in[0].magnitude(), in[0].magnitude(), in[0].nan};
  }
  template <class V> static constexpr V slope_a(V a, V, V y) {
    return select(a == V(0), V(0), select(a == y, V(1), V(-1)));
  }
  template <class V> static constexpr V slope_b(V, V, V) { return V(0); }
};

template <> struct operation<opcode::pow> {
  static constexpr signature about{"pow", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::pow(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0], b = in[1];
    // A zero may be negative, and -0 to a negative odd power is -infinity.
    if (a.lo < 0 || a.nan || b.nan || (a.lo == 0 && b.lo < 0)) return any_value(type);
    if (std::is_constant_evaluated()) return with_slack(type, {0, a.hi <= 1 && b.lo >= 0 ? 1 : infinity});
    return with_slack(type, over_corners(a, b, value<double>));
  }
  // Not y * b / a, which is NaN at a base of 0. At b = 0 only a NaN gives way, since the slope still varies with b.
  template <class V> static constexpr V slope_a(V a, V b, V) {
    const V slope = b * pow(a, b - V(1));
    return select(b == V(0) && slope != slope, V(0), slope);
  }
  template <class V> static constexpr V slope_b(V a, V, V y) { return select(a == V(0), V(0), V(y * log(a))); }
};

template <> struct operation<opcode::hypot> {
  static constexpr signature about{"hypot", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::hypot(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = magnitudes(in[0]), b = magnitudes(in[1]);
    const double hi = square_root(sum_of(product_of(a, a), product_of(b, b)).hi);
    return with_slack(type, {greater(a.lo, b.lo), greater(hi, 1e-150), a.nan || b.nan});
  }
  template <class V> static constexpr V slope_a(V a, V, V y) { return select(y == V(0), V(0), V(a / y)); }
  template <class V> static constexpr V slope_b(V, V b, V y) { return select(y == V(0), V(0), V(b / y)); }
};

template <> struct operation<opcode::atan2> {
  static constexpr signature about{"atan2", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::atan2(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return with_slack(type, {-std::numbers::pi, std::numbers::pi, in[0].nan || in[1].nan});
  }
  template <class V> static constexpr V slope_a(V a, V b, V) { return b / (a * a + b * b); }
  template <class V> static constexpr V slope_b(V a, V b, V) { return -a / (a * a + b * b); }
};

struct gives_remainder {
  static constexpr bool may_be_nan(const extremes* in) {
    return in[0].nan || in[1].nan || !in[0].finite() || in[1].contains(0);
  }
  template <class V> static constexpr V slope_a(V, V, V) { return V(1); }
  template <class V> static constexpr V slope_b(V a, V b, V y) { return -nearbyint((a - y) / b); }
};

template <> struct operation<opcode::fmod> : gives_remainder {
  static constexpr signature about{"fmod", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::fmod(a, b); }
  static constexpr extremes bounds(element, const extremes* in) {
    const double top = in[1].magnitude();
    return {greater(lesser(in[0].lo, 0.0), -top), lesser(greater(in[0].hi, 0.0), top), may_be_nan(in)};
  }
};

template <> struct operation<opcode::remainder> : gives_remainder {
  static constexpr signature about{"remainder", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::remainder(a, b); }
  static constexpr extremes bounds(element, const extremes* in) {
    const double top = lesser(in[0].magnitude(), in[1].magnitude());
    return {-top, top, may_be_nan(in)};
  }
};

template <> struct operation<opcode::nextafter> {
  static constexpr signature about{"nextafter", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return std::nextafter(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return with_slack(type, sum_of(in[0], {-0x1p-126, 0x1p-126, in[1].nan}));
  }
  template <class V> static constexpr V slope_a(V, V, V) { return V(1); }
  template <class V> static constexpr V slope_b(V, V, V) { return V(0); }
};

// The exponent arrives as a float, so that both operands have one type.
template <> struct operation<opcode::ldexp> {
  static constexpr signature about{"ldexp", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) {
    return std::ldexp(a, static_cast<int>(lesser(greater(T(-4096), b), T(4096))));
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    if (in[1].magnitude() > 62 || in[1].nan) return any_value(type);
    const auto factor = [](double n) {
      const auto power = static_cast<double>(cell{1} << static_cast<int>(greater(n, -n)));
      return n < 0 ? 1 / power : power;
    };
    return rounded_to(type, product_of(in[0], {factor(in[1].lo), factor(in[1].hi)}));
  }
  template <class V> static constexpr V slope_a(V, V b, V) { return exp2(b); }
  template <class V> static constexpr V slope_b(V, V, V) { return V(0); }
};

}  // namespace pleat::detail
