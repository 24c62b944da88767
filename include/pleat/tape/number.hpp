// What the tape's number types have in common, and which of them an operation on several gives.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "../core/opcode.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

using detail::opcode;

// Classes that a user's argument-dependent lookup searches. Among our functions it would find rivals to theirs.
namespace no_functions {
template <opcode Op, class T, class A, class B> class expression;
template <class Number> class compound_assignments;
}  // namespace no_functions
using no_functions::compound_assignments, no_functions::expression;

}  // namespace pleat::detail::taping

namespace pleat::ad {

namespace detail = pleat::detail::taping;

template <class T> class var;
template <class T> class dual;
template <class T> class tape;

}  // namespace pleat::ad

namespace pleat::detail::taping {

template <class X>
concept plain = std::is_arithmetic_v<X> || (std::is_enum_v<X> && std::convertible_to<X, long long>);

// `number` is the type that can hold an X. `depth` grows with nesting: of several operands the deepest decides the
// result, and to it the others are constants. An integer var gives way to any floating one.
template <class X> struct number_traits {
  using number = X;
  static constexpr int depth = 0;
  static constexpr bool recorded = false;
};
template <class T> struct number_traits<ad::dual<T>> {
  using number = ad::dual<T>;
  static constexpr int depth = number_traits<T>::depth + 2;
  static constexpr bool recorded = false;
};
template <class T> struct number_traits<ad::var<T>> {
  using number = ad::var<std::conditional_t<std::integral<T>, double, T>>;
  static constexpr int depth = number_traits<T>::depth + (std::integral<T> ? 1 : 2);
  static constexpr bool recorded = true;
};
template <opcode Op, class T, class A, class B>
struct number_traits<expression<Op, T, A, B>> : number_traits<ad::var<T>> {};

template <class X> inline constexpr int depth_of = number_traits<X>::depth;
template <class X> using number_of = typename number_traits<X>::number;

template <class X>
concept differentiable = (depth_of<X> > 0);
template <class X>
concept recorded = number_traits<X>::recorded;
template <class X>
concept integer_var = (depth_of<X> == 1);
template <class X>
concept operand = differentiable<X> || plain<X>;
template <class X>
concept integer_operand = integer_var<X> || (plain<X> && !std::floating_point<X>);

template <class X>
concept floating = differentiable<X> && !integer_var<X>;

// Whether X, with the operands before it, makes an operation of ours; an integer one; a floating one.
template <class X, class... Others>
concept operand_with = operand<X> && (differentiable<X> || ... || differentiable<Others>);
template <class X, class Other>
concept integer_with = operand_with<X, Other> && integer_operand<X> && integer_operand<Other>;
template <class X, class Other>
concept floating_with = operand_with<X, Other> && !integer_with<X, Other>;

template <class... X> struct deepest;
template <class A> struct deepest<A> {
  using type = number_of<A>;
};
template <class A, class B, class... Rest>
struct deepest<A, B, Rest...> : deepest<std::conditional_t<(depth_of<A> < depth_of<B>), B, A>, Rest...> {};
template <class... X> using common_number = typename deepest<X...>::type;

// Whether an X brings a derivative of its own into an operation that gives a Number.
template <class X, class Number>
concept varies_in = std::same_as<number_of<X>, Number> || (integer_var<X> && recorded<Number>);

template <class X, class T>
concept constant_to = plain<X> || (differentiable<X> && depth_of<X> <= depth_of<T> && std::convertible_to<X, T>);

// The plain number at the bottom of any nesting.
template <operand X> PLEAT_INLINE constexpr auto primal(const X& x) {
  if constexpr (plain<X>)
    return x;
  else
    return primal(x.value());
}

template <class X> using primal_type = decltype(primal(std::declval<X>()));

// An A or a B, converted as C++ would convert their plain numbers to compare them.
template <class A, class B, class X> PLEAT_INLINE constexpr auto comparable(const X& x) {
  return static_cast<decltype(+primal_type<A>() + +primal_type<B>())>(primal(x));
}

// The value of an operand, one level down from Number.
template <class Number, class X> PLEAT_INLINE constexpr typename Number::value_type value_in(const X& x) {
  using real = typename Number::value_type;
  static_assert(varies_in<X, Number> || constant_to<X, real>,
                "pleat: these operands have different types, such as var<float> and var<double>, and no derivative "
                "can pass between them; give them one type, or take value() of one");
  if constexpr (varies_in<X, Number>)
    return static_cast<real>(x.value());
  else
    return static_cast<real>(x);
}

template <class T> PLEAT_INLINE constexpr bool is_zero(const T& x) {
  if constexpr (plain<T>)
    return x == 0;
  else
    return is_zero(x.value()) && is_zero(x.tangent());
}

// One link of the chain rule. 0 * inf is NaN, and a zero weight must contribute zero.
template <class T> PLEAT_STRICT_INLINE constexpr T scaled(const T& weight, const T& slope) {
  if constexpr (plain<T>) {
    const T product = weight * slope;
    if (__builtin_constant_p(weight)) return weight == 0 ? 0 : product;
    if (!is_a_nan(product)) [[likely]]
      return product;
    if (!std::is_constant_evaluated()) asm volatile("");  // Keeps g++ from hoisting this test out of the rare path.
    return weight == 0 ? 0 : product;
  } else if constexpr (recorded<T>) {
    // Only a NaN gives way: a weight of zero may still have a derivative.
    const auto product = weight * slope;
    return is_a_nan(primal(product)) && weight == 0 ? T(0) : T(product);
  } else {
    return T(scaled(weight.value(), slope.value()),
             scaled(weight.tangent(), slope.value()) + scaled(weight.value(), slope.tangent()));
  }
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
