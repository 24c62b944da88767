// The table of operations: the functions of <cmath> that take two operands.
#pragma once

#include "functions.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

template <> struct operation<opcode::copysign> {
  static constexpr signature about{"copysign", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::copysign(a, b); }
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
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::pow(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    // A zero may be negative, and -0 to a negative odd power is -infinity.
    if (a.lo < 0 || a.nan || b.nan || (a.lo == 0 && b.lo < 0)) return any_value(type);
    if (std::is_constant_evaluated()) return with_slack(type, {0, a.hi <= 1 && b.lo >= 0 ? 1 : infinity});
    return with_slack(type, over_corners(a, b, value<double>));
  }
  template <class V> static constexpr V slope_a(V a, V b, V y) {
    if (is_moderate(b)) return b * pow(a, b - V(1));
    const V product = b * y;
    return is_in_range(y) && is_in_range(product) ? V(product / a) : share_a(V(1), a, b, y);
  }
  template <class V> static constexpr V slope_b(V a, V b, V y) {
    return is_in_range(y) && a != V(0) ? V(y * log(a)) : share_b(V(1), a, b, y);
  }

  // By b * a^(b - 1) where that is accurate, or where b * y / a would be NaN. Else y comes from its square root.
  template <class V> static constexpr V share_a(V w, V a, V b, V) {
    const V size = fabs(a);
    const auto is_direct = is_moderate(b) || size == V(0) || size == V(infinity);
    const V power = pow(select(is_direct, a, size), select(is_direct, V(b - V(1)), V(b * V(0.5))));
    const V first = b * power * select(a < V(0), power_of_minus_one(b), V(1));
    const V product = first * power;
    const auto is_exact = is_in_range(product) || fabs(b) < V(0x1p-100);  // Then the power is 1.
    const V by_root = select(is_exact, times_ratio(w, product, a), times_product<V>(w, first, power / a));
    const V share = select(is_direct, times_product(w, b, power), by_root);
    // At b = 0 only a NaN gives way, since the slope still varies with b.
    return select(b == V(0) && share != share, V(0), share);
  }
  template <class V> static constexpr V share_b(V w, V a, V b, V) {
    const V root = pow(a, b * V(0.5));
    return select(a == V(0) || (root == V(0) && V(0) < a), V(0), times_product<V>(w, root * log(a), root));
  }

 private:
  // Whether b - 1 is exact, and b too small to lift a power that has underflowed back into range.
  template <class V> static constexpr auto is_moderate(V b) { return V(0.5) <= b && b <= V(4); }

  template <class V> static constexpr V power_of_minus_one(V b) {
    const V half = b * V(0.5);
    const V if_odd = select(floor(b) == b, V(-1), V(std::numeric_limits<double>::quiet_NaN()));
    return select(floor(half) == half, V(1), if_odd);
  }
};

