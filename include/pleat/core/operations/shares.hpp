// What the table's slopes use to keep their intermediate results within the range of a float.
// gradient/slopes.hpp has the first three for the nodes of a graph.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "../opcode.hpp"

#include "../begin.hpp"

PLEAT_KEEP_INFINITIES

namespace pleat::detail {
inline namespace PLEAT_BUILD {

// Slopes call these unqualified, so that other number types supply their own.
using std::cos, std::cosh, std::exp, std::exp2, std::fabs, std::floor, std::fma, std::hypot, std::log, std::log1p,
    std::nearbyint, std::pow, std::sin, std::sinh, std::sqrt, std::tan;

// Whether x is finite, and has lost at most a bit to underflow. Only then does the least factor above 1 change it.
template <class V> PLEAT_INLINE constexpr bool is_in_range(const V& x) {
  if constexpr (std::is_floating_point_v<V>) {
    const V larger = x * (1 + std::numeric_limits<V>::epsilon());
    if (std::is_constant_evaluated()) return larger < x || larger > x;
    // One comparison. Two would cost a branch on the sign, which is unpredictable.
    return __builtin_islessgreater(larger, x) && can_compare(larger, x);
  } else {
    return is_in_range(x.value());
  }
}

// The value of x, with no derivative.
template <class V> constexpr V as_constant(const V& x) {
  if constexpr (std::is_floating_point_v<V>)
    return x;
  else
    return V(as_constant(x.value()));
}

// Only a graph can tell, of its constants.
template <class V> constexpr bool is_known_to_be_one(const V& /*x*/) { return false; }

// w * p * q. If the result is in range and w * p is not, then p * q is.
template <class V> constexpr V times_product(V w, V p, V q) {
  const V first = w * p;
  const auto fits = is_in_range(first);
  return select(fits, first, w) * select(fits, q, V(p * q));
}

// w * p / q, likewise.
template <class V> constexpr V times_quotient(V w, V p, V q) {
  const V first = w / q;
  const auto fits = is_in_range(first);
  return select(fits, first, w) * select(fits, p, V(p / q));
}

// The same, but by p / q wherever that serves. It costs more, and keeps the next derivative finite where p is tiny too.
template <class V> constexpr V times_ratio(V w, V p, V q) {
  const V ratio = p / q;
  return select(is_in_range(ratio) || p == V(0), V(w * ratio), times_quotient(w, p, q));
}

// Whether the table has a share for that operand of an operation of one or two.
template <opcode Op, int Operand> constexpr bool has_share() {
  if constexpr (Operand == 0)
    return requires { operation<Op>::share(1., 1., 1.); } || requires { operation<Op>::share_a(1., 1., 1., 1.); };
  else
    return requires { operation<Op>::share_b(1., 1., 1., 1.); };
}

// An operation of one operand ignores b.
template <opcode Op, int Operand, class V> constexpr V share_in_table(const V& w, const V& a, const V& b, const V& y) {
  if constexpr (operation<Op>::about.arity == 1)
    return operation<Op>::share(w, a, y);
  else if constexpr (Operand == 0)
    return operation<Op>::share_a(w, a, b, y);
  else
    return operation<Op>::share_b(w, a, b, y);
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "../end.hpp"
