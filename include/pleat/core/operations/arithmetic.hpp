// The table of operations: arithmetic.
#pragma once

#include <cmath>
#include <limits>

#include "shares.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// The type to compute in so that integers wrap: unsigned, and too wide to be promoted to int.
template <class T>
using wrapping =
    std::conditional_t<std::floating_point<T>, T, std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>>;

template <> struct operation<opcode::add> {
  static constexpr signature about{"+", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(wrapping<T>(a) + wrapping<T>(b)); }
  static constexpr extremes bounds(element type, const extremes* in) { return rounded_to(type, sum_of(in[0], in[1])); }
  template <class V> static constexpr V slope_a(V, V, V) { return V(1); }
  template <class V> static constexpr V slope_b(V, V, V) { return V(1); }
};

template <> struct operation<opcode::subtract> {
  static constexpr signature about{"-", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(wrapping<T>(a) - wrapping<T>(b)); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return rounded_to(type, sum_of(in[0], negated(in[1])));
  }
  template <class V> static constexpr V slope_a(V, V, V) { return V(1); }
  template <class V> static constexpr V slope_b(V, V, V) { return V(-1); }
};

template <> struct operation<opcode::multiply> {
  static constexpr signature about{"*", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T(wrapping<T>(a) * wrapping<T>(b)); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return rounded_to(type, product_of(in[0], in[1]));
  }
  template <class V> static constexpr V slope_a(V, V b, V) { return b; }
  template <class V> static constexpr V slope_b(V a, V, V) { return a; }
};

template <> struct operation<opcode::negate> {
  static constexpr signature about{"-", 1, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a) { return T(-wrapping<T>(a)); }
  static constexpr extremes bounds(element type, const extremes* in) { return rounded_to(type, negated(in[0])); }
  template <class V> static constexpr V slope(V, V) { return V(-1); }
};

// Euclidean: the remainder is never negative.
template <> struct operation<opcode::divide> {
  static constexpr signature about{"/", 2, domain::numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    if constexpr (std::floating_point<T>)
      return a / b;
    else if constexpr (std::is_unsigned_v<T>)
      return b == 0 ? T(0) : T(a / b);
    else if (b == 0 || b == -1)
      return operation<opcode::multiply>::value(a, b);
    else
      return T(a / b - (a % b >= 0 ? 0 : b > 0 ? 1 : -1));
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    if (is_float(type)) return rounded_to(type, quotient_of(a, b));
    const auto floored = [&](extremes divisor) {
      return over_corners(a, divisor, [](double x, double y) {
        return is_infinite(x) ? x : static_cast<double>(value(int64(x), int64(lesser(y, exact_limit + 1))));
      });
    };
    extremes result = b.contains(0) ? extremes{0, 0} : extremes{infinity, -infinity};
    if (b.hi > 0) result = hull(result, floored({greater(b.lo, 1.0), b.hi}));
    if (b.lo < 0) result = rounded_to(type, hull(result, negated(floored({greater(-b.hi, 1.0), -b.lo}))));
    return result;
  }
  template <class V> static constexpr V slope_a(V, V b, V) { return V(1) / b; }
  template <class V> static constexpr V slope_b(V, V b, V y) { return -y / b; }
  template <class V> static constexpr V share_a(V w, V, V b, V) { return w / b; }
  template <class V> static constexpr V share_b(V w, V a, V b, V y) {
    return is_known_to_be_one(a) ? -times_product(w, y, y) : -times_quotient(w, y, b);
  }
};

template <> struct operation<opcode::modulo> {
  static constexpr signature about{"%", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    if (b == 0) return 0;
    return T(wrapping<T>(a) - wrapping<T>(operation<opcode::divide>::value(a, b)) * wrapping<T>(b));
  }
  static constexpr extremes bounds(element, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    if (a.finite() && b.is_point() && a.hi - a.lo < b.magnitude()) {
      const auto lo = static_cast<double>(value(int64(a.lo), int64(b.lo)));
      if (lo + (a.hi - a.lo) < b.magnitude()) return {lo, lo + (a.hi - a.lo)};
    }
    const double top = b.finite() ? greater(b.magnitude() - 1, 0.0) : infinity;
    return {0, a.lo >= 0 ? lesser(a.hi, top) : top};
  }
};

template <> struct operation<opcode::abs> {
  static constexpr signature about{"abs", 1, domain::signed_numbers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a) {
    if constexpr (std::floating_point<T>)
      return libm::fabs(a);
    else
      return a > 0 ? a : operation<opcode::negate>::value(a);
  }
  static constexpr extremes bounds(element type, const extremes* in) { return rounded_to(type, magnitudes(in[0])); }
  template <class V> static constexpr V slope(V a, V) { return select(a < V(0), V(-1), select(V(0) < a, V(1), V(0))); }
};