template <> struct operation<opcode::hypot> {
  static constexpr signature about{"hypot", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::hypot(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = magnitudes(in[0]);
    const extremes b = magnitudes(in[1]);
    const double hi = square_root(sum_of(product_of(a, a), product_of(b, b)).hi);
    return with_slack(type, {greater(a.lo, b.lo), greater(hi, 1e-150), a.nan || b.nan});
  }
  template <class V> static constexpr V slope_a(V a, V b, V y) {
    return is_in_range(y) ? V(a / y) : share_a(V(1), a, b, y);
  }
  template <class V> static constexpr V slope_b(V a, V b, V y) { return slope_a(b, a, y); }

  // The slope is the same for operands that are scaled so that their hypotenuse is in range.
  template <class V> static constexpr V share_a(V w, V a, V b, V) {
    const V size = fabs(a) + fabs(b);
    const V scale = select(is_in_range(size), V(1), select(size < V(1), V(0x1p60), V(0.5)));
    const V side = a * scale;
    return select(size == V(0), V(0), times_ratio<V>(w, side, hypot(side, b * scale)));
  }
  template <class V> static constexpr V share_b(V w, V a, V b, V y) { return share_a(w, b, a, y); }
};

template <> struct operation<opcode::atan2> {
  static constexpr signature about{"atan2", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::atan2(a, b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return with_slack(type, {-std::numbers::pi, std::numbers::pi, in[0].nan || in[1].nan});
  }
  template <class V> static constexpr V slope_a(V a, V b, V y) {
    const V square = a * a + b * b;
    // The next derivative divides by the square again.
    return is_in_range(V(square * square)) ? V(b / square) : share_a(V(1), a, b, y);
  }
  template <class V> static constexpr V slope_b(V a, V b, V y) { return -slope_a(b, a, y); }

  // The squares are taken in units of the larger operand.
  template <class V> static constexpr V share_a(V w, V a, V b, V) {
    const V unit = as_constant(select(fabs(a) < fabs(b), V(fabs(b)), V(fabs(a))));
    const V rise = a / unit;
    const V run = b / unit;
    const V weight = w / (rise * rise + run * run);
    // If `run` has underflowed, b takes its place, and the division by the unit goes where there is room for it.
    const auto fits = is_in_range(run) || b == V(0);
    const V share = times_quotient(select(fits || unit < V(1), weight, V(weight / unit)), select(fits, run, b),
                                   select(fits || V(1) <= unit, unit, V(unit * unit)));
    return select(a == a && b == b && (unit == V(0) || unit == V(infinity)), V(0), share);
  }
  template <class V> static constexpr V share_b(V w, V a, V b, V y) { return -share_a(w, b, a, y); }
};

struct gives_remainder {
  static constexpr bool may_be_nan(const extremes* in) {
    return in[0].nan || in[1].nan || !in[0].finite() || in[1].contains(0);
  }
  template <class V> static constexpr V slope_a(V, V, V) { return V(1); }
  template <class V> static constexpr V slope_b(V a, V b, V y) { return -nearbyint(a / b - y / b); }
  template <class V> static constexpr V share_b(V w, V a, V b, V y) {
    const V slope = slope_b(a, b, y);
    return select(fabs(slope) == V(infinity), V(-times_quotient(w, as_constant(a), as_constant(b))), V(w * slope));
  }
};

template <> struct operation<opcode::fmod> : gives_remainder {
  static constexpr signature about{"fmod", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::fmod(a, b); }
  static constexpr extremes bounds(element, const extremes* in) {
    const double top = in[1].magnitude();
    return {greater(lesser(in[0].lo, 0.0), -top), lesser(greater(in[0].hi, 0.0), top), may_be_nan(in)};
  }
};

template <> struct operation<opcode::remainder> : gives_remainder {
  static constexpr signature about{"remainder", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::remainder(a, b); }
  static constexpr extremes bounds(element, const extremes* in) {
    const double top = lesser(in[0].magnitude(), in[1].magnitude());
    return {-top, top, may_be_nan(in)};
  }
};

template <> struct operation<opcode::nextafter> {
  static constexpr signature about{"nextafter", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b) { return libm::nextafter(a, b); }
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
    return libm::ldexp(a, static_cast<int>(lesser(greater(T(-4096), b), T(4096))));
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    if (in[1].magnitude() > 62 || in[1].nan) return any_value(type);
    const auto factor = [](double n) {
      const auto power = static_cast<double>(int64{1} << static_cast<int>(greater(n, -n)));
      return n < 0 ? 1 / power : power;
    };
    return rounded_to(type, product_of(in[0], {factor(in[1].lo), factor(in[1].hi)}));
  }
  template <class V> static constexpr V slope_a(V, V b, V) { return exp2(b); }
  template <class V> static constexpr V share_a(V w, V, V b, V) {
    const V half = floor(b * V(0.5));
    return w * exp2(half) * exp2(b - half);
  }
  template <class V> static constexpr V slope_b(V, V, V) { return V(0); }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
