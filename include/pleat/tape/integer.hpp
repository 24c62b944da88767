// An integer whose sums and products are recorded, as if it were a double, and whose other operations are steps.
#pragma once

#include "operators.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class X> constexpr auto divisor(const X& x) {
  if (integer_operand<X> && primal(x) == 0) fail("an integer var is divided by zero");
  return primal(x);
}

// The integer `value`, with the derivative of `twin`, the same operation done on doubles.
template <std::integral I> constexpr ad::var<I> integer_result(I value, const ad::var<double>& twin) {
  return var_access::make(value, var_access::id_of(twin));
}

// The type that can hold any of these. Unlike common_number, it stays an integer if they all are.
template <class... X> struct holder {
  using type = common_number<X...>;
};
template <integer_operand... X>
  requires(integer_var<X> || ...)
struct holder<X...> {
  using type = ad::var<std::common_type_t<primal_type<X>...>>;
};
template <class... X> using holder_of = typename holder<X...>::type;

}  // namespace pleat::detail::taping

namespace pleat::ad {

// Carries a derivative through +, - and *, on a tape<double>.
template <std::integral I> class var<I> {
 public:
  using value_type = I;

  var() = default;
  template <detail::plain X> constexpr var(X x) : value_(static_cast<I>(x)) {}
  template <std::integral J>
  constexpr var(const var<J>& n) : value_(static_cast<I>(n.value())), id_(detail::var_access::id_of(n)) {}
  template <detail::floating X> constexpr explicit var(const X& x) : value_(static_cast<I>(x)) {}

  constexpr I value() const { return value_; }
  constexpr operator I() const { return value_; }

  // That would lose the derivative without a word. Convert to var<double>, or take value().
  template <std::floating_point F> operator F() const = delete;

  // Right sides are taken by value, since the built-in operators read them before the left side's effects.
  template <detail::operand X> constexpr var& operator+=(X x) { return *this = var(*this + x); }
  template <detail::operand X> constexpr var& operator-=(X x) { return *this = var(*this - x); }
  template <detail::operand X> constexpr var& operator*=(X x) { return *this = var(*this * x); }

  template <detail::operand X> constexpr var& operator/=(X x) { return *this = value_ / detail::divisor(x); }
  template <detail::integer_operand X> constexpr var& operator%=(X x) { return *this = value_ % detail::divisor(x); }
  template <detail::integer_operand X> constexpr var& operator&=(X x) { return *this = value_ & detail::primal(x); }
  template <detail::integer_operand X> constexpr var& operator|=(X x) { return *this = value_ | detail::primal(x); }
  template <detail::integer_operand X> constexpr var& operator^=(X x) { return *this = value_ ^ detail::primal(x); }
  template <detail::integer_operand X> constexpr var& operator<<=(X x) { return *this = value_ << detail::primal(x); }
  template <detail::integer_operand X> constexpr var& operator>>=(X x) { return *this = value_ >> detail::primal(x); }

  constexpr var& operator++() { return *this += 1; }
  constexpr var& operator--() { return *this -= 1; }
  constexpr var operator++(int) { return std::exchange(*this, *this + 1); }
  constexpr var operator--(int) { return std::exchange(*this, *this - 1); }

 private:
  friend struct detail::var_access;
  constexpr var(I value, detail::identity id) : value_(value), id_(id) {}

  I value_ = 0;
  detail::identity id_ = detail::passive;
};

template <detail::operand A, detail::integer_with<A> B> constexpr auto operator+(const A& a, const B& b) {
  return detail::integer_result(detail::primal(a) + detail::primal(b),
                                detail::apply_operation<detail::opcode::add>(a, b));
}
template <detail::operand A, detail::integer_with<A> B> constexpr auto operator-(const A& a, const B& b) {
  return detail::integer_result(detail::primal(a) - detail::primal(b),
                                detail::apply_operation<detail::opcode::subtract>(a, b));
}
template <detail::operand A, detail::integer_with<A> B> constexpr auto operator*(const A& a, const B& b) {
  return detail::integer_result(detail::primal(a) * detail::primal(b),
                                detail::apply_operation<detail::opcode::multiply>(a, b));
}

template <detail::operand A, detail::integer_with<A> B> constexpr auto operator/(const A& a, const B& b) {
  return detail::integer_result(detail::primal(a) / detail::divisor(b), 0);
}
template <detail::operand A, detail::integer_with<A> B> constexpr auto operator%(const A& a, const B& b) {
  return detail::integer_result(detail::primal(a) % detail::divisor(b), 0);
}

template <std::integral I> constexpr auto operator+(const var<I>& n) { return detail::integer_result(+n.value(), n); }
template <std::integral I> constexpr auto operator-(const var<I>& n) { return 0 - n; }
template <std::signed_integral I> constexpr auto abs(const var<I>& n) {
  return detail::integer_result(n < 0 ? -n.value() : n.value(), detail::apply_operation<detail::opcode::abs>(n));
}

// Only g++ prefers the built-in ones that take an integer to those that take a floating type. It alone can therefore
// have a bit-field on the left, to which these would not bind.
#if defined(__clang__) || defined(__CUDACC__)
template <std::integral J, std::integral I> constexpr J& operator+=(J& j, var<I> n) { return j += n.value(); }
template <std::integral J, std::integral I> constexpr J& operator-=(J& j, var<I> n) { return j -= n.value(); }
template <std::integral J, std::integral I> constexpr J& operator*=(J& j, var<I> n) { return j *= n.value(); }
template <std::integral J, std::integral I> constexpr J& operator/=(J& j, var<I> n) { return j /= n.value(); }
#endif

// The built-in ones would reach a floating type by way of the conversion to an integer.
template <std::floating_point F, std::integral I> void operator+=(F&, const var<I>&) = delete;
template <std::floating_point F, std::integral I> void operator-=(F&, const var<I>&) = delete;
template <std::floating_point F, std::integral I> void operator*=(F&, const var<I>&) = delete;
template <std::floating_point F, std::integral I> void operator/=(F&, const var<I>&) = delete;

}  // namespace pleat::ad

#include "../core/end.hpp"