// Of floats, it is written as abs(a - b).
template <> struct operation<opcode::abs_diff> {
  static constexpr signature about{"abs_diff", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr auto value(T a, T b) {
    return std::make_unsigned_t<T>(wrapping<T>(greater(a, b)) - wrapping<T>(lesser(a, b)));
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    return rounded_to(integer_of(size_of(type), false), magnitudes(sum_of(in[0], negated(in[1]))));
  }
};

template <> struct operation<opcode::fma> {
  static constexpr signature about{"fma", 3, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b, T c) { return libm::fma(a, b, c); }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes product = product_of(in[0], in[1]);
    const auto error = [](double x) {
      return is_infinite(x) ? 0 : greater(x, -x) * 0x1p-51 + 0x1p-1074;
    };  // Of rounding it here.
    return rounded_to(type, sum_of(sum_of(product, {-error(product.lo), error(product.hi)}), in[2]));
  }
  template <class V> static constexpr V slope_a(V, V b, V, V) { return b; }
  template <class V> static constexpr V slope_b(V a, V, V, V) { return a; }
  template <class V> static constexpr V slope_c(V, V, V, V) { return V(1); }
};

// In this form it is exact at both ends.
template <> struct operation<opcode::lerp> {
  static constexpr signature about{"lerp", 3, domain::floats};
  template <class T> PLEAT_ANYWHERE static T value(T a, T b, T t) {
    const volatile T first = a * (1 - t);
    const volatile T second = b * t;  // Or the compiler may fuse them, and leave the bounds.
    return first + second;
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    const extremes a = in[0];
    const extremes b = in[1];
    const extremes t = in[2];
    const extremes both = hull(a, b);
    const extremes rest = rounded_to(type, sum_of({1, 1}, negated(t)));
    const extremes loose =
        rounded_to(type, sum_of(rounded_to(type, product_of(a, rest)), rounded_to(type, product_of(b, t))));
    if (t.lo < 0 || t.hi > 1 || !both.finite()) return loose;
    const double error = both.magnitude() * 0x1p-21 + 0x1p-126;
    return {greater(loose.lo, both.lo - error), lesser(loose.hi, both.hi + error), loose.nan};
  }
  template <class V> static constexpr V slope_a(V, V, V t, V) { return V(1) - t; }
  template <class V> static constexpr V slope_b(V, V, V t, V) { return t; }
  template <class V> static constexpr V slope_c(V a, V b, V, V) { return b - a; }
};

// An adjoint times a slope. An adjoint of 0 gives 0, whatever the slope.
template <> struct operation<opcode::scale> : operation<opcode::multiply> {
  static constexpr signature about{"scale", 2, domain::floats};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return a * (a == 0 ? T(0) : b); }
  static constexpr extremes bounds(element type, const extremes* in) {
    return hull(operation<opcode::multiply>::bounds(type, in), {0, 0});
  }
  // Where the adjoint of 0 hides an infinite slope, it hides it from the next derivative too.
  template <class V> static constexpr V slope_a(V a, V b, V) {
    return select(a != V(0) || fabs(b) < V(infinity), b, V(0));
  }
};

template <> struct operation<opcode::detach> {
  static constexpr signature about{"detach", 1, domain::floats};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a) { return a; }
  static constexpr extremes bounds(element, const extremes* in) { return in[0]; }
  template <class V> static constexpr V slope(V, V) { return V(0); }
};

// No user writes these four: they replace widening, adding and narrowing again.
template <> struct operation<opcode::average_down> {
  static constexpr signature about{"average_down", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T((a & b) + ((a ^ b) >> 1)); }
  static constexpr extremes bounds(element, const extremes* in) { return hull(in[0], in[1]); }
};

template <> struct operation<opcode::average_up> {
  static constexpr signature about{"average_up", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) { return T((a | b) - ((a ^ b) >> 1)); }
  static constexpr extremes bounds(element, const extremes* in) { return hull(in[0], in[1]); }
};

template <> struct operation<opcode::add_saturated> {
  static constexpr signature about{"add_saturated", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    constexpr T lowest = lowest_of<T>;
    constexpr T highest = highest_of<T>;
    return b > 0 ? (a > highest - b ? highest : T(a + b)) : (a < lowest - b ? lowest : T(a + b));
  }
  static constexpr extremes bounds(element type, const extremes* in) { return rounded_to(type, sum_of(in[0], in[1])); }
};

template <> struct operation<opcode::subtract_saturated> {
  static constexpr signature about{"subtract_saturated", 2, domain::integers};
  template <class T> PLEAT_ANYWHERE static constexpr T value(T a, T b) {
    constexpr T lowest = lowest_of<T>;
    constexpr T highest = highest_of<T>;
    return b > 0 ? (a < lowest + b ? lowest : T(a - b)) : (a > highest + b ? highest : T(a - b));
  }
  static constexpr extremes bounds(element type, const extremes* in) {
    return operation<opcode::subtract>::bounds(type, in);
  }
};

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
